"""A machine that serves a cluster and runs no bot."""

import contextlib
import ipaddress
import os
import secrets
import socket
import time
from collections.abc import Callable
from pathlib import Path

from sixmax_actors.fleet.cluster.lifecycle import Cluster, split_address
from sixmax_actors.fleet.signals import Signals
from sixmax_actors.fleet.warm_up import warming_up
from sixmax_actors.fleet.workspace import Workspace
from sixmax_actors.storage.disk import prune_ray_logs
from sixmax_schemas.errors import SixmaxError

_LOG_BYTES = 100 * 2**20


def run_node(
    address: str, token_file: Path, say: Callable[[str], None], on_ready: Callable[[], None], *, is_head: bool
) -> None:
    own_ip, port = _listening_address(address) if is_head else (None, None)
    if is_head and not token_file.exists():
        _make_token(token_file)
        say(f"Wrote a new token to {token_file}. Copy it to the other machines, and keep it private.")
    signals = Signals()
    with signals.caught(), contextlib.suppress(KeyboardInterrupt), Workspace() as workspace:
        cluster = Cluster(None if is_head else address, token_file, workspace)
        try:
            # Before joining, so that a worker placed here is ready at once.
            with warming_up(workspace, say):
                pass
            cluster.serve(own_ip, port)
            on_ready()
            while cluster.is_alive() and (logs := cluster.log_folder):
                prune_ray_logs(logs, _LOG_BYTES)
                time.sleep(1)
                if path := cluster.missing_file():
                    raise SixmaxError(f"{path} was removed, and no worker can start on this node without it")
            raise SixmaxError("Ray has stopped on this node")
        finally:
            signals.ignore()
            cluster.stop()


def _listening_address(address: str) -> tuple[str, int]:
    host, port = split_address(address)
    try:
        ip = ipaddress.IPv4Address(host)
    except ValueError:
        raise SixmaxError(f"--head takes one of this machine's IPv4 addresses, not {host!r}") from None
    if ip.is_global or ip.is_unspecified:
        raise SixmaxError(f"{host} is not a private address: Ray's traffic is not encrypted")
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise SixmaxError(f"cannot listen on {address}: {os.strerror(error.errno or 0)}") from None
    return host, port


def _make_token(path: Path) -> None:
    try:
        path.touch(mode=0o600, exist_ok=False)
        path.write_text(secrets.token_hex(32) + "\n")
    except OSError as error:
        raise SixmaxError(f"cannot write a token to {path}: {error.strerror}") from None
