"""The environment that Ray's processes get: its safe settings, and none of the user's secrets."""

import contextlib
import os
from collections.abc import Iterator

_INHERITED = frozenset({"PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ", "TMPDIR", "SIXMAX_CACHE_DIR"})
_INHERITED_PREFIXES = ("LC_", "PYTHON", "NUMBA_", "XDG_", "SSL_CERT_", "LD_", "DYLD_", "COVERAGE_")
# The connection actors reach the venue as the user's other programs would. Ray's own calls ignore these.
_PROXIES = frozenset({"http_proxy", "https_proxy", "all_proxy", "no_proxy", "socks_proxy", "wss_proxy"})
# Those who encrypt a cluster set these on every machine.
_RAY_TLS = ("RAY_USE_TLS", "RAY_TLS_")


def ray_settings() -> dict[str, str]:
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
        # The pool is the parallelism: a thread for each core in each actor would only compete with it.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


@contextlib.contextmanager
def environment_for_ray() -> Iterator[None]:
    """Keep only what is known to be harmless, since a key can be in a variable of any name."""
    # The actors run in another folder.
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        if os.environ.get(name):
            os.environ[name] = os.pathsep.join(map(os.path.abspath, os.environ[name].split(os.pathsep)))
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if not _is_inherited(name)}
    try:
        yield
    finally:
        os.environ.update({name: value for name, value in hidden.items() if not name.startswith("RAY_")})


def _is_inherited(name: str) -> bool:
    return name in _INHERITED or name.lower() in _PROXIES or name.startswith(_INHERITED_PREFIXES + _RAY_TLS)
