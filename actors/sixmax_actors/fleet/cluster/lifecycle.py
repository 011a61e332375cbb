"""The only safe way to start or join Ray.

Left alone, Ray probes cloud metadata addresses, listens on every interface, writes to the home folder
and hands its processes the caller's whole environment. Every use of its private parts is in this file.
"""

import asyncio
import contextlib
import logging
import os
import re
import resource
import secrets
import shutil
import signal
import socket
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import ray
from ray._private import node as ray_node
from ray._private import ray_constants
from ray._private import worker as ray_worker
from ray._private.parameter import RayParams
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from sixmax_actors.fleet.reaper import end_processes
from sixmax_actors.fleet.workspace import Workspace
from sixmax_actors.support.textfile import MB, read_text
from sixmax_schemas.errors import SixmaxError

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1)
# A socket's address holds about 100 bytes, so Ray's are named from the workspace's `cwd`.
_SOCKETS = {"raylet_socket_name": "../raylet", "plasma_store_socket_name": "../plasma"}
# macOS calls its hard limit infinite, and may refuse all but the second of these.
_OPEN_FILES_WANTED = (65_536, 10_240)
# The raylet holds the most: about 50, and 3 for each actor.
_OPEN_FILES_AT_START, _OPEN_FILES_PER_ACTOR = 80, 5
_OBJECT_STORE_BYTES = 80 * 2**20  # Ray's minimum. Messages are small enough to travel inline.
_SHORTEST_TOKEN = 32
_HEAD_ANSWERS_S = 3.0
_PROBE_S = 5.0
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
# One for the life of the process, because Ray caches it.
_OWN_TOKEN = secrets.token_hex(32)


def on_this_node() -> NodeAffinitySchedulingStrategy:
    return NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)


class Cluster:
    """A private Ray on loopback or, given an address, a node that joins the cluster there.

    Start it from the main thread: Ray's processes die with the thread that started them.
    Given no workspace, it has one of its own from each start to the stop.
    """

    def __init__(
        self, address: str | None = None, token_file: Path | None = None, workspace: Workspace | None = None
    ) -> None:
        if address and token_file is None:
            raise SixmaxError("joining a Ray cluster needs its token file")
        self.address = address
        self._token = read_token(token_file) if token_file else _OWN_TOKEN
        self._node: Any = None
        self._lent_workspace = workspace
        self._workspace: Workspace | None = None
        self._given_up = False

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def log_folder(self) -> Path | None:
        return Path(self._node.get_logs_dir_path()) if self._node else None

    def start(self) -> None:
        """Start this machine's node, and connect this process to it."""
        own_ip = _own_ip_towards(self.address)
        with self._starting() as folder:
            self._node = self._start_node(folder, own_ip, port=None)
            # The node's processes have it by now, and this one would announce it on standard output.
            del os.environ["RAY_BACKEND_LOG_LEVEL"]
            ray.init(
                address=self._node.gcs_address,
                _node_ip_address=own_ip,
                _temp_dir=str(folder),
                log_to_driver=False,
                logging_level=logging.ERROR,
            )
            # Nothing reads these, and `ray.shutdown` would wait without end for a silent head to close them.
            for subscriber in ("gcs_error_subscriber", "gcs_log_subscriber"):
                vars(ray_worker.global_worker).pop(subscriber, None)

    def serve(self, own_ip: str | None, port: int | None) -> None:
        """Start a node for others' work: a head on `own_ip` and `port`, or with an address a worker."""
        own_ip = own_ip or _own_ip_towards(self.address)
        with self._starting() as folder:
            self._node = self._start_node(folder, own_ip, port)

    def is_alive(self) -> bool:
        return self._node is not None and not self._given_up and not self._node.dead_processes()

    def missing_file(self) -> Path | None:
        """One that every new actor needs."""
        assert self._workspace is not None
        needed = (self._workspace.root / "ray" / "token", *_sockets(self._workspace))
        return next((path for path in needed if not path.exists()), None) or self._workspace.missing_file()

    async def head_answers(self) -> bool:
        """Whether the head can be reached, and still counts this node as alive."""
        this_node = ray.NodeID.from_hex(self._node.node_id)
        try:
            # Ray prints a failed assertion when it answers a check that was cancelled, as at any stop.
            check = self._node.get_gcs_client().async_check_alive([this_node], _HEAD_ANSWERS_S)
            # Nobody is left to take the error of a check that outlives its caller, and asyncio would log it.
            check.add_done_callback(lambda done: done.cancelled() or done.exception())
            [alive] = await asyncio.shield(check)
        except ray.exceptions.RayError:
            return False
        return bool(alive)

    def give_up(self) -> None:
        """Calls to a head that is gone block for a minute, so let callers know to make none."""
        self._given_up = True

    def stop(self) -> None:
        """End every process that `start` began, and remove Ray's files."""
        node, self._node = self._node, None
        workspace, self._workspace = self._workspace, None
        if workspace is None:
            return
        # They hold nothing of worth, and `ray.shutdown` would wait without end for one that is frozen.
        end_processes(workspace.cwd, [process.pid for _, process in node.live_processes()] if node else [])
        with _signals_held():
            ray.shutdown()
        if node:
            node.kill_all_processes(check_alive=False, allow_graceful=False, wait=True)
        shutil.rmtree(workspace.root / "ray", ignore_errors=True)
        for path in _sockets(workspace):
            path.unlink(missing_ok=True)
        if workspace is not self._lent_workspace:
            workspace.close()

    @contextlib.contextmanager
    def _starting(self) -> Iterator[Path]:
        """Gives the folder for Ray's files."""
        _disarm_ray()
        require_open_files(actors=1)
        self._workspace = workspace = self._lent_workspace or Workspace()
        self._given_up = False
        try:
            workspace.restore()
            with _signals_held(), workspace.entered():
                yield workspace.root / "ray"
        except BaseException:
            self.stop()
            raise

    def _start_node(self, folder: Path, own_ip: str, port: int | None) -> Any:
        folder.mkdir(exist_ok=True)
        token_file = folder / "token"
        token_file.write_text(self._token)
        os.environ["RAY_AUTH_TOKEN_PATH"] = str(token_file)
        # These were read from the environment when Ray was imported.
        ray_constants.ENABLE_RAY_CLUSTER = False
        ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
        AuthenticationTokenLoader.instance().reset_cache()
        params = RayParams(
            gcs_address=self.address,
            gcs_server_port=port,
            node_ip_address=own_ip,
            num_gpus=0,
            temp_dir=str(folder),
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            include_log_monitor=False,  # type: ignore[arg-type]
            no_monitor=True,
            **{option: f"unix://{name}" for option, name in _SOCKETS.items()},  # type: ignore[arg-type]
        )
        try:
            # The workspace has a reaper of its own.
            return ray_node.Node(params, head=not self.address, shutdown_at_exit=False, spawn_reaper=False)
        except ray.exceptions.AuthenticationError:
            raise SixmaxError(f"the Ray cluster at {self.address} refused the token") from None
        except Exception as error:  # Ray raises this bare class, as when a busy machine runs it out of time.
            raise SixmaxError(f"Ray did not start: {error}") from None
        finally:
            # Ray takes the scheme of a socket's address for a folder, and makes it.
            shutil.rmtree("unix:", ignore_errors=True)


