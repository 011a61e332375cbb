"""The bot in one process, with no socket: frames in, decisions out."""

import logging
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING, Any

from sixmax_actors.connection.ladder import playable, settle
from sixmax_actors.connection.table.tracker import Table
from sixmax_actors.connection.wire import FrameError, UnknownFrame, decode_frame
from sixmax_actors.policy.adviser.settings import adviser_key, adviser_settings
from sixmax_actors.policy.api import Policy
from sixmax_actors.policy.driver import decide
from sixmax_actors.policy.loader import build_policy, require_policy, resolve_policy, with_model
from sixmax_actors.policy.local import LocalAnswers
from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.config import AdviserConfig
from sixmax_schemas.decision import DecisionRecord, DecisionSnapshot
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.frames import Frame, ServerFrame
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.model import FittedModel
from sixmax_schemas.reads import ModelState
from sixmax_schemas.requests import PolicySpec

if TYPE_CHECKING:
    from sixmax_actors.policy.adviser.client import AdviceClient

log = logging.getLogger(__name__)


class Engine:
    """Decides as the live bot does, given the same frames, seed and starting reads. It has no turn clock.

    `policy` is a name as on the command line, or an object with `decide`; None is the default policy.
    """

    def __init__(
        self,
        policy: str | PolicySpec | Policy | None = None,
        seed: int = 0,
        *,
        reads: ModelState | None = None,
        model: FittedModel | None = None,
    ) -> None:
        if policy is None or isinstance(policy, str):
            policy = resolve_policy("default" if policy is None else policy)
        if isinstance(policy, PolicySpec):
            model = model or policy.model
            policy = with_model(policy, model)
        self._policy, self.policy_version = self._load(policy)
        self._table = Table(seed, reads.hands_seen if reads else 0)
        self._answers = LocalAnswers(reads, _Adviser().ask, model)
        self.last_hand: FinishedHand | None = None
        """The hand that finished last."""
        self.last_traceback = ""
        """Of the last decision, if the policy raised an exception in it."""
        self.malformed_frames = 0
        self.unknown_frames = 0

    def apply(self, frame: dict[str, Any] | str | bytes | ServerFrame) -> DecisionRecord | None:
        """Take one server frame, and decide if it calls for an action. An unusable frame is only counted."""
        if not isinstance(frame, Frame):
            try:
                frame = decode_frame(frame)
            except FrameError as error:
                self._skip(error)
                return None
        record = None
        for outcome in self._table.apply(frame):
            if isinstance(outcome, FinishedHand):
                self.last_hand = outcome
                self._answers.learn(outcome)
            else:
                record = self.decide(outcome)
        return record

    def decide(self, snapshot: DecisionSnapshot) -> DecisionRecord:
        """Decide any turn, with the reads from the frames applied so far. The table is not changed."""
        if not isinstance(snapshot, DecisionSnapshot):
            raise SixmaxError(f"`decide` takes a DecisionSnapshot, not {type(snapshot).__name__}")
        self.last_traceback = ""
        if not playable(snapshot):
            return settle(snapshot, None)
        started = perf_counter()
        decided = decide(self._policy, self.policy_version, snapshot, self._answers.answer)
        self.last_traceback = decided.traceback
        return settle(snapshot, decided, elapsed_s=perf_counter() - started)

    def _skip(self, error: FrameError) -> None:
        log.info("skipped: %s", error)
        if isinstance(error, UnknownFrame):
            self.unknown_frames += 1
        else:
            self.malformed_frames += 1

    def _load(self, policy: PolicySpec | Policy) -> tuple[Policy, str]:
        if isinstance(policy, PolicySpec):
            if policy.name == "adviser":
                adviser_settings(AdviserConfig(), [policy])
            return build_policy(policy), policy.version
        require_policy(policy, type(policy).__name__)
        return policy, type(policy).__name__


class _Adviser:
    """Apart from `Engine`, which would otherwise be in a cycle and keep its hands until a full collection."""

    def ask(self, request: AdviceRequest) -> Advice:
        client = self._client
        return client.ask_blocking(request) if client else Advice(outcome="unconfigured")

    @cached_property
    def _client(self) -> "AdviceClient | None":
        from sixmax_actors.policy.adviser.client import AdviceClient
        from sixmax_actors.policy.adviser.ledger import user_ledger

        settings = adviser_settings(AdviserConfig())
        return AdviceClient(settings, adviser_key(settings), user_ledger()) if settings else None
