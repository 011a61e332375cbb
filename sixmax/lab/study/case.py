"""One hand cut from a recording, as a recording of its own that replays as the whole one does."""

from collections.abc import Callable, Iterator

import msgspec
from msgspec.structs import replace

from sixmax.lab.replay.playback import recordings_of
from sixmax.lab.study.hands import OpenedHand
from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import FrameError, decode_frame
from sixmax_actors.storage.recording import Line, read_recording
from sixmax_poker.model.opponent_model import PLAYER_KEY, OpponentModel
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.recording import Header, PolicyChanged, RecordedFrame, SentAction


def replay_case(opened: OpenedHand, warn: Callable[[str], None]) -> bytes:
    """A hand that a restart split between two files gives its later part."""
    if opened.source.kind == "phh":
        raise SixmaxError("a case is cut from a bot's recording, and a PHH file is none")
    if (hand := opened.hand) and hand.whole and all(move.seat != hand.hero_seat for move in hand.moves):
        raise SixmaxError("the bot had no turn in that hand, so there is nothing to replay")
    for path in recordings_of([opened.recordings], opened.hand_id, opened.bot):
        if lines := _cut(read_recording(path, warn), opened.hand_id):
            return b"".join(_encode(line) + b"\n" for line in lines)
    raise SixmaxError(
        "no recording there holds the bot's turns in that hand. The oldest are removed to keep within "
        "disk_limit_mb."
    )


def _cut(lines: Iterator[Line], hand_id: str) -> list[Line]:
    """As the recorder starts a file: right after the hand before, with the reads as they stood then."""
    header = next(lines, None)
    if not isinstance(header, Header):
        return []
    table = Table(header.seed, header.reads.hands_seen, header.opened, header.finished)
    model = OpponentModel(header.reads, header.policy.model)
    policies: list[Line] = []
    kept: list[Line] = []
    seated: set[str] = set()
    for line in lines:
        kept.append(line)
        for hand in _finished(table, line):
            if hand.hand_id == hand_id:
                seated = {PLAYER_KEY + player.name for player in hand.players}
                break
            model.learn(hand)
            header = replace(header, opened=None, finished=(*header.finished[1:], hand.hand_id))
            policies += (earlier for earlier in kept if isinstance(earlier, PolicyChanged))
            # A hand whose result was missed is ended by a frame of the next one.
            kept = [line] if isinstance(line, RecordedFrame) and hand_id in line.text else []
        if seated:
            break
    if not any(isinstance(line, SentAction) and line.hand_id == hand_id for line in kept):
        return []
    reads = model.state()
    if seated:
        rows = (row for row in reads.rows if row.key in seated or not row.key.startswith(PLAYER_KEY))
        reads = replace(reads, rows=tuple(rows))
    return [replace(header, reads=reads), *policies, *kept]


def _finished(table: Table, line: Line) -> list[FinishedHand]:
    if not isinstance(line, RecordedFrame):
        return []
    try:
        facts = table.apply(decode_frame(line.text))
    except FrameError:
        return []
    return [fact for fact in facts if isinstance(fact, FinishedHand)]


def _encode(line: Line) -> bytes:
    return line.text.encode() if isinstance(line, RecordedFrame) else msgspec.json.encode(line)
