"""Replayed decisions as JSON and as text."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from sixmax.lab.replay.approval import ApprovedTurn, Change
from sixmax.lab.replay.explain import Estimates
from sixmax.lab.replay.playback import Replayed
from sixmax_actors.policy.describe import describe_moves
from sixmax_schemas.decision import DecisionSnapshot, Option
from sixmax_schemas.recording import SentAction

HEADING = f"{'#':>4}  {'street':<8}{'seat':<5}{'hole':<6}{'board':<11}{'pot':>7}{'to call':>9}  decision"


def as_json(decision: Replayed) -> dict[str, Any]:
    """Without timings, so that two replays print the same."""
    record, intent, sent = decision.record, decision.record.intent, decision.sent
    return {
        "number": decision.number,
        "hand_id": record.snapshot.hand_id,
        "action": record.action,
        "amount": record.amount,
        "legal": record.legal,
        "reason": intent.reason,
        "reason_code": intent.reason_code,
        "features": intent.features,
        "options": intent.options,
        "policy_version": record.policy_version,
        "rung": record.rung,
        "violations": record.violations,
        "error": record.error,
        "traceback": decision.traceback,
        "recorded": sent and {"action": sent.action, "amount": sent.amount, "rung": sent.rung},
        "snapshot": asdict(record.snapshot),
    }


def differs_from_recorded(decision: Replayed) -> bool:
    record, sent = decision.record, decision.sent
    return sent is not None and (sent.action, sent.amount) != (record.action, record.amount)


def decision_line(decision: Replayed) -> str:
    turn = ApprovedTurn.of(decision.record)
    notes = "".join(f" [{note}]" for note in _notes(decision))
    return f"{_facts(decision.number, turn)}{_action(turn):<12} {decision.record.intent.reason}{notes}"


def change_line(change: Change) -> str:
    before, after = change.before, change.after
    if before is None or after is None:
        turn = before or after
        assert turn is not None
        return f"{_facts(change.number, turn)}{_action(turn)} ({'new' if after else 'gone'})"
    old, new = asdict(before), asdict(after)
    others = [
        f"{name} {old[name]} -> {new[name]}"
        for name in old
        if old[name] != new[name] and name not in ("action", "amount")
    ]
    return _facts(change.number, after) + ", ".join([f"{_action(before)} -> {_action(after)}", *others])


def explanation(decision: Replayed, estimates: Estimates | None) -> Iterator[str]:
    record, intent, snapshot = decision.record, decision.record.intent, decision.record.snapshot
    sections = {
        "Facts": list(fact_lines(snapshot)),
        "Ranges": [
            f"{o.position} {o.name}: {o.range} "
            f"(VPIP {o.vpip:.0%}, PFR {o.pfr:.0%}, folds {o.fold_to_bet:.0%}, {o.hands:.0f} hands)"
            for o in (estimates.opponents if estimates else ())
        ],
        "Equity": [f"{estimates.equity:.1%} +/- {estimates.stderr:.1%} against them"] if estimates else [],
        "Options": [option_line(option) for option in intent.options] or ["this policy priced none"],
        "Choice": [
            _action(ApprovedTurn.of(record)),
            intent.reason,
            ", ".join(f"{name} {value:.4g}" for name, value in intent.features.items()),
            *_notes(decision),
        ],
    }
    yield f"Decision {decision.number}, in hand {snapshot.hand_id} ({record.policy_version})"
    for title, lines in sections.items():
        for place, line in enumerate(filter(None, lines)):
            yield f"{'' if place else title:<9}{line}"
    if decision.traceback:
        yield from ("", *decision.traceback.split("\n"))


def fact_lines(snapshot: DecisionSnapshot) -> Iterator[str]:
    board = f" on {' '.join(snapshot.board)}" if snapshot.board else ""
    yield f"{snapshot.position} with {' '.join(snapshot.hole)}{board}"
    yield (
        f"pot {snapshot.pot}, to call {snapshot.to_call} (pot odds {snapshot.pot_odds:.0%}), "
        f"stack {snapshot.stack}, effective {snapshot.effective_stack}"
    )
    yield from describe_moves(snapshot)
    if not snapshot.whole:
        yield "some of this hand's moves were missed"
    bounds = f"raise {snapshot.min_raise} to {snapshot.max_raise}"
    yield "offered: " + ", ".join(bounds if action == "raise" else action for action in snapshot.legal)


def option_line(option: Option) -> str:
    folds = "" if option.fold_chance is None else f"  all fold {option.fold_chance:.0%}"
    return f"{_action(option):<13}{option.value_bb:>+8.2f} bb{folds}"


def _notes(decision: Replayed) -> Iterator[str]:
    record, sent = decision.record, decision.sent
    if record.rung != "policy":
        yield f"fell back to {record.rung}: {record.error}"
    if record.violations:
        yield f"corrected: {', '.join(record.violations)}"
    if sent and differs_from_recorded(decision):
        why = ", cut short" if sent.cut_short else "" if sent.rung == "policy" else f", by {sent.rung}"
        yield f"played: {_action(sent)}{why}"


def _facts(number: int, turn: ApprovedTurn) -> str:
    return (
        f"{number:>4}  {turn.street:<8}{turn.position:<5}{turn.hole:<6}{turn.board:<11}"
        f"{turn.pot:>7}{turn.to_call:>9}  "
    )


def _action(chosen: ApprovedTurn | Option | SentAction) -> str:
    return chosen.action if chosen.amount is None else f"{chosen.action} {chosen.amount}"
