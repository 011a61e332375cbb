"""The parts of a cluster that need no running Ray."""

import asyncio
import socket
from types import SimpleNamespace

import pytest

from sixmax_actors.fleet.cluster.lifecycle import Cluster, read_token, split_address
from sixmax_schemas.errors import SixmaxError

TOKEN = "5f" * 32


def saved(folder, data, mode=0o600):
    path = folder / "token"
    path.write_bytes(data)
    path.chmod(mode)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_token_saved_on_windows_is_the_same_token(tmp_path, encoding):
    assert read_token(saved(tmp_path, f"{TOKEN} \r\n\r\n".encode(encoding))) == TOKEN


@pytest.mark.parametrize(
    ("text", "mode", "message"),
    [(TOKEN, 0o640, "chmod 600"), ("secret", 0o600, "shorter"), (f"# mine\n{TOKEN}", 0o600, "token alone")],
)
def test_an_unsafe_token_is_refused(tmp_path, text, mode, message):
    with pytest.raises(SixmaxError, match=message):
        read_token(saved(tmp_path, text.encode(), mode))


@pytest.mark.parametrize("address", ["auto", "localhost", "ray://localhost:10001", "localhost:0", ":6379"])
def test_an_address_is_a_host_and_a_port(address):
    with pytest.raises(SixmaxError, match="HOST:PORT"):
        split_address(address)


def test_a_head_that_accepts_but_never_answers_is_not_joined(tmp_path, monkeypatch):
    monkeypatch.setattr("sixmax_actors.fleet.cluster.lifecycle._PROBE_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        cluster = Cluster(f"127.0.0.1:{frozen.getsockname()[1]}", saved(tmp_path, TOKEN.encode()))
        with pytest.raises(SixmaxError, match=r"no Ray cluster answers at .*: timed out"):
            cluster.start()


async def test_a_stop_leaves_rays_own_check_uncancelled():
    check = asyncio.get_running_loop().create_future()
    client = SimpleNamespace(async_check_alive=lambda nodes, timeout_s: check)
    cluster = Cluster()
    cluster._node = SimpleNamespace(node_id="ab" * 28, get_gcs_client=lambda: client)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(cluster.head_answers(), 0.01)
    assert not check.done()
