"""The fleet's Prometheus metrics.

To add one, declare it in a `_declare` method, feed it from `observe`, and run docs/reference_tables.py.
Its panel goes in deploy/grafana/dashboard.py, and its alert in deploy/prometheus/alerts.yml.

Every label's values are known at the start, but for a policy's version. Each series then starts at zero,
without which Prometheus's `increase` would miss its first event.
"""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import Literal, TypeVar, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics

from sixmax_schemas.advice import OUTCOMES
from sixmax_schemas.decision import RUNGS, VIOLATIONS, DecisionRecord
from sixmax_schemas.events import (
    ActionSent,
    BotState,
    Event,
    HandFinished,
    HandLearned,
    HandOpened,
    Incident,
    IncidentSeen,
    PoolLoad,
    SeatChosen,
    Stage,
    StageTimed,
    Standing,
    StateChanged,
)
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import ACTIONS

ActorKind = Literal["connection", "policy", "opponents", "shadow", "pool", "ray"]
ReleaseStep = Literal["started", "promoted", "rolled_back"]
Comparison = Literal["same", "other_size", "other_action", "failed"]
Metric = TypeVar("Metric", Counter, Gauge, Histogram)

_SHARED_ACTORS = ("pool", "ray")
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 45)


class Metrics:
    def __init__(self, bots: Sequence[str]) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        self._bots = tuple(bots)
        self._versions: dict[str, str] = {}
        self._seasons: dict[str, int] = {}
        self._declare_play()
        self._declare_decisions()
        self._declare_pool()
        self._declare_upkeep()
        for bot in bots:
            self._set_state(bot, "connecting")
            self._last_hand.labels(bot).set_to_current_time()

    def _declare_play(self) -> None:
        bot, new = self._bots, self._new
        self._state = new(Gauge, "bot_state", "1 for the bot's state.", bot=bot, state=get_args(BotState))
        self._policy = new(Gauge, "policy_info", "1 for the policy in play.", bot=bot, version=())
        self._policy_since = new(
            Gauge, "policy_start_timestamp_seconds", "When that policy took over.", bot=bot, version=()
        )
        self._hands = new(Counter, "hands", "Hands dealt in and finished.", bot=bot)
        self._unpriced = new(Counter, "unpriced_hands", "Hands whose profit is unknown.", bot=bot)
        # A counter cannot fall, so a profit takes two. Unlike a gauge, they add up across restarts.
        self._won = new(Counter, "chips_won", "Profit of the hands won.", bot=bot)
        self._lost = new(Counter, "chips_lost", "Loss of the hands lost.", bot=bot)
        at_ev = "with all-ins at their expected value."
        self._adjusted_won = new(Counter, "adjusted_chips_won", f"Chips won, {at_ev}", bot=bot)
        self._adjusted_lost = new(Counter, "adjusted_chips_lost", f"Chips lost, {at_ev}", bot=bot)
        self._last_hand = new(Gauge, "last_hand_timestamp_seconds", "The last hand, or the start.", bot=bot)
        self._incidents = new(
            Counter, "incidents", "Trouble short of a stop.", bot=bot, kind=get_args(Incident)
        )
        choices = get_args(SeatChosen.__annotations__["choice"])
        self._seats = new(Counter, "seat_choices", "Choices between hands.", bot=bot, choice=choices)
        # Unknown is not zero, so these appear with their first value.
        self._score = new(Gauge, "score_chips", "Balance plus chips at the table.", bot=())
        self._stack = new(Gauge, "stack_chips", "At the table between hands; 0 with no seat.", bot=())
        self._rank = new(Gauge, "rank", "Place on the leaderboard.", bot=())
        self._rank_read = new(Gauge, "rank_read_timestamp_seconds", "When the rank was read.", bot=())
        self._first = new(Gauge, "first_score_chips", "Score of the first place.", bot=())
        self._thirtieth = new(Gauge, "thirtieth_score_chips", "Score of the last paid place.", bot=())
        self._season_end = new(Gauge, "season_end_timestamp_seconds", "When the season ends.", bot=())
        closes = "The win rate that closes the gap to that place by the season's end, if it stands still."
        self._catch_up = new(Gauge, "catch_up_bb_per_100", closes, bot=(), place=("first", "30th"))

    def _declare_decisions(self) -> None:
        bot, new = self._bots, self._new
        self._decisions = new(Histogram, "decision_seconds", "From prompt to action.", bot=bot)
        self._stages = new(Histogram, "stage_seconds", "Time by stage.", bot=bot, stage=get_args(Stage))
        self._actions = new(Counter, "actions", "Actions sent.", bot=bot, action=ACTIONS)
        self._violations = new(Counter, "policy_violations", "Guard corrections.", bot=bot, kind=VIOLATIONS)
        self._fallbacks = new(Counter, "fallbacks", "Turns played by a lower rung.", bot=bot, rung=RUNGS[1:])
        self._cut_short = new(Counter, "decisions_cut_short", "Decisions that the clock ended.", bot=bot)
        outcomes = get_args(Comparison)
        self._shadows = new(Counter, "shadow_decisions", "Shadow against real.", bot=bot, outcome=outcomes)
        self._calls = new(Counter, "adviser_calls", "Questions for the adviser.", bot=bot, outcome=OUTCOMES)
        self._tokens = new(Counter, "adviser_tokens", "Tokens spent.", bot=bot, kind=("prompt", "reply"))
        self._rejected = new(Counter, "adviser_rejected", "Replies that could not be played.", bot=bot)

    def _declare_pool(self) -> None:
        new = self._new
        self._workers = new(Gauge, "equity_workers", "Workers in the pool.")
        self._queue = new(Gauge, "equity_queue_depth", "Work waiting for a worker.")
        self._waits = new(Histogram, "equity_wait_seconds", "Time spent waiting for a worker.")
        self._busy = new(Counter, "equity_busy_seconds", "Time that workers spent working.")
        self._trials = new(Counter, "equity_trials", "Trials run.")
        outcomes = ("done", "expired", "refused", "redone")
        self._jobs = new(Counter, "equity_jobs", "Jobs, by how they ended.", outcome=outcomes)

    def _declare_upkeep(self) -> None:
        bot, new = self._bots, self._new
        own = [kind for kind in get_args(ActorKind) if kind not in _SHARED_ACTORS]
        self._restarts = new(Counter, "actor_restarts", "Actors replaced.", bot=bot, kind=own)
        for kind in _SHARED_ACTORS:
            self._restarts.labels("", kind)
        self._releases = new(Counter, "releases", "Steps of releases.", step=get_args(ReleaseStep))
        self._canary = new(Gauge, "canary", "1 for the bot that tries a release.", bot=bot)
        kinds = ("recordings", "logs", "ray", "store")
        self.disk_used = new(Gauge, "disk_used_bytes", "Disk in use.", kind=kinds)
        self.disk_limit = new(Gauge, "disk_limit_bytes", "The limit for logs and recordings.")
        self.disk_free = new(Gauge, "disk_free_bytes", "Room on the data folder's disk.")
        self.recording_stopped = new(Gauge, "recording_stopped", "1 while the disk cannot take recordings.")
        self.store_backlog = new(Gauge, "store_backlog", "Entries that could not be stored yet.")
        rescued = "When the store was last put back or salvaged; 0 if not since the start."
        self.store_rescued = new(
            Gauge, "store_rescued_timestamp_seconds", rescued, cause=("deleted", "damaged")
        )
        self.events_lost = new(Counter, "events_lost", "Events that did not fit.", where=("actor", "store"))
        self.heartbeats = new(Counter, "heartbeats", "Calls to the heartbeat URL.", outcome=("ok", "failed"))

    def _new(self, kind: type[Metric], name: str, text: str, /, **labels: Iterable[str]) -> Metric:
        """A metric that shows zero for every mix of its labels' values."""
        buckets = {"buckets": _SECONDS} if kind is Histogram else {}
        metric = kind(f"sixmax_{name}", text, tuple(labels), registry=self.registry, **buckets)  # type: ignore[arg-type]
        if labels:
            for values in product(*labels.values()):
                metric.labels(*values)
        return metric

    def observe(self, bot: str, event: Event) -> None:
        match event:
            case StageTimed(stage, elapsed_s):
                self._stages.labels(bot, stage).observe(elapsed_s)
            case ActionSent(record):
                self._count_decision(bot, record)
            case HandOpened(_, start_stack):
                self._stack.labels(bot).set(start_stack)
            case HandFinished(hand):
                self._set_stack(bot, hand)
            case HandLearned(hand, _, adjusted_profit):
                self._count_hand(bot, hand, adjusted_profit)
            case IncidentSeen(incident):
                self._incidents.labels(bot, incident).inc()
            case StateChanged(state):
                self._set_state(bot, state)
            case SeatChosen(choice):
                self._seats.labels(bot, choice).inc()
            case Standing():
                self._set_standing(bot, event)
            case PoolLoad():
                self._count_load(event)

    def set_policy(self, bot: str, version: str) -> None:
        if self._versions.get(bot) == version:
            return
        if bot in self._versions:
            self._policy.remove(bot, self._versions[bot])
            self._policy_since.remove(bot, self._versions[bot])
        self._versions[bot] = version
        self._policy.labels(bot, version).set(1)
        self._policy_since.labels(bot, version).set_to_current_time()

    def actor_restarted(self, bot: str | None, kind: ActorKind) -> None:
        self._restarts.labels(bot or "", kind).inc()

    def shadow_compared(self, bot: str, comparison: Comparison) -> None:
        self._shadows.labels(bot, comparison).inc()

    def release_step(self, step: ReleaseStep) -> None:
        self._releases.labels(step).inc()

    def set_canary(self, canary: str | None) -> None:
        for bot in self._bots:
            self._canary.labels(bot).set(bot == canary)

    def _set_state(self, bot: str, now: BotState) -> None:
        for state in get_args(BotState):
            self._state.labels(bot, state).set(state == now)
        if now in ("lobby", "rebuying"):
            self._stack.labels(bot).set(0)

    def _set_stack(self, bot: str, hand: FinishedHand) -> None:
        for player in hand.players:
            if player.seat == hand.hero_seat and player.final_stack is not None:
                self._stack.labels(bot).set(player.final_stack)

    def _set_standing(self, bot: str, standing: Standing) -> None:
        """A figure outlasts a restart of the connection, but not its season. A win rate is always current."""
        is_new_season = standing.season not in (None, self._seasons.get(bot))
        if standing.season is not None:
            self._seasons[bot] = standing.season
        left_s, first, thirtieth = standing.time_left_s, standing.first_score, standing.thirtieth_score
        for gauge, value, *place in (
            (self._score, standing.score),
            (self._rank, standing.rank),
            (self._rank_read, None if standing.rank is None else time.time() - standing.rank_age_s),
            (self._first, first),
            (self._thirtieth, thirtieth),
            (self._season_end, None if left_s is None else time.time() + left_s),
            (self._catch_up, standing.bb_per_100_to_reach(first), "first"),
            (self._catch_up, standing.bb_per_100_to_reach(thirtieth), "30th"),
        ):
            if value is not None:
                gauge.labels(bot, *place).set(value)
            elif place or is_new_season:
                with suppress(KeyError):
                    gauge.remove(bot, *place)

    def _count_hand(self, bot: str, hand: FinishedHand, adjusted_profit: float | None) -> None:
        if hand.hero_seat is None:
            return
        self._hands.labels(bot).inc()
        self._last_hand.labels(bot).set_to_current_time()
        if hand.profit is None:
            self._unpriced.labels(bot).inc()
        else:
            (self._won if hand.profit > 0 else self._lost).labels(bot).inc(abs(hand.profit))
            adjusted = hand.profit if adjusted_profit is None else adjusted_profit
            (self._adjusted_won if adjusted > 0 else self._adjusted_lost).labels(bot).inc(abs(adjusted))

    def _count_decision(self, bot: str, record: DecisionRecord) -> None:
        self._decisions.labels(bot).observe(record.elapsed_s)
        self._actions.labels(bot, record.action).inc()
        self._cut_short.labels(bot).inc(record.cut_short)
        self._rejected.labels(bot).inc(record.intent.reason_code == "advice_rejected")
        if record.rung != "policy":
            self._fallbacks.labels(bot, record.rung).inc()
        for kind in record.violations:
            self._violations.labels(bot, kind).inc()
        for advice in record.advice:
            self._calls.labels(bot, advice.outcome if advice.outcome in OUTCOMES else "malformed").inc()
            self._tokens.labels(bot, "prompt").inc(max(advice.prompt_tokens, 0))
            self._tokens.labels(bot, "reply").inc(max(advice.reply_tokens, 0))

    def _count_load(self, load: PoolLoad) -> None:
        self._workers.set(load.workers)
        self._queue.set(load.queue_depth)
        self._busy.inc(load.busy_s)
        self._trials.inc(load.trials)
        for wait_s in load.waits_s:
            self._waits.observe(wait_s)
        counts = {"done": load.jobs, "expired": load.expired, "refused": load.refused, "redone": load.redone}
        for outcome, count in counts.items():
            self._jobs.labels(outcome).inc(count)
