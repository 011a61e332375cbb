"""The report against the arena's own ledger, after outages that outlast the seat."""

from contextlib import asynccontextmanager

import pytest

from sixmax.arena.server import open_arena
from sixmax.arena.settings import ArenaSettings
from sixmax.cli.play_view import RunningTotal
from sixmax.lab.report.page import render_page
from sixmax.lab.report.winnings import Gap, Reconciliation
from sixmax_actors.storage.store import Entry
from sixmax_schemas.events import ExactScore, HandFinished, Standing
from tests.actors.connection.bot import KEY, Bot, until, wanders
from tests.lab.played import START, hand_entries
from tests.lab.report.test_report import summarized

TIME_SCALE = 0.002


class Owner:
    """Runs one bot after another on one key, and keeps what a fleet would store."""

    def __init__(self):
        self.events = []

    @property
    def hands(self):
        return [event.hand for event in self.events if isinstance(event, HandFinished)]

    @asynccontextmanager
    async def playing(self, arena, hands):
        bot = Bot(arena, wanders, time_scale=TIME_SCALE, hands_seen=len(self.hands), bots=1)
        await self.play_on(bot, hands)
        yield bot
        await bot.kill()
        self.events += bot.events

    async def play_on(self, bot, hands):
        """Until the score has been read, too."""
        target = len(bot.played) + hands
        await until(lambda: len(bot.played) >= target and bot.all(Standing)[-1].exact, 60)

    async def play_and_leave(self, arena, hands):
        async with self.playing(arena, hands) as bot:
            bot.runner.leave()
            await bot.ended()

    def results(self, folder):
        entries = []
        for event in self.events:
            if isinstance(event, HandFinished):
                entries += hand_entries(event.hand)
            elif isinstance(event, Standing):
                entries.append(Entry("ace", START, event))
        return summarized(folder, entries)


def arena_of(seed):
    return open_arena(ArenaSettings(keys=(KEY,), seed=seed, time_scale=TIME_SCALE, turn_s=20 / TIME_SCALE))


async def test_outages_rebuys_and_restarts_add_up_to_the_ledger(tmp_path):
    owner = Owner()
    async with arena_of(1) as arena:
        account = arena._lobby.account(KEY)
        account.entry.balance = 1000
        for outage in range(6):
            async with owner.playing(arena, 12) as bot:
                if outage % 2:
                    arena._lobby.evict(account, "disconnected")
                    await owner.play_on(bot, 6)
            await until(lambda: arena._lobby.table_of(account) is None)
        await owner.play_and_leave(arena, 5)
    ledger, results = arena.ledger(KEY), owner.results(tmp_path)
    summary = results.together
    assert sum(hand.profit or 0 for hand in owner.hands) != ledger.profit and account.entry.rebuys
    assert summary.total.chips == ledger.profit
    assert summary.total.hands == pytest.approx(len(ledger.hands), abs=2)
    assert summary.standing.score == account.entry.balance
    assert sum(row.chips for row in summary.splits["street"].values()) == ledger.profit
    at_exit = RunningTotal()
    for event in owner.events:
        at_exit.observe(event)
    assert (at_exit.winnings.chips, at_exit.winnings.hands) == (ledger.profit, summary.total.hands)
    page = render_page(results, START)
    assert "Profit and win rate count them" in page and "all priced" not in page


async def test_a_new_season_or_a_new_arena_is_no_gain_or_loss(tmp_path):
    owner, profit = Owner(), 0
    for seed in (2, 3):
        async with arena_of(seed) as arena:
            await owner.play_and_leave(arena, 10)
            arena._lobby.season.cut_short()
            await until(lambda arena=arena: arena._lobby.season.number == 2)
            async with owner.playing(arena, 10) as bot:
                arena._lobby.season.cut_short()
                await until(lambda bot=bot: bot.played[-1].season == 3)
                await owner.play_on(bot, 5)
                bot.runner.leave()
                await bot.ended()
        profit += arena.ledger(KEY).profit
    summary = owner.results(tmp_path).together
    assert summary.reconciled and (summary.unseen.chips, summary.unseen.hands) == (0, 0)
    assert summary.total.chips == profit


@pytest.mark.parametrize(
    ("before", "after", "chips"),
    [
        ((300, 0), (0, 1800), 0),
        ((300, 2000), (1800, 0), -2000),
        ((0, 1520), (0, 1500), -20),
        ((3000, 2000), (3000, 3500), 1500),
    ],
    ids=["rebuy", "bust unseen", "a blind", "a win"],
)
def test_a_rebuy_is_known_without_the_venues_count(before, after, chips):
    scores = [Standing(balance=b, table_chips=t, exact=ExactScore("e", 0)) for b, t in (before, after)]
    assert list(map(Reconciliation().gap_until, scores)) == [None, Gap(chips, 0, 0) if chips else None]
