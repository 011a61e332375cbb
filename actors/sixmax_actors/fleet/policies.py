"""One bot's policy actors: the one in play, the next during a release, a canary's standby, and a shadow."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from itertools import count
from typing import NamedTuple, NoReturn

from sixmax_actors.fleet.plan import Plan
from sixmax_actors.fleet.releases import Releases
from sixmax_actors.fleet.shadow import Shadow
from sixmax_actors.fleet.supervised import Context, SupervisedActor, launch
from sixmax_actors.policy.actor import PolicyActor
from sixmax_actors.policy.adviser.ledger import FileLedger
from sixmax_actors.policy.loader import as_installed, resolve_policy, with_model
from sixmax_actors.support.tasks import cancel, first_of, poll
from sixmax_actors.support.watchdog import Handle
from sixmax_schemas.advice import TokensSpent
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch
from sixmax_schemas.message import pack
from sixmax_schemas.requests import PolicySetup, PolicySpec

log = logging.getLogger(__name__)

_REVIEW_S = 0.1


class _Kept(NamedTuple):
    """A policy's actor, and the task that keeps it alive."""

    policy: PolicySpec
    actor: SupervisedActor
    task: asyncio.Future[None]


class PolicyActors:
    """A new policy takes over only when its actor is warm. The old one stays until it is out of use."""

    def __init__(
        self,
        context: Context,
        plan: Plan,
        bot: str,
        releases: Releases,
        take: Callable[[Batch], None],
        rewire: Callable[[], None],
    ) -> None:
        self._context = context
        self._plan = plan
        self._bot = bot
        self._releases = releases
        self._pass_on = take
        self._rewire = rewire
        self._ledger = FileLedger(context.journal.folder.adviser_spending(bot))
        self._kept: dict[str, _Kept] = {}
        self._kept_shadow: _Kept | None = None
        self.current = releases.policy(bot)
        """What the next hand will be played with."""
        self.last_used = self.current.version
        self.standby: PolicySpec | None = None
        """What the policy in play goes back to, while that is a canary."""
        self.shadow: Shadow | None = None
        self._default: PolicySpec | None = None

    def actor(self, version: str) -> SupervisedActor | None:
        return kept.actor if (kept := self._kept.get(version)) else None

    @property
    def default_actor(self) -> SupervisedActor | None:
        """`default` in a process of its own, from the first time that an owner's policy has lost its own."""
        return self.actor(self._default.version) if self._default else None

    @property
    def shadow_actor(self) -> SupervisedActor | None:
        return self._kept_shadow.actor if self._kept_shadow else None

    def wire(self, model: Handle, pool: Handle) -> None:
        for kept in self._kept.values():
            if kept.actor.handle is not None:
                kept.actor.handle.wire.remote(model, pool, self._plan.adviser_key)
        if self.shadow_actor and self.shadow_actor.handle is not None:
            self.shadow_actor.handle.wire.remote(model, pool, None)

    def suspect(self) -> None:
        for kept in self._kept.values():
            kept.actor.suspect()

    def start_recording(self, version: str) -> None:
        """For a connection that begins with this version."""
        journal = self._context.journal
        journal.start_recording(
            self._bot, self._kept[version].policy if version in self._kept else self.current
        )
        if version != self.current.version:
            journal.policy_changed(self._bot, self.current)
        if self.shadow:
            journal.shadow_changed(self._bot, self.shadow.policy)

    async def until_ready(self) -> None:
        await poll(lambda: (actor := self.actor(self.current.version)) and actor.ready.is_set(), _REVIEW_S)

    async def keep(self) -> NoReturn:
        try:
            while True:
                await self._review()
                await self._review_shadow()
                await asyncio.sleep(_REVIEW_S)
        finally:
            all_kept = [*self._kept.values(), *filter(None, [self._kept_shadow])]
            self._kept, self._kept_shadow = {}, None
            self.last_used = self.current.version
            await cancel(kept.task for kept in all_kept)

    def follow_releases(self) -> None:
        """Change policy if the wanted one's actor is warm. A failed canary does not wait even for that."""
        before = self.current, self.standby
        wanted = self._releases.policy(self._bot)
        actor = self.actor(wanted.version)
        if (
            wanted.version != self.current.version
            and actor
            and (actor.ready.is_set() or wanted == self.standby)
        ):
            self.current = wanted
            self._context.journal.policy_changed(self._bot, wanted)
        if wanted.version == self.current.version:
            self.standby = self._releases.standby(self._bot)
        if (self.current, self.standby) != before:
            self._rewire()

    async def _review(self) -> None:
        self.follow_releases()
        wanted = self.current, self._releases.policy(self._bot), self.standby, self._default
        needed = {policy.version: policy for policy in wanted if policy}
        for version in needed.keys() - self._kept.keys():
            self._kept[version] = self._launch(needed[version], SupervisedActor.keep, shadow=False)
        for version, kept in list(self._kept.items()):
            if kept.task.done():
                self._give_up(self._kept.pop(version))
            elif version not in needed and not self._may_be_in_use():
                await cancel([self._kept.pop(version).task])

    def _may_be_in_use(self) -> bool:
        return self.last_used != self.current.version

    def _give_up(self, kept: _Kept) -> None:
        """Only the policy in play can fail the bot. Another bot may have rolled this one back already."""
        version = kept.policy.version
        if version == self.current.version:
            kept.task.result()
        cause = str(kept.task.exception())
        if version == self._releases.policy(self._bot).version and self._releases.state.before:
            self._releases.roll_back(cause)
        else:
            log.warning("%s plays on with %s: %s", self._bot, self.current.version, cause)

    async def _review_shadow(self) -> None:
        wanted = self._releases.shadow(self._bot)
        kept = self._kept_shadow
        if kept and kept.policy != wanted:
            self._kept_shadow = self.shadow = None
            await cancel([kept.task])
        if wanted and self._kept_shadow is None:
            journal, budget_s = self._context.journal, self._plan.config.decision_budget_s
            self.shadow = self.shadow or Shadow(self._bot, wanted, journal.metrics, self._pass_on, budget_s)
            journal.shadow_changed(self._bot, wanted)
            self._kept_shadow = self._launch(wanted, self._keep_shadow, shadow=True)

    async def _keep_shadow(self, actor: SupervisedActor) -> None:
        assert self.shadow is not None
        try:
            await first_of(actor.keep(), self.shadow.follow(actor))
        except SixmaxError as error:
            log.warning("playing on without a shadow: %s", error)
            self.shadow = None

    def _launch(
        self, policy: PolicySpec, keep: Callable[[SupervisedActor], Awaitable[None]], shadow: bool
    ) -> _Kept:
        adviser = None if shadow else self._plan.adviser

        starts = count()

        def start() -> Handle:
            is_replacement = next(starts) > 0
            if is_replacement and policy.source is not None and not (shadow or self._default):
                self._default = with_model(resolve_policy("default"), policy.model)
            # A replacement loads the owner's modules as they are now, which must not pass for the old ones.
            if is_replacement and (now := as_installed(policy)).version != policy.version:
                log.warning("what %s imports has changed, and it is now %s", policy.version, now.version)
                self._releases.relabel(self._bot, policy.version, now)
            spent = self._ledger.spend(0) if adviser else 0
            setup = PolicySetup(
                bot=self._bot, policy=policy, shadow=shadow, adviser=adviser, tokens_spent_today=spent
            )
            return launch(PolicyActor, pack(setup))

        actor = SupervisedActor(
            self._context, self._bot, "shadow" if shadow else "policy", start, self._take, self._rewire
        )
        return _Kept(policy, actor, asyncio.ensure_future(keep(actor)))

    def _take(self, batch: Batch) -> None:
        self._pass_on(batch)
        if tokens := sum(event.tokens for event in batch.events if isinstance(event, TokensSpent)):
            try:
                self._ledger.spend(tokens)
            except SixmaxError as error:
                log.warning("%s", error)
