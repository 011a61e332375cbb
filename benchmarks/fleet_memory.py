"""The memory of this process and all that it has started."""

import contextlib

import psutil


def fleet_memory_mb() -> float:
    """PSS, which counts shared pages once. Where the system has none, as on macOS, it is USS."""
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 1e6
