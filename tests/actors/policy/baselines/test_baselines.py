import hashlib
from itertools import combinations

import pytest
from msgspec.structs import replace

from sixmax_actors.connection.guard import guard
from sixmax_actors.policy.baselines.arithmetic import hand_score
from sixmax_actors.policy.baselines.street_sizing import StreetSizingPolicy, flop_texture
from sixmax_actors.policy.driver import decide
from sixmax_actors.policy.loader import build_policy, resolve_policy
from sixmax_poker.cards.deck import CARD_NAMES
from sixmax_schemas.equity import EquityJob
from sixmax_schemas.poker import Move
from tests.actors.policy.spots import answers, intent_of, random_spots, spot

BASELINES = ("math", "margin", "street-sizing", "min-raise", "pot-size", "value")
LIMP = Move(0, "preflop", "call", 20, 20, 20, 30)


def play(name, snapshot, equity=None):
    policy = build_policy(resolve_policy(name)) if isinstance(name, str) else name
    intent = intent_of(policy, snapshot, equity)
    return intent.amount or intent.action


@pytest.mark.parametrize("name", BASELINES)
def test_none_needs_the_guard_or_folds_a_free_check(name):
    policy = build_policy(resolve_policy(name))
    for snapshot in random_spots():
        intent = intent_of(policy, snapshot)
        assert guard(snapshot, intent.action, intent.amount).violations == ()
        assert not (intent.action == "fold" and "check" in snapshot.legal)
        assert intent.reason and intent.reason_code


@pytest.mark.parametrize(
    ("hole", "score"),
    [("AhAd", 1.0), ("2h2d", 0.5), ("7h2d", 0.4615), ("AhKd", 1.0), ("Th9h", 1.0), ("5h3h", 0.4262)],
)
def test_the_published_score(hole, score):
    assert hand_score((hole[:2], hole[2:])) == pytest.approx(score, abs=1e-4)


def test_math_plays_over_nine_hands_in_ten():
    scores = [hand_score(hole) for hole in combinations(CARD_NAMES, 2)]
    assert sum(score > 0.45 for score in scores) / len(scores) > 0.9


@pytest.mark.parametrize(
    ("snapshot", "expected"),
    [
        (spot("AhKd", pot=30, to_call=20), 40),
        (spot("5h3h", pot=30, to_call=20), "call"),
        (spot("5h3h", pot=30, to_call=20, position="UTG"), "fold"),
        (spot("3h2d", pot=40, position="BB"), "check"),
        (spot("3h2d", "AsKsQs", pot=180, to_call=60), "call"),
        (spot("JsTs", "AsKsQs", pot=300, to_call=200), "fold"),
    ],
)
def test_math(snapshot, expected):
    assert play("math", snapshot) == expected


@pytest.mark.parametrize(("equity", "expected"), [(0.279, "fold"), (0.281, "call"), (1.0, "call")])
def test_margin_needs_three_points_over_the_pot_odds(equity, expected):
    assert play("margin", spot(board="2c7d9s", pot=180, to_call=60), equity) == expected


def test_a_short_stack_is_not_priced_on_chips_that_it_cannot_win():
    snapshot = spot(board="2c7d9s", pot=1100, to_call=100, stack=100, their_bet=1000)
    assert [play("margin", snapshot, equity) for equity in (0.35, 0.37)] == ["fold", "call"]


@pytest.mark.parametrize(
    ("flop", "texture"),
    [
        ("Kc 7d 2h", "dry"),
        ("Qc 8d 3h", "dry"),
        ("Jh Th 8c", "wet"),
        ("Kh 7h 2c", "wet"),
        ("9c 7d 5h", "wet"),
        ("Ac 4d 2h", "wet"),
        ("Ac 7d 2h", "medium"),
        ("Tc 7d 4h", "medium"),
        ("8c 8d 3d", "paired"),
        ("Kc Qc Tc", "monotone"),
        ("Ac Qd Td", "broadway"),
    ],
)
def test_flop_textures(flop, texture):
    assert flop_texture(flop.split()) == texture


