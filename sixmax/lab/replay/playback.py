"""Plays a recording back through `Engine`. The hands go as they went, whatever the policy now decides."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sixmax.engine import Engine
from sixmax_actors.connection.ladder import settle
from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import FrameError, UnknownFrame
from sixmax_actors.policy.api import Policy
from sixmax_actors.policy.loader import BUILT_IN, as_installed, build_policy, resolve_policy, with_model
from sixmax_actors.policy.local import LocalAnswers
from sixmax_actors.policy.migration import migrated
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.disk import recordings_in
from sixmax_actors.storage.recording import Line, read_recording
from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.decision import DecisionRecord, DecisionSnapshot
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.recording import Header, PolicyChanged, RecordedFrame, SentAction
from sixmax_schemas.requests import Answer, PolicySpec, Request

# An action is recorded after its prompt, at most this many lines later.
_LOOK_AHEAD_LINES = 500

_TurnKey = tuple[str, str]


@dataclass(frozen=True)
class Replayed:
    number: int
    """Counts the recording's decisions from 1."""
    record: DecisionRecord
    sent: SentAction | None
    """What the bot did at the time, if the recording says."""
    answer: Callable[[Request], Answer]
    """Answers as of this decision, until the next one is taken."""
    traceback: str


class _Played(NamedTuple):
    sent: SentAction | None = None
    shadow: PolicySpec | None = None
    """The one announced last before the action, which may be after the prompt."""


def replay(
    path: Path,
    policy: PolicySpec | None,
    seed: int | None,
    warn: Callable[[str], None],
    trusted: Collection[str] = (),
    *,
    hand_id: str | None = None,
    shadow: bool = False,
) -> Iterator[Replayed]:
    """Each decision in turn. `policy`, any model that it names, and `seed` replace the recorded ones.

    A recording may be a stranger's, so the code in it runs only for the policies named in `trusted`.
    With `hand_id`, only that hand is decided. With `shadow`, the recorded shadow decides the turns it saw.
    """
    engine = _ReplayEngine(path, policy, seed, warn, trusted, hand_id, shadow)
    seen: set[_TurnKey] = set()
    frames = 0
    for line in _looking_ahead(read_recording(path, warn), engine.played):
        if isinstance(line, Header):
            engine.restart(line)
        elif isinstance(line, PolicyChanged):
            engine.recorded[line.policy.version] = line.policy
        elif isinstance(line, RecordedFrame):
            frames += 1
            engine.line = line.line
            record = engine.apply(line.text)
            if record and (key := _key(record.snapshot)) not in seen:
                seen.add(key)
                if engine.wants(record.snapshot):
                    sent = engine.played.get(key, _Played()).sent
                    yield Replayed(len(seen), record, sent, engine.answer, engine.last_traceback)
            if engine.last_hand and engine.last_hand.hand_id == hand_id:
                return
    if frames and frames == engine.malformed_frames + engine.unknown_frames:
        raise SixmaxError(f"{path} is not a recording: it holds no frame that the server sends")


def recordings_of(paths: Iterable[Path], hand_id: str, bot: str | None) -> Iterator[Path]:
    """Each file, and from each data folder the recordings that mention the hand, the newest first."""
    for given in paths:
        if not given.is_dir():
            yield given
            continue
        for path in reversed(recordings_in(DataDir(given).recordings) or recordings_in(given)):
            if bot in (None, path.name.rsplit("-", 3)[0]) and _mentions(path, hand_id):
                yield path


def _mentions(path: Path, hand_id: str) -> bool:
    try:
        return os.fsencode(hand_id) in path.read_bytes()
    except FileNotFoundError:
        return False  # A running fleet removes old recordings.
    except OSError as error:
        raise SixmaxError(f"cannot read {path}: {error.strerror}") from None


def _key(turn: DecisionSnapshot | SentAction) -> _TurnKey:
    return turn.hand_id, turn.turn_token


