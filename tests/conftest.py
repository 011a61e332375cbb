from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.actors.policy.stand_in import stand_in

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Compile once, before any test, so that no turn of a first run waits for the compiler."""
    if not hasattr(session.config, "workerinput"):
        from sixmax_actors.fleet.warm_up import warming_up
        from sixmax_actors.fleet.workspace import Workspace

        with Workspace() as workspace, warming_up(workspace, print):
            pass


@pytest.fixture(scope="session")
def shared():
    """Other people's frames and hands, which are kept beside the project and never in it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the outside reference data in ../shared is not here")
    return folder


@pytest.fixture(scope="session")
def cluster():
    """One Ray for all the tests that start actors themselves."""
    from sixmax_actors.fleet.cluster import Cluster

    with Cluster() as running:
        yield running


@pytest.fixture(autouse=True)
def no_real_model(monkeypatch, tmp_path_factory):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "SIXMAX_ADVISER_MODEL", "SIXMAX_ADVISER_EFFORT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def server(no_real_model, monkeypatch):
    with stand_in() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("SIXMAX_ADVISER_MODEL", "stand-in")
        yield server
