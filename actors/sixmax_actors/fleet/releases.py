"""Which policy each bot plays: the config's, unless a release has chosen another."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypeVar

from msgspec.structs import replace

from sixmax_actors.policy.loader import as_installed, with_model
from sixmax_actors.policy.migration import editions, migrated
from sixmax_actors.policy.model_file import require_model
from sixmax_actors.policy.version import edition
from sixmax_schemas.config import ReleaseLimits
from sixmax_schemas.control import Pin, ReleaseState, Trial
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.requests import PolicySpec

P = TypeVar("P", bound=PolicySpec | None)
Step = Literal["started", "promoted", "rolled_back"]


class Releases:
    """`changed` is told of every new state, and of the step that led to it if there was one."""

    def __init__(
        self,
        configured: Mapping[str, PolicySpec],
        configured_shadows: Mapping[str, PolicySpec],
        limits: ReleaseLimits,
        saved: ReleaseState | None,
        changed: Callable[[ReleaseState, Step | None], None],
    ) -> None:
        self._configured = configured
        self._configured_shadows = configured_shadows
        self._limits = limits
        self._changed = changed
        saved = saved or ReleaseState()
        current = _migrated(saved)
        self.state = _valid_shadows(_valid_pins(current, configured), configured_shadows, configured)
        if current != saved:
            changed(self.state, None)

    def policy(self, bot: str) -> PolicySpec:
        pin = self.state.pins.get(bot)
        return pin.policy if pin else self._configured[bot]

    def shadow(self, bot: str) -> PolicySpec | None:
        """None while the bot plays that very policy, as after its promotion."""
        shadow = self.state.shadows.get(bot, self._configured_shadows.get(bot))
        return None if shadow and shadow.version == self.policy(bot).version else shadow

    def set_shadow(self, policy: PolicySpec | None, bots: list[str]) -> None:
        shadows = self._for_bots(policy, bots) if policy else {}
        if policy and all(self.policy(bot).version == shadow.version for bot, shadow in shadows.items()):
            raise SixmaxError(f"{policy.version} is already in play, so it has nothing to shadow")
        self._set(None, shadows=self.state.shadows | {bot: shadows.get(bot) for bot in bots})

    def start_canary(self, policy: PolicySpec, bot: str, promote: bool) -> None:
        if trial := self.state.canary:
            raise SixmaxError(f"{trial.bot} is trying {trial.policy}: promote it or roll it back first")
        # A promotion will give it to every bot.
        promoted = self._for_bots(policy, self._configured)
        policy = promoted[bot]
        if all(self.policy(other).version == spec.version for other, spec in promoted.items()):
            raise SixmaxError(f"every bot already plays {policy.version}")
        self._set(
            "started",
            pins=self._pins({bot: policy}),
            before={bot: self.policy(bot)},
            canary=Trial(bot=bot, policy=policy.version, promote=promote),
            last=f"{bot} tries {policy.version} from its next hand",
        )

    def standby(self, bot: str) -> PolicySpec | None:
        """What a canary goes back to. Its actor is kept warm for as long as the trial lasts."""
        return self.state.before.get(bot) if self.state.canary and self.state.canary.bot == bot else None

    def promote(self, bot: str | None = None) -> None:
        """Move one bot, or all, to the canary's policy. The trial goes on if the canary is not among them."""
        trial = self.state.canary
        if trial is None:
            raise SixmaxError("there is no canary to promote: start one with `sixmax release canary POLICY`")
        bots = [bot] if bot else list(self._configured)
        self._set(
            "promoted",
            pins=self._pins(self._for_bots(with_model(self.policy(trial.bot), None), bots)),
            before={name: self.policy(name) for name in bots} | self.state.before,
            canary=None if trial.bot in bots else trial,
            last=f"{trial.policy} was promoted to {bot or 'every bot'} after {trial.hands} hands",
        )

    def roll_back(self, why: str) -> None:
        """End the trial or, with none running, undo the last promotion."""
        before = self.state.before
        if not before:
            raise SixmaxError("there is no release to roll back")
        version = self.policy(next(iter(before))).version
        last = f"{version} was rolled back: {why}"
        self._set("rolled_back", pins=self._pins(before), before={}, canary=None, last=last)

    def overrule(self) -> None:
        """Go back to the configured policies, and save that: a restart must not bring a release back."""
        last = "the command line's policy took over" if self.state.last else ""
        self._set(None, pins={}, before={}, canary=None, last=last)

    def relabel(self, bot: str, version: str, now: PolicySpec) -> None:
        """What a policy imports has been edited, so wherever this bot has that version it has a new one."""

        def fresh(policies: Mapping[str, P]) -> dict[str, P | PolicySpec]:
            policy: PolicySpec | None = policies.get(bot)
            return {**policies, bot: now} if policy and policy.version == version else {**policies}

        state, trial = self.state, self._trial_of(bot, version)
        self._configured, self._configured_shadows = fresh(self._configured), fresh(self._configured_shadows)
        pinned = fresh({name: pin.policy for name, pin in state.pins.items()})
        self._set(
            None,
            pins={name: replace(pin, policy=pinned[name]) for name, pin in state.pins.items()},
            before=fresh(state.before),
            shadows=fresh(state.shadows),
            canary=Trial(bot=bot, policy=now.version, promote=trial.promote) if trial else state.canary,
        )

    def count_decision(self, bot: str, record: DecisionRecord) -> None:
        if not (trial := self._trial_of(bot, record.policy_version)):
            return
        trial = trial.counting(record, self._limits)
        # Saved with the hand.
        self.state = replace(self.state, canary=trial)
        if fault := trial.fault(self._limits):
            self.roll_back(fault)

    def count_hand(self, bot: str, hand: FinishedHand) -> None:
        if trial := self._trial_of(bot, hand.policy_version):
            self._set(None, canary=replace(trial, hands=trial.hands + 1))
            if trial.promote and trial.hands + 1 >= self._limits.hands:
                self.promote()

    def _trial_of(self, bot: str, version: str) -> Trial | None:
        trial = self.state.canary
        return trial if trial and (trial.bot, trial.policy) == (bot, version) else None

    def _for_bots(self, policy: PolicySpec, bots: Iterable[str]) -> dict[str, PolicySpec]:
        """A release changes a bot's policy, and never its model."""
        models = {bot: self._configured[bot].model for bot in bots}
        for bot, model in models.items():
            require_model(policy, model, bot)
        return {bot: with_model(policy, model) for bot, model in models.items()}

    def _pins(self, chosen: Mapping[str, PolicySpec]) -> dict[str, Pin]:
        """Every bot is pinned, or a restart would give the others an edit that is only on trial."""
        present = {bot: self.policy(bot) for bot in self._configured}
        known = {policy.version for policy in (*present.values(), *chosen.values())}
        return {
            bot: Pin(
                chosen.get(bot, present[bot]), configured.name, tuple(sorted({*known, configured.version}))
            )
            for bot, configured in self._configured.items()
        }

    def _set(self, step: Step | None, **changes: object) -> None:
        self.state = replace(self.state, **changes)
        self._changed(self.state, step)