@pytest.mark.parametrize(
    ("snapshot", "equity", "expected"),
    [
        (spot(pot=30, to_call=20, position="UTG"), None, 60),
        (spot(pot=30, to_call=20), None, 50),
        (spot(pot=70, to_call=20, moves=(LIMP, LIMP)), None, 90),
        (spot("Kh8d", pot=30, to_call=20, position="UTG"), None, "fold"),
        (spot("Kh8d", pot=30, to_call=20), None, 50),
        (spot(board="Kc7d2h"), 0.7, 40),
        (spot(board="Tc7d4h"), 0.7, 55),
        (spot(board="JhTh8c"), 0.7, 70),
        (spot(board="Kc7d2h", pot=150, to_call=50), 0.9, 130),
        (spot(board="Kc7d2h3s"), 0.7, 60),
        (spot(board="Kc7d2h3s", their_stack=700), 0.8, 200),
        (spot(board="Kc7d2h3s9s"), 0.9, 80),
        (spot(board="Kc7d2h3s9s"), 0.62, 30),
        (spot(board="Kc7d2h3s9s"), 0.5, "check"),
    ],
)
def test_street_sizes(snapshot, equity, expected):
    assert play("street-sizing", snapshot, equity) == expected


def test_street_sizing_sometimes_bluffs_the_river_at_the_value_size():
    policy = StreetSizingPolicy()
    plays = [play(policy, spot(board="Kc7d2h3s9s", seed=seed), 0.05) for seed in range(400)]
    assert set(plays) == {80, "check"}
    assert plays.count(80) == pytest.approx(100, abs=30)


def test_the_fixed_sizes_change_nothing_but_the_size():
    policies = [build_policy(resolve_policy(name)) for name in ("street-sizing", "min-raise", "pot-size")]
    raises = 0
    for snapshot in random_spots():
        sized, least, pot = (intent_of(policy, snapshot, snapshot.seed % 100 / 100) for policy in policies)
        assert sized.action == least.action == pot.action
        if sized.action == "raise":
            raises += 1
            assert least.amount == snapshot.min_raise
    assert raises > 50
    assert play("pot-size", spot(pot=30, to_call=20)) == 70


def test_one_street_can_take_the_fixed_size():
    policy = StreetSizingPolicy(fixed_size=1.0, fixed_streets="flop")
    assert [play(policy, spot(board=board), 0.7) for board in ("Kc7d2h", "Kc7d2h3s")] == [100, 60]


def test_value_never_bluffs_and_bets_large():
    policy = build_policy(resolve_policy("value"))
    for snapshot in random_spots():
        if snapshot.board and snapshot.opponents == 1:
            assert intent_of(policy, snapshot, 0.49).action not in ("raise", "all_in")
    assert play(policy, spot(board="Kc7d2h"), 0.95) >= 100


@pytest.mark.parametrize("name", ["street-sizing", "value"])
def test_aces_are_never_folded_before_the_flop(name):
    policy = build_policy(resolve_policy(name))
    for snapshot in random_spots():
        if not snapshot.board:
            assert intent_of(policy, replace(snapshot, hole=("Ah", "Ad"))).action != "fold"


def digest(name):
    policy = build_policy(resolve_policy(name))
    plays = [play(policy, snapshot, snapshot.seed % 101 / 100) for snapshot in random_spots()]
    return hashlib.sha256(repr(plays).encode()).hexdigest()[:12]


# Results are compared across releases, so a baseline that plays differently needs a new version.
DIGESTS = {
    "math@1": "97b198778195",
    "margin@1": "d16750aa712b",
    "street-sizing@2": "c50836902032",
    "min-raise@2": "7638a1480ed8",
    "pot-size@2": "f6bfcf26a894",
    "value@2": "41cd5a6ee495",
}


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_plays_as_it_always_has(name):
    assert digest(name) == DIGESTS[resolve_policy(name).version.partition(".")[0]]


@pytest.mark.parametrize("name", ["street-sizing", "value"])
def test_only_margin_leans_on_the_opponent_model(name):
    def answer(request):
        assert isinstance(request, EquityJob)
        return answers(0.5)(request)

    policy = build_policy(resolve_policy(name))
    assert not any(decide(policy, name, snapshot, answer).error for snapshot in random_spots())
