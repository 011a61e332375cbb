from msgspec.structs import replace

from sixmax_actors.fleet.shadow import compare
from sixmax_actors.fleet.telemetry.metrics import Metrics
from sixmax_schemas.advice import Advice
from sixmax_schemas.decision import DecisionIntent
from sixmax_schemas.events import (
    ActionSent,
    FrameSeen,
    HandFinished,
    HandOpened,
    IncidentSeen,
    PoolLoad,
    SeatChosen,
    StageTimed,
    Standing,
    StateChanged,
)
from tests.actors.fleet.played import played_hands

# 10,000 hands are left, so 100 bb/100 would win 200,000 chips.
RACE = Standing(
    season=3,
    balance=48_000,
    table_chips=2_000,
    rank=41,
    first_score=650_000,
    thirtieth_score=80_000,
    time_left_s=125 * 3600,
    hands_per_hour=80,
    big_blind=20,
)


def series(metrics):
    samples = (sample for family in metrics.registry.collect() for sample in family.samples)
    return {(s.name.removeprefix("sixmax_"), *s.labels.values()): s.value for s in samples}


def after(*events):
    metrics = Metrics(["a", "b"])
    for event in events:
        metrics.observe("a", event)
    return series(metrics)


def test_every_counter_is_there_at_zero_before_its_first_event():
    hands = played_hands()
    record = next(record for hand in hands for record in hand.records)
    advice = (Advice(outcome="timeout", prompt_tokens=9), Advice(outcome="made up by a policy"))
    before = after()
    later = after(
        *(event for hand in hands for event in (*hand.seen, hand.learned) if type(event) is not FrameSeen),
        ActionSent(replace(record, rung="rule", violations=("clamped",), advice=advice, elapsed_s=3)),
        IncidentSeen("reconnect", "any text"),
        StageTimed("equity", 0.5),
        SeatChosen("bank", "deep"),
        StateChanged("playing"),
        PoolLoad(workers=2, queue_depth=1, waits_s=(0.1, 0.2), jobs=3),
    )
    assert later.keys() - {("stack_chips", "a")} == before.keys()
    assert not any(value for key, value in before.items() if key[0].endswith(("_total", "_count")))
    expected = {
        ("hands_total", "a"): 40,
        ("hands_total", "b"): 0,
        ("decision_seconds_count", "a"): sum(len(hand.records) for hand in hands) + 1,
        ("policy_violations_total", "a", "clamped"): 1,
        ("fallbacks_total", "a", "rule"): 1,
        ("incidents_total", "a", "reconnect"): 1,
        ("stage_seconds_sum", "a", "equity"): 0.5,
        ("adviser_calls_total", "a", "timeout"): 1,
        ("adviser_tokens_total", "a", "prompt"): 9,
        ("bot_state", "a", "playing"): 1,
        ("bot_state", "a", "connecting"): 0,
        ("equity_workers",): 2,
        ("equity_wait_seconds_count",): 2,
        ("equity_jobs_total", "done"): 3,
    }
    assert {key: later[key] for key in expected} == expected
    profit = sum(hand.learned.hand.profit for hand in hands)
    assert later["chips_won_total", "a"] - later["chips_lost_total", "a"] == profit


def test_a_watched_hand_is_not_counted_and_an_unpriced_one_is_marked():
    learned = played_hands()[0].learned
    hands = (replace(learned.hand, hero_seat=None), replace(learned.hand, profit=None))
    seen = after(*(replace(learned, hand=hand) for hand in hands))
    assert (seen["hands_total", "a"], seen["unpriced_hands_total", "a"]) == (1, 1)


def test_the_stack_and_the_all_in_adjusted_profit_follow_the_hands():
    learned = played_hands()[0].learned
    hand = replace(learned.hand, profit=-500)
    stack = next(player.final_stack for player in hand.players if player.seat == hand.hero_seat)
    seen = after(HandFinished(hand), replace(learned, hand=hand, adjusted_profit=310.5))
    names = ("chips_lost_total", "adjusted_chips_won_total", "adjusted_chips_lost_total", "stack_chips")
    assert [seen[name, "a"] for name in names] == [500, 310.5, 0, stack]
    assert after(HandFinished(hand), StateChanged("lobby"))["stack_chips", "a"] == 0
    assert after(StateChanged("lobby"), HandOpened("h", 2000))["stack_chips", "a"] == 2000


def test_a_release_marker_moves_only_with_the_version(monkeypatch):
    metrics = Metrics(["a"])
    for now, version in ((1, "old"), (2, "new"), (3, "new")):
        monkeypatch.setattr("time.time", lambda now=now: now)
        metrics.set_policy("a", version)
    marks = {key[2]: at for key, at in series(metrics).items() if key[0] == "policy_start_timestamp_seconds"}
    assert marks == {"new": 2}


def test_an_unknown_standing_is_never_zero():
    assert ("rank", "a") not in after(Standing(balance=5))
    assert ("score_chips", "a") not in after(Standing(balance=5))
    seen = after(Standing(balance=5, table_chips=2, rank=9), Standing())
    assert (seen["score_chips", "a"], seen["rank", "a"]) == (7, 9)


def test_a_shadow_is_counted_by_how_it_compares():
    real = replace(next(r for hand in played_hands() for r in hand.records), action="raise", amount=60)
    metrics = Metrics(["a"])
    for intent in (DecisionIntent("raise", 60), DecisionIntent("raise", 80), DecisionIntent("fold"), None):
        metrics.shadow_compared("a", compare(real, intent))
    assert [value for key, value in series(metrics).items() if key[0] == "shadow_decisions_total"] == [1] * 4


def test_old_policy_versions_leave_no_series():
    metrics = Metrics(["a"])
    for number in range(50):
        metrics.set_policy("a", f"mine@{number}")
    assert [key for key in series(metrics) if key[0] == "policy_info"] == [("policy_info", "a", "mine@49")]


def test_the_win_rate_that_closes_each_gap_is_0_when_ahead_and_gone_in_a_new_season():
    def catch_up(*standings):
        return {key[-1]: value for key, value in after(*standings).items() if key[0] == "catch_up_bb_per_100"}

    assert catch_up(RACE) == {"first": 300, "30th": 15}
    assert catch_up(replace(RACE, balance=448_000)) == {"first": 100, "30th": 0}
    assert catch_up(RACE, replace(RACE, time_left_s=10)) == {}
    assert after(RACE, Standing(season=4)).keys() == after().keys()
