import pytest

from tests.actors.policy.stand_in import stand_in


@pytest.fixture(autouse=True)
def no_real_model(monkeypatch, tmp_path):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "SIXMAX_ADVISER_MODEL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def server(no_real_model, monkeypatch):
    with stand_in() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("SIXMAX_ADVISER_MODEL", "stand-in")
        yield server
