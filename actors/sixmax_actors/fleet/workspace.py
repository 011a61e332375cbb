"""Where Ray's processes run: a folder, an environment without the user's secrets, and a copy of sixmax.

The copy keeps an upgrade from reaching a running fleet. The folder is beside the kernel cache, because
systems clear old files out of the temporary one, and whatever is removed all the same can be put back.
"""

import contextlib
import fcntl
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from sixmax_actors.fleet import reaper
from sixmax_poker.compiled.cache import cache_folder
from sixmax_schemas.errors import SixmaxError

_PACKAGES = ("sixmax", "sixmax_actors", "sixmax_poker", "sixmax_schemas")
_PREFIX = "sixmax-run-"
_LARGEST_MESSAGE_BYTES = 256 * 2**20

_INHERITED = frozenset({"PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ", "TMPDIR"})
_INHERITED_PREFIXES = ("LC_", "PYTHON", "NUMBA_", "XDG_", "SSL_CERT_", "LD_", "DYLD_", "COVERAGE_")
# The connection actors reach the venue as the user's other programs would. Ray's own calls ignore these.
_PROXIES = frozenset({"http_proxy", "https_proxy", "all_proxy", "no_proxy", "socks_proxy", "wss_proxy"})
# Those who encrypt a cluster set these on every machine.
_RAY_TLS = ("RAY_USE_TLS", "RAY_TLS_")


class _File(NamedTuple):
    data: bytes
    changed_ns: int
    """Python reuses a compiled module only if its source has kept this time."""