def _sockets(workspace: Workspace) -> list[Path]:
    return [workspace.root / Path(name).name for name in _SOCKETS.values()]


def require_open_files(actors: int) -> None:
    """Raise the limit while Ray's processes can still inherit it: `ray.init` would do it too late."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in _OPEN_FILES_WANTED:
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(wanted, hard)), hard))
            break
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if limit < (needed := _OPEN_FILES_AT_START + _OPEN_FILES_PER_ACTOR * actors):
        raise SixmaxError(
            f"the limit on open files is {limit}, and Ray needs {needed} here: "
            "raise it with `ulimit -n`, or LimitNOFILE under systemd"
        )


def read_token(path: Path) -> str:
    token = read_text(path, max_bytes=MB).strip()
    if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise SixmaxError(f"other users can reach the Ray token: run `chmod 600 {path}`")
    if len(token) < _SHORTEST_TOKEN:
        raise SixmaxError(f"the Ray token in {path} is shorter than {_SHORTEST_TOKEN} characters")
    if not re.fullmatch(r"[!-~]+", token):
        raise SixmaxError(f"{path} must hold the Ray token alone, as one word of ASCII")
    return token


def _disarm_ray() -> None:
    """Keep Ray from starting the API server, where the probe lives, and from printing on standard output."""
    for owner, name in ((ray_node.Node, "start_api_server"), (ray_worker, "listen_error_messages")):
        if not hasattr(owner, name):
            raise SixmaxError(f"Ray {ray.__version__} has no {name}, so it cannot be started safely")
        setattr(owner, name, lambda *args, **kwargs: None)


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """Ray's processes inherit the block, so a signal to the whole group reaches only the caller."""
    handlers = {number: signal.getsignal(number) for number in _SIGNALS}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    set_handler = ray._private.utils.set_sigterm_handler
    ray._private.utils.set_sigterm_handler = lambda sigterm_handler: None
    try:
        yield
    finally:
        ray._private.utils.set_sigterm_handler = set_handler
        for number, handler in handlers.items():
            signal.signal(number, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def split_address(address: str) -> tuple[str, int]:
    parts = re.fullmatch(r"([A-Za-z0-9][A-Za-z0-9.-]*):([0-9]{1,5})", address)
    if not parts or not 0 < int(parts[2]) < 65536:
        raise SixmaxError(f"a Ray address is HOST:PORT, not {address!r}")
    return parts[1], int(parts[2])


def _own_ip_towards(address: str | None) -> str:
    if address is None:
        return "127.0.0.1"
    try:
        with socket.create_connection(split_address(address), _PROBE_S) as probe:
            own_ip = str(probe.getsockname()[0])
            # A frozen head still accepts connections, and Ray would wait minutes for it. Under TLS a live one
            # hangs up on this greeting, which is answer enough.
            with contextlib.suppress(ConnectionError):
                probe.sendall(_HTTP2_GREETING)
                probe.recv(1)
            return own_ip
    except OSError as error:
        raise SixmaxError(f"no Ray cluster answers at {address}: {error.strerror or error}") from None
