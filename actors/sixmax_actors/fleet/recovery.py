"""At a start, put back the hands that the recordings hold and the store lacks, as after a kill or damage."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import FrameError, decode_frame
from sixmax_actors.storage import disk
from sixmax_actors.storage.backlog import Backlog
from sixmax_actors.storage.recording import read_recording
from sixmax_actors.storage.store import CHECKED_RECORDINGS_KEY, CheckedRecordings
from sixmax_actors.storage.store_reader import StoredHand, server_time
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.reads import ModelUpdate
from sixmax_schemas.recording import Header, RecordedFrame, SentAction

log = logging.getLogger(__name__)

_HAND_ID = re.compile(rb'"hand_id":\s*"([^"]*)"')


def recover_hands(backlog: Backlog, recordings: Path, *, store_is_new: bool) -> None:
    """An owner who has removed the store wants a fresh start, so a new one takes nothing."""
    paths = disk.recordings_in(recordings)
    checked = backlog.state(CHECKED_RECORDINGS_KEY, CheckedRecordings) or CheckedRecordings(frozenset())
    unchecked = [path for path in paths if path.name not in checked.names]
    if not unchecked:
        return
    if store_is_new:
        log.warning("the store is new, and the hands in the older recordings are left out of it")
    elif recovered := sum(_recover(backlog, path) for path in unchecked):
        log.warning("recovered %d hands from the recordings", recovered)
    backlog.set_state(CHECKED_RECORDINGS_KEY, CheckedRecordings(frozenset(path.name for path in paths)))
    backlog.flush()


def unlearned_hands(backlog: Backlog, bot: str, hands_seen: int) -> list[FinishedHand]:
    """The recovered hands that the bot's stored reads have yet to learn, numbered on from those."""
    behind = max((stored.hand.number - hands_seen for stored in _latest(backlog, bot, 1)), default=0)
    hands = (
        [s.hand for s in _latest(backlog, bot, behind) if s.hand.number > hands_seen] if behind > 0 else []
    )
    return [replace(hand, number=number) for number, hand in enumerate(hands, hands_seen + 1)]


def _recover(backlog: Backlog, path: Path) -> int:
    try:
        header = next(read_recording(path, lambda _: None, "utf-8"), None)
        if not isinstance(header, Header) or all(backlog.has_hand(header.bot, h) for h in _results_in(path)):
            return 0
        hands = list(_hands_in(path, header))
        written_at = path.stat().st_mtime
    except (SixmaxError, OSError) as error:
        log.info("no hand was recovered from %s: %s", path, error)
        return 0
    hand_ids = (*header.finished, *(hand.hand_id for hand in hands))
    siblings = [stored for hand_id in hand_ids for stored in backlog.hands_with_id(hand_id)]
    # The bot may have been renamed since.
    bot = header.bot if not siblings or any(s.bot == header.bot for s in siblings) else siblings[0].bot
    is_latest = all(stored.at <= written_at for stored in _latest(backlog, bot, 1))
    if not (siblings or is_latest or backlog.store.lost_hands().get(bot)):
        return 0  # It is from before this store was begun.
    if is_latest and header.reads.hands_seen > backlog.model_state(bot).hands_seen:
        backlog.update_model(bot, ModelUpdate(header.reads.hands_seen, header.reads.rows))
    own = {stored.hand.hand_id: stored for stored in siblings if stored.bot == bot}
    # Frames do not name the season, and the server's clock may be behind ours, so both go by the hand before.
    at, season = 0.0, next((stored.hand.season for stored in own.values()), None)
    by_id = {hand.hand_id: hand for hand in hands}
    for hand_id in hand_ids:
        if stored := own.get(hand_id):
            at, season = stored.at, stored.hand.season
        elif hand := by_id.get(hand_id):
            at = max(at, server_time(hand) or at or written_at)
            backlog.add_hand(bot, at, replace(hand, season=season))
    backlog.flush()
    return len(by_id.keys() - own.keys())


def _latest(backlog: Backlog, bot: str, count: int) -> list[StoredHand]:
    return [
        s
        for hand_id in backlog.latest_hand_ids(bot, count)
        for s in backlog.hands_with_id(hand_id)
        if s.bot == bot
    ]


def _results_in(path: Path) -> Iterator[str]:
    """The ids of the hands that end in a recording, found far more quickly than by following its frames."""
    with path.open("rb") as file:
        for line in file:
            if b'"hand_result"' in line:
                yield from (found.decode(errors="replace") for found in _HAND_ID.findall(line))


def _hands_in(path: Path, header: Header) -> Iterator[FinishedHand]:
    table = Table(header.seed, header.reads.hands_seen, header.opened, header.finished)
    version = header.policy.version
    for line in read_recording(path, log.warning, "utf-8"):
        if isinstance(line, SentAction):
            version = line.policy_version
        elif isinstance(line, RecordedFrame):
            with suppress(FrameError):
                outcomes = table.apply(decode_frame(line.text))
                yield from (
                    replace(o, policy_version=version) for o in outcomes if isinstance(o, FinishedHand)
                )
