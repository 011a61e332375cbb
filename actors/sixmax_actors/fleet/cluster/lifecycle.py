"""The only safe way to start or join Ray.

Left alone, Ray probes cloud metadata addresses, listens on every interface, writes to the home folder
and hands its processes the caller's whole environment. Every use of its private parts is in this file.
"""

import asyncio
import contextlib
import fcntl
import logging
import os
import re
import secrets
import shutil
import signal
import socket
import stat
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import psutil
import ray
from ray._private import node as ray_node
from ray._private import ray_constants
from ray._private import worker as ray_worker
from ray._private.parameter import RayParams
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from sixmax_actors.fleet.workspace import environment_for_ray, ray_settings
from sixmax_actors.support.textfile import MB, read_text
from sixmax_schemas.errors import SixmaxError

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1)
_FOLDER_PREFIX = "sixmax-ray-"
_LONGEST_FOLDER_BYTES = 43  # Ray's sockets live inside it, and a socket's path is short.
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
    """

    def __init__(self, address: str | None = None, token_file: Path | None = None) -> None:
        if address and token_file is None:
            raise SixmaxError("joining a Ray cluster needs its token file")
        self.address = address
        self._token = read_token(token_file) if token_file else _OWN_TOKEN
        self._node: Any = None
        self._folder: Path | None = None
        self._folder_lock = -1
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
        with self._starting():
            self._node = self._start_node(own_ip, port=None)
            # The node's processes have it by now, and this one would announce it on standard output.
            del os.environ["RAY_BACKEND_LOG_LEVEL"]
            ray.init(
                address=self._node.gcs_address,
                _node_ip_address=own_ip,
                _temp_dir=str(self._folder),
                log_to_driver=False,
                logging_level=logging.ERROR,
            )
            # Nothing reads these, and `ray.shutdown` would wait without end for a silent head to close them.
            for subscriber in ("gcs_error_subscriber", "gcs_log_subscriber"):
                vars(ray_worker.global_worker).pop(subscriber, None)

    def serve(self, own_ip: str | None, port: int | None) -> None:
        """Start a node for others' work: a head on `own_ip` and `port`, or with an address a worker."""
        own_ip = own_ip or _own_ip_towards(self.address)
        with self._starting():
            self._node = self._start_node(own_ip, port)

    def is_alive(self) -> bool:
        return self._node is not None and not self._given_up and not self._node.dead_processes()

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
        roots = [process.pid for _, process in node.live_processes()] if node else []
        family = [member for pid in roots for member in _family(pid)]
        if self._given_up:
            # `ray.shutdown` takes leave of the raylet, and would wait without end for a frozen one.
            _kill(family)
        with _signals_held():
            ray.shutdown()
        # Ray's graceful stop takes seconds and leaves workers behind. They hold nothing of worth.
        _kill(family)
        if node:
            node.kill_all_processes(check_alive=False, allow_graceful=False, wait=True)
        if self._folder:
            _kill(_strays(self._folder))
            shutil.rmtree(self._folder, ignore_errors=True)
            os.close(self._folder_lock)
            self._folder = None

    @contextlib.contextmanager
    def _starting(self) -> Iterator[None]:
        _disarm_ray()
        _remove_abandoned_folders()
        self._folder = Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX, dir=_short_temp()))
        # The lock marks the folder as in use, for other runs and for systemd's cleaner of /tmp.
        self._folder_lock = os.open(self._folder, os.O_RDONLY)
        fcntl.flock(self._folder_lock, fcntl.LOCK_EX)
        self._given_up = False
        # Ray puts the current folder first on its workers' path.
        empty = self._folder / "cwd"
        empty.mkdir()
        try:
            with _signals_held(), environment_for_ray(), contextlib.chdir(empty):
                yield
        except BaseException:
            self.stop()
            raise

    def _start_node(self, own_ip: str, port: int | None) -> Any:
        assert self._folder is not None
        token_file = self._folder / "token"
        token_file.write_text(self._token)
        os.environ.update(ray_settings(), RAY_AUTH_TOKEN_PATH=str(token_file))
        # These were read from the environment when Ray was imported.
        ray_constants.ENABLE_RAY_CLUSTER = False
        ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
        AuthenticationTokenLoader.instance().reset_cache()
        params = RayParams(
            gcs_address=self.address,
            gcs_server_port=port,
            node_ip_address=own_ip,
            num_gpus=0,
            temp_dir=str(self._folder),
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            include_log_monitor=False,  # type: ignore[arg-type]
            no_monitor=True,
        )
        try:
            # No reaper: it would signal the whole process group, which may hold the user's own programs.
            return ray_node.Node(params, head=not self.address, shutdown_at_exit=False, spawn_reaper=False)
        except ray.exceptions.AuthenticationError:
            raise SixmaxError(f"the Ray cluster at {self.address} refused the token") from None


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


def _short_temp() -> str:
    usual = tempfile.gettempdir()
    longest_name = f"/{_FOLDER_PREFIX}12345678"
    return usual if len(os.fsencode(usual + longest_name)) <= _LONGEST_FOLDER_BYTES else "/tmp"


def _remove_abandoned_folders() -> None:
    """Clear up after runs that were killed. A folder gets its token only once it is locked."""
    for folder in Path(_short_temp()).glob(f"{_FOLDER_PREFIX}{'?' * 8}"):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            if folder.lstat().st_uid == os.getuid() and (folder / "token").exists():
                lock = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
                stack.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)


def _family(pid: int) -> list[psutil.Process]:
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def _strays(folder: Path) -> list[psutil.Process]:
    """Workers and agents outlive a raylet that died. They are known by their folder, which is ours alone."""
    cwd = str(folder.resolve() / "cwd")
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == cwd and p.pid != os.getpid()]


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    deadline = time.monotonic() + 2
    for process in processes:
        with contextlib.suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.005)