class Workspace:
    """`fallback` takes the cache's place for a user who has none outside the temporary folder."""

    def __init__(self, fallback: Path | None = None) -> None:
        self._cache = _lasting_cache(fallback)
        parent = self._cache or Path(tempfile.gettempdir())
        _remove_abandoned(parent)
        with _writing(parent):
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).resolve()
        self.cwd = self.root / "cwd"
        """It is empty, because Ray puts it first on its workers' path."""
        self._code = self.root / "code"
        self._copies = {_installed(package): self._code / package for package in _PACKAGES}
        self._files = dict(_read_files(self._copies))
        self._lock: int | None = None
        try:
            self.restore()
        except SixmaxError:
            shutil.rmtree(self.root, ignore_errors=True)
            raise
        self._reaper = subprocess.Popen(
            [sys.executable, "-P", "-m", reaper.__name__, self.cwd],
            cwd="/",
            env=self.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._reaper.kill()
        self._reaper.communicate()
        shutil.rmtree(self.root, ignore_errors=True)
        self._unlock()

    def environment(self) -> dict[str, str]:
        """Only what is known to be harmless is inherited, since a key can be in a variable of any name."""
        variables = {name: value for name, value in os.environ.items() if _is_inherited(name)}
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(self._code), os.getenv("PYTHONPATH")]))
        # The actors run in another folder.
        for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
            if paths := variables.get(name):
                variables[name] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
        if self._cache:
            variables["SIXMAX_CACHE_DIR"] = str(self._cache)
        return variables | _ray_settings()

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Take the folder and environment for Ray's processes to inherit. Only Ray's settings stay after."""
        own = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        _become(self.environment())
        try:
            with contextlib.chdir(self.cwd):
                yield
        finally:
            _become(own | {name: value for name, value in os.environ.items() if name.startswith("RAY_")})

    @contextlib.contextmanager
    def serving_imports(self) -> Iterator[None]:
        """Whatever part of sixmax this process imports late comes from the copy too."""
        sys.path.insert(0, str(self._code))
        _redirect_packages(self._copies)
        try:
            yield
        finally:
            sys.path.remove(str(self._code))
            _redirect_packages({copy: installed for installed, copy in self._copies.items()})

    def missing_file(self) -> Path | None:
        needed = (self.cwd, *(path for path in self._files if path.suffix != ".pyc"))
        return next((path for path in needed if not path.exists()), None)

    def restore(self) -> None:
        """Write whatever is not there."""
        with _writing(self.root):
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.cwd.mkdir(exist_ok=True)
            if not (self.root / "lock").exists():
                self._unlock()
                # Named only once it is locked, or another run might take the folder for abandoned.
                self._lock, draft = tempfile.mkstemp(dir=self.root)
                fcntl.flock(self._lock, fcntl.LOCK_EX)
                Path(draft).rename(self.root / "lock")
            for path, file in self._files.items():
                if not path.exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(file.data)
                    os.utime(path, ns=(file.changed_ns, file.changed_ns))

    def _unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None


def _ray_settings() -> dict[str, str]:
    return {
        "RAY_USAGE_STATS_ENABLED": "0",
        # Despite its name, 0 only keeps Ray from guessing this machine's address by a route to 8.8.8.8.
        # It then takes loopback, unless a node is given its address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # Under `uv run`, Ray would copy the project folder, `.env` included.
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_BACKEND_LOG_LEVEL": "warning",
        "RAY_ROTATION_MAX_BYTES": str(2 * 2**20),
        "RAY_ROTATION_BACKUP_COUNT": "1",
        # Ray would kill actors when other programs fill the machine's memory.
        "RAY_memory_monitor_refresh_ms": "0",
        # Ray would lower its actors' priority, and any busy program could then starve a turn.
        "RAY_worker_niceness": "0",
        # These feed a dashboard that is not running, and task events grow with every call.
        "RAY_enable_metrics_collection": "0",
        "RAY_task_events_report_interval_ms": "0",
        # Spare workers cost 55 MB each, and every actor gets a new one anyway.
        "RAY_enable_worker_prestart": "0",
        "RAY_prestart_worker_first_driver": "0",
        # A message over 100 kB would go through the raylet's object store, and Ray ends, without a word,
        # any process that touches that store after the raylet has died.
        "RAY_max_direct_call_object_size": str(_LARGEST_MESSAGE_BYTES),
        "RAY_task_rpc_inlined_bytes_limit": str(_LARGEST_MESSAGE_BYTES),
        # The head would take over a minute to give up on a frozen raylet. With these it takes about 20 s.
        "RAY_health_check_period_ms": "1000",
        "RAY_health_check_timeout_ms": "3000",
        # The pool is the parallelism: a thread for each core in each actor would only compete with it.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def _is_inherited(name: str) -> bool:
    return name in _INHERITED or name.lower() in _PROXIES or name.startswith(_INHERITED_PREFIXES + _RAY_TLS)


def _become(variables: Mapping[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)


def _lasting_cache(fallback: Path | None) -> Path | None:
    cache = cache_folder()
    is_temporary = cache and cache.parent == Path(tempfile.gettempdir()) and not os.getenv("SIXMAX_CACHE_DIR")
    return fallback or cache if cache is None or is_temporary else cache


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SixmaxError(f"cannot write Ray's files to {folder}: {error.strerror}") from None


def _installed(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    assert spec and spec.submodule_search_locations
    return Path(spec.submodule_search_locations[0])


def _read_files(copies: Mapping[Path, Path]) -> Iterator[tuple[Path, _File]]:
    for installed, copy in copies.items():
        for path in installed.rglob("*"):
            with contextlib.suppress(IsADirectoryError, FileNotFoundError):
                yield copy / path.relative_to(installed), _File(path.read_bytes(), path.stat().st_mtime_ns)


def _redirect_packages(moves: Mapping[Path, Path]) -> None:
    """A package that is loaded finds its modules by its own `__path__`, whatever `sys.path` says."""
    loaded = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] in _PACKAGES]
    for search_path in filter(None, (getattr(module, "__path__", None) for module in loaded)):
        for old, new in moves.items():
            if Path(search_path[0]).is_relative_to(old):
                search_path[0] = str(new / Path(search_path[0]).relative_to(old))


def _remove_abandoned(parent: Path) -> None:
    """Clear up after runs that lost their reaper too, as in a power cut."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if folder.lstat().st_uid == os.getuid():
                with (folder / "lock").open("r+b") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