def _looking_ahead(lines: Iterator[Line], played: dict[_TurnKey, _Played]) -> Iterator[Line]:
    """The same lines, while `played` holds the actions among those soon to come."""
    window: deque[Line] = deque()
    shadow = None

    def oldest() -> Line:
        line = window.popleft()
        if isinstance(line, SentAction):
            played.pop(_key(line), None)
        return line

    for line in lines:
        window.append(line)
        if isinstance(line, SentAction):
            played.setdefault(_key(line), _Played(line, shadow))
        elif isinstance(line, PolicyChanged) and line.shadow:
            shadow = line.policy
        if len(window) > _LOOK_AHEAD_LINES:
            yield oldest()
    while window:
        yield oldest()


class _ReplayEngine(Engine):
    """An Engine that takes its policy and its advice from the recording, turn by turn."""

    def __init__(
        self,
        path: Path,
        policy: PolicySpec | None,
        seed: int | None,
        warn: Callable[[str], None],
        trusted: Collection[str],
        hand_id: str | None,
        shadow: bool,
    ) -> None:
        # Any policy will do until the first turn shows which one played.
        super().__init__("math", seed or 0)
        self._path, self._chosen, self._seed, self._warn, self._trusted = path, policy, seed, warn, trusted
        self._hand_id, self._shadow = hand_id, shadow
        self._named_model = policy.model if policy else None
        self._answers = LocalAnswers(None, self._advise, self._named_model)
        self._built: dict[str | None, tuple[Policy, str]] = {}
        self._playing: str | None = None
        self._advice: deque[Advice] = deque()
        self.recorded: dict[str, PolicySpec] = {}
        self.played: dict[_TurnKey, _Played] = {}
        self.line = 0

    def restart(self, header: Header) -> None:
        seed = header.seed if self._seed is None else self._seed
        self._table = Table(seed, header.reads.hands_seen, header.opened, header.finished)
        model = self._named_model or header.policy.model
        if self._chosen and self._chosen.model != model:
            self._chosen = with_model(self._chosen, model)
            self._built.clear()
        self._answers = LocalAnswers(header.reads, self._advise, model)
        self._playing = header.policy.version
        self.recorded[header.policy.version] = header.policy

    def answer(self, request: Request) -> Answer:
        return self._answers.answer(request)

    def wants(self, snapshot: DecisionSnapshot) -> bool:
        shadowed = self.played.get(_key(snapshot), _Played()).shadow is not None
        return self._hand_id in (None, snapshot.hand_id) and (shadowed or not self._shadow)

    def decide(self, snapshot: DecisionSnapshot) -> DecisionRecord:
        sent, shadow = self.played.get(_key(snapshot), _Played())
        if sent and sent.policy_version in self.recorded:
            self._playing = sent.policy_version
        if not self.wants(snapshot):
            return settle(snapshot, None)
        version = None if self._chosen else self._playing
        if self._shadow and shadow:
            version = shadow.version
            self.recorded[version] = shadow
        if version not in self._built:
            spec = self._chosen or self._recorded_policy(version)
            self._built[version] = build_policy(spec), spec.version
        self._policy, self.policy_version = self._built[version]
        self._advice = deque(sent.advice if sent else ())
        return super().decide(snapshot)

    def _recorded_policy(self, version: str | None) -> PolicySpec:
        if version is None:
            return resolve_policy("default")
        spec = self.recorded[version]
        if spec.source is not None and spec.name not in self._trusted:
            raise SixmaxError(
                f"{self._path} was played by {spec.name[:200]}, and code from a recording is not run "
                "unasked. Name your own copy with --policy, or give --trust that name to run the "
                "recorded one."
            )
        if spec.source is None and spec.name not in BUILT_IN:
            raise SixmaxError(f"{self._path} was played by an unknown policy: name one with --policy")
        current = as_installed(migrated(spec, self._path, self._warn))
        if current.version != version:
            self._warn(f"{self._path} was played by {version[:200]}, and is replayed by {current.version}")
        return current

    def _advise(self, request: AdviceRequest) -> Advice:
        if self._advice and (advice := self._advice.popleft()).prompt_version == request.prompt_version:
            return advice
        return Advice(outcome="skipped", detail="none was recorded", prompt_version=request.prompt_version)

    def _skip(self, error: FrameError) -> None:
        super()._skip(error)
        # Servers add frame types, and one of them is no damage to the file.
        if not isinstance(error, UnknownFrame):
            self._warn(f"{self._path}:{self.line}: {error}; skipped")
