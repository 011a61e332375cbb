"""What `sixmax replay` prints for one recording."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import asdict

from sixmax.cli.output import err, print_json, say
from sixmax.lab.replay import approval, show
from sixmax.lab.replay.approval import ApprovedTurn
from sixmax.lab.replay.explain import estimates
from sixmax.lab.replay.playback import Replayed, replay
from sixmax_actors.policy.loader import resolve_policy
from sixmax_actors.support.text import printable
from sixmax_schemas.decision import RUNGS, DecisionRecord
from sixmax_schemas.errors import SixmaxError

_MOST_WARNINGS = 20


@dataclass
class Replays:
    file: Path
    seed: int | None
    trusted: list[str]
    as_json: bool
    hand_id: str | None = None
    shadow: bool = False
    _warned: set[str] = field(default_factory=set)

    def show(self, policy: str | None) -> None:
        count = differing = fallbacks = 0
        for count, decision in enumerate(self._decisions(policy), 1):
            differing += show.differs_from_recorded(decision)
            fallbacks += decision.record.rung != "policy"
            self._print(show.as_json(decision), show.decision_line(decision), first=count == 1)
        notes = f", {differing} unlike what was played" if differing else ""
        notes += f", {fallbacks} by a fallback" if fallbacks else ""
        whose = "shadow" if self.shadow else "bot"
        say(
            f"{self.file}: {count} decisions{notes}"
            if count
            else f"{self.file} holds no turn of the {whose}'s"
        )

    def explain_hand(self, policy: str | None) -> list[DecisionRecord]:
        """Lists its turns, then lays open those that failed, or all if none did."""
        turns = [(decision, estimates(decision)) for decision in self._decisions(policy)]
        for place, (decision, found) in enumerate(turns):
            self._print(
                show.as_json(decision) | {"estimates": found}, show.decision_line(decision), first=not place
            )
        if not self.as_json:
            for decision, found in [turn for turn in turns if turn[0].record.error] or turns:
                self._print(None, "", *show.explanation(decision, found))
        return [decision.record for decision, _ in turns]

    def explain(self, policy: str | None, number: int) -> None:
        count = 0
        for decision in self._decisions(policy):
            if (count := decision.number) == number:
                found = estimates(decision)
                self._print(show.as_json(decision) | {"estimates": found}, *show.explanation(decision, found))
                return
        raise SixmaxError(f"{self.file} has {count} decisions, so there is no number {number}")

    def compare(self, policy: str | None, other: str) -> None:
        resolve_policy(other)
        before, after = self._turns(policy), self._turns(other)
        changed = self._print_changes(before, after, other)
        say(f"{self.file}: {changed} of {len(after)} decisions change, {policy or 'as recorded'} -> {other}")

    def check(self, policy: str | None) -> bool:
        passed = True
        for name in self._to_approve(policy):
            after = self._turns(name)
            changed = self._print_changes(approval.read_approved(self._approved_path(name)), after, name)
            verdict = f"{changed} not as approved" if changed else "all as approved"
            say(f"{self.file}: {name}: {len(after)} decisions, {verdict}")
            passed &= not changed
        return passed

    def approve(self, policy: str | None, force: bool) -> None:
        for name in self._to_approve(policy):
            after = self._turns(name)
            if not after:
                raise SixmaxError(f"{self.file} holds no turn of the bot's, so there is nothing to approve")
            if failed := [number for number, turn in enumerate(after, 1) if turn.rung in RUNGS[1:-1]]:
                raise SixmaxError(f"{name} fell back at decision {failed[0]}: see --explain {failed[0]}")
            path = self._approved_path(name)
            with suppress(SixmaxError):  # the first time, or over a damaged file
                self._print_changes(approval.read_approved(path), after, name)
            approval.write_approved(path, after, force=force)
            say(f"{path}: {len(after)} decisions approved")

    def _to_approve(self, policy: str | None) -> list[str]:
        return [policy] if policy else approval.approved_policies(self.file) or ["default"]

    def _approved_path(self, policy: str) -> Path:
        return approval.approved_path(self.file, policy)

    def _turns(self, policy: str | None) -> list[ApprovedTurn]:
        turns = []
        with err.status("Replaying") as status:
            for decision in self._decisions(policy):
                turns.append(ApprovedTurn.of(decision.record))
                status.update(f"{decision.number:,} decisions")
        return turns

    def _decisions(self, policy: str | None) -> Iterator[Replayed]:
        spec = None if policy is None else resolve_policy(policy)
        decisions = replay(
            self.file, spec, self.seed, self._warn, self.trusted, hand_id=self.hand_id, shadow=self.shadow
        )
        while True:
            # What a user's policy prints must not spoil the JSON.
            with redirect_stdout(sys.stderr):
                decision = next(decisions, None)
            if decision is None:
                return
            yield decision

    def _print_changes(self, before: list[ApprovedTurn], after: list[ApprovedTurn], policy: str) -> int:
        count = 0
        for count, change in enumerate(approval.changes(before, after), 1):
            value = {"file": printable(str(self.file)), "policy": policy} | asdict(change)
            self._print(value, show.change_line(change), first=count == 1)
        return count

    def _print(self, value: object, *lines: str, first: bool = False) -> None:
        if self.as_json:
            print_json(value)
        else:
            print(*[show.HEADING] * first, *map(printable, lines), sep="\n", flush=True)

    def _warn(self, message: str) -> None:
        if message not in self._warned and len(self._warned) <= _MOST_WARNINGS:
            self._warned.add(message)
            say(
                message
                if len(self._warned) <= _MOST_WARNINGS
                else f"{self.file}: more problems are not shown"
            )