def _migrated(saved: ReleaseState) -> ReleaseState:
    return replace(
        saved,
        pins={
            bot: replace(pin, policy=migrated(pin.policy, f"{bot}'s release"))
            for bot, pin in saved.pins.items()
        },
        before={bot: migrated(policy, f"{bot}'s rollback") for bot, policy in saved.before.items()},
        shadows={
            bot: policy and migrated(policy, f"{bot}'s shadow") for bot, policy in saved.shadows.items()
        },
    )


def _valid_pins(saved: ReleaseState, configured: Mapping[str, PolicySpec]) -> ReleaseState:
    """Forget what the owner has since overruled in the config. An upgrade changes only the versions."""
    pins = {
        bot: replace(pin, policy=_as_now(pin.policy, configured[bot]))
        for bot, pin in saved.pins.items()
        if bot in configured and not _overruled(pin, configured[bot])
    }
    trial = saved.canary
    trial = replace(trial, policy=pins[trial.bot].policy.version) if trial and trial.bot in pins else None
    return replace(
        saved,
        pins=pins,
        before={bot: _as_now(policy, configured[bot]) for bot, policy in saved.before.items() if bot in pins},
        canary=trial,
    )


def _valid_shadows(
    saved: ReleaseState, configured: Mapping[str, PolicySpec], policies: Mapping[str, PolicySpec]
) -> ReleaseState:
    versions = {bot: policy.version for bot, policy in configured.items()}
    shadows = {
        bot: policy and _as_now(policy, policies.get(bot, policy))
        for bot, policy in saved.shadows.items()
        if edition(saved.configured_shadows.get(bot, ""))
        in (editions(configured[bot]) if bot in configured else {""})
    }
    return replace(saved, shadows=shadows, configured_shadows=versions)


def _as_now(saved: PolicySpec, configured: PolicySpec) -> PolicySpec:
    return as_installed(replace(saved, model=configured.model))


def _overruled(pin: Pin, configured: PolicySpec) -> bool:
    edited = editions(configured).isdisjoint(map(edition, pin.known_versions))
    return configured.name != pin.configured or (configured.name == pin.policy.name and edited)
