"""The score and the rank, as `status`, the metrics and the report give them."""

import re
import time

import pytest
from msgspec.structs import replace

from sixmax.arena.server import open_arena
from sixmax.arena.settings import ArenaSettings
from sixmax.lab.report.page import render_page
from sixmax_actors.fleet.telemetry.metrics import Metrics
from sixmax_actors.fleet.telemetry.status import BotTotals
from sixmax_actors.storage.store import Entry
from sixmax_schemas.events import HandFinished, Standing
from tests.actors.connection.bot import KEY, Bot, answer, until
from tests.actors.fleet.played import played_hands
from tests.actors.fleet.telemetry.test_metrics import RACE, series
from tests.lab.played import hand_entries
from tests.lab.report.test_report import summarized


def watched(events):
    totals, metrics = BotTotals(), Metrics(["a"])
    for event in events:
        totals.count(event)
        metrics.observe("a", event)
    return totals, series(metrics)


async def test_the_score_follows_each_hand_and_the_rank_grows_old_while_the_venue_is_not_read(monkeypatch):
    monkeypatch.setattr("sixmax_actors.connection.seating.standing._ENTRY_EVERY_S", 10**9)

    async def folds(request):
        return answer(request, "check" if "check" in request.snapshot.legal else "fold")

    settings = ArenaSettings(keys=(KEY,), seed=1, time_scale=0.002, turn_s=10**5)
    async with open_arena(settings) as arena:
        bot = Bot(arena, folds, time_scale=settings.time_scale)
        await until(lambda: bot.all(Standing) and bot.all(Standing)[-1].exact and bot.played, 60)
        settled = len(bot.played) + 1
        await until(lambda: len(bot.played) >= settled + 10, 60)
        await until(lambda: bot.all(Standing)[-1].rank_age_s >= 1, 60)
        await bot.kill()
    ends = [at for at, event in enumerate(bot.events) if isinstance(event, HandFinished)]
    profits = [hand.profit for hand in arena.ledger(KEY).hands]
    assert any(profits[settled : settled + 9])
    for hands in range(settled, settled + 9):
        totals, metrics = watched(bot.events[: ends[hands] - 1])
        assert totals.score == metrics["score_chips", "a"] == 5000 + sum(profits[:hands])
    last = bot.all(Standing)[-1]
    assert last.first_score >= max(last.score, last.thirtieth_score)
    assert last.big_blind == 20


def test_a_rank_says_when_it_was_read(tmp_path):
    standing = Standing(balance=3000, table_chips=2000, rank=7, rank_age_s=600)
    totals, metrics = watched([standing])
    assert totals.rank_age_s == pytest.approx(600, abs=60)
    assert metrics["rank_read_timestamp_seconds", "a"] == pytest.approx(time.time() - 600, abs=60)
    at = 1_800_000_000  # 08:00 UTC
    results = summarized(
        tmp_path, [*hand_entries(played_hands()[0].learned.hand), Entry("ace", at, standing)]
    )
    assert "07:50 UTC" in render_page(results, at)
    assert watched([Standing(balance=5)])[0].rank_age_s is None


def test_the_report_shows_the_race_of_each_bot(tmp_path):
    hand, leading = played_hands()[0].learned.hand, replace(RACE, rank=1, balance=648_000)
    stored = [
        *hand_entries(hand),
        *hand_entries(hand, bot="two"),
        Entry("ace", 0, RACE),
        Entry("two", 0, leading),
    ]
    race = render_page(summarized(tmp_path, stored), 0).split("The race")[1].split("</section>")[0]
    ace, two = " ".join(re.sub("<.*?>", " ", race).replace("\N{MINUS SIGN}", "-").split()).split(" two ")
    assert "first -600,000 chips; needs 300 bb/100 Gap to 30th -30,000 chips; needs 15 bb/100" in ace
    assert "Days left 5.2 at that time; about 10,000 hands" in ace
    assert "Gap to first 0 chips Gap to 30th +570,000 chips Days left" in two
