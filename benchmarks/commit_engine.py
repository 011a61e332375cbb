"""Another commit's `default`, in a process of its own, at the working tree's tables.

Only JSON crosses the pipe: the frames that the venue would send, and the decision. So the commit needs
nothing but its public `Engine`, and it meets fields that were written after it.
"""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import msgspec

from sixmax.simulator.sitting import run_sitting
from sixmax.simulator.tally import Sitting, Tally
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.frames import ServerFrame, YourTurn

# A line is a seed, which starts a sitting, or a list of frames that ends in a prompt.
_SERVER = """
import sys, msgspec, sixmax
assert sixmax.__file__.startswith(sys.argv[1]), sixmax.__file__
replies, sys.stdout = sys.stdout.buffer, sys.stderr
for message in map(msgspec.json.Decoder(int | list[msgspec.Raw]).decode, sys.stdin.buffer):
    if isinstance(message, int):
        engine = sixmax.Engine("default", message)
        continue
    records = [engine.apply(bytes(frame)) for frame in message]
    assert not engine.malformed_frames + engine.unknown_frames, "it could not read a frame"
    replies.write(msgspec.json.encode(records[-1]) + b"\\n")
    replies.flush()
"""


@cache
def _server(tree: Path) -> subprocess.Popen[bytes]:
    """It serves all this process's sittings, and ends when its input closes."""
    path = os.pathsep.join(str(tree / folder) for folder in ("", "actors", "poker", "schemas"))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _SERVER, str(tree)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": path},
    )


class CommitEngine:
    """Stands in for `Engine`."""

    last_hand = None

    def __init__(self, tree: Path, seed: int) -> None:
        self._server = _server(tree)
        self._frames: list[ServerFrame] = []
        self._send(seed)

    def apply(self, frame: ServerFrame) -> DecisionRecord | None:
        self._frames.append(frame)
        if not isinstance(frame, YourTurn):
            return None
        self._send(self._frames)
        self._frames.clear()
        if not (reply := self._server.stdout.readline()):
            raise SixmaxError("the commit's engine ended: its error is above")
        return msgspec.json.decode(reply, type=DecisionRecord | None)

    def _send(self, message: object) -> None:
        self._server.stdin.write(msgspec.json.encode(message) + b"\n")
        self._server.stdin.flush()


def run_either(tree: Path, sitting: Sitting) -> Tally:
    """A policy named `commit` is played by the checkout in `tree`."""
    from_commit = sitting.policy.name == "commit"
    return run_sitting(sitting, engine=CommitEngine(tree, sitting.engine_seed) if from_commit else None)
