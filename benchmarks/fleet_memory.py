"""The memory of a supervisor, by default this process, and all that it has started."""

import contextlib
from collections import Counter

import psutil


def fleet_memory_mb(pid: int | None = None) -> Counter[str]:
    """By kind of process. PSS, which counts shared pages once; where there is none, as on macOS, USS."""
    found: Counter[str] = Counter()
    own = psutil.Process(pid)
    for process in (own, *own.children(recursive=True)):
        with contextlib.suppress(psutil.Error, IndexError):
            memory = process.memory_full_info()
            title = process.cmdline()[0].rpartition("/")[2].removeprefix("ray::").partition(".")[0].strip()
            found["supervisor" if process == own else title] += getattr(memory, "pss", memory.uss) / 1e6
    return found


def describe(memory_mb: Counter[str]) -> str:
    return ", ".join(f"{kind} {size:,.0f}" for kind, size in sorted(memory_mb.items()))
