"""When Ray is blamed for an actor that does not start. The probe is stood in for, and never answers."""

import asyncio
from types import SimpleNamespace

import pytest

from sixmax_actors.fleet.cluster import health


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    silent = SimpleNamespace(ping=SimpleNamespace(remote=asyncio.Future))
    launcher = SimpleNamespace(remote=lambda: silent)
    monkeypatch.setattr(health, "_Probe", SimpleNamespace(options=lambda **_: launcher))
    monkeypatch.setattr(health, "on_this_node", lambda: None)
    monkeypatch.setattr(health, "_FAILING_PROBE_S", 0)
    (tmp_path / "raylet.err").write_text("OSError: long ago\n")
    return SimpleNamespace(log_folder=tmp_path)


async def test_a_busy_machine_on_which_other_actors_start_is_not_restarted(cluster):
    assert await health._probe(cluster, iter([9, 9, 8]).__next__) is None


async def test_a_new_error_of_a_worker_is_the_cause(cluster):
    probe = asyncio.create_task(health._probe(cluster, lambda: 1))
    await asyncio.sleep(0)
    with (cluster.log_folder / "raylet.err").open("a") as log:
        log.write("Traceback:\nOSError: Too many open files\n")
    assert await probe == "OSError: Too many open files"
