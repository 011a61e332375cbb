"""Ends the processes that a workspace's owner leaves behind, however it goes: SIGKILL runs no clean-up.

It is a process of its own that reads a pipe from the owner, which the system closes when the owner ends.
Ray's reaper would not do, because it signals the whole process group, with the user's own programs in it.
"""

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

_DYING_S = 2.0


def end_processes(cwd: Path, pids: Iterable[int] = ()) -> None:
    """Kill those that work in `cwd`, those named, and their descendants, but not the caller.

    Workers outlive a raylet that died, so the folder finds them where the family tree cannot.
    """
    in_folder = (p.pid for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(cwd))
    family: set[psutil.Process] = set()
    for pid in {*pids, *in_folder} - {os.getpid()}:
        with contextlib.suppress(psutil.Error):
            root = psutil.Process(pid)
            family |= {root, *root.children(recursive=True)}
    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill()
    deadline = time.monotonic() + _DYING_S
    for process in family:
        with contextlib.suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.005)
    if family and time.monotonic() < deadline:
        # The raylet may have started another while the list was being made.
        end_processes(cwd)


if __name__ == "__main__":
    cwd = Path(sys.argv[1])
    sys.stdin.read()
    end_processes(cwd)
    shutil.rmtree(cwd.parent, ignore_errors=True)
