"""Whatever is offered and whatever is answered, the guard and the ladder send something on offer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixmax_actors.connection.guard import guard
from sixmax_actors.connection.ladder import settle
from sixmax_actors.connection.table.hand import CARDS
from sixmax_schemas.decision import DecisionIntent, DecisionRecord
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.poker import ACTIONS, STREET_BY_BOARD_SIZE
from sixmax_schemas.requests import Decided
from tests.actors.connection.script import FOLD_CALL_RAISE, Script, feed

AMOUNTS = st.one_of(
    st.integers(-10, 6000), st.integers(), st.just(10**400), st.floats(), st.none(), st.booleans(), st.text()
)


def turn(offers=FOLD_CALL_RAISE, hole=("7h", "2d"), board=(), **prompt):
    script = Script()
    [snapshot], _ = feed(
        [*script.opening(hole=hole), script.prompt("T", offers, community_cards=board, **prompt)]
    )
    return snapshot


@st.composite
def prompts(draw):
    """A snapshot and its offers by name. Any set may be on offer, not only those that the rules allow."""
    stack = draw(st.integers(1, 5000))
    figures = {
        "call": {"amount": draw(st.integers(1, stack))},
        "raise": {"min": draw(st.integers(1, stack)), "max": stack},
        "all_in": {"amount": stack},
    }
    names = draw(st.lists(st.sampled_from(ACTIONS), min_size=1, unique=True))
    offers = {name: {"action": name, **figures.get(name, {})} for name in names}
    cards = draw(st.lists(st.sampled_from(sorted(CARDS)), min_size=7, max_size=7, unique=True))
    board = cards[2 : 2 + draw(st.sampled_from(list(STREET_BY_BOARD_SIZE)))]
    return turn(list(offers.values()), cards[:2], board), offers


def assert_on_offer(action, amount, offers):
    assert action in offers
    if action == "raise":
        assert type(amount) is int and offers[action]["min"] <= amount <= offers[action]["max"]
    else:
        assert amount is None


def decided(intent, hand_id="h1", turn_token="T"):
    return Decided(hand_id=hand_id, turn_token=turn_token, policy_version="t@1", intent=intent)


@given(prompts(), st.sampled_from(ACTIONS), AMOUNTS)
def test_the_guard_sends_only_what_is_offered_and_counts_exactly_what_it_changes(prompt, action, amount):
    snapshot, offers = prompt
    sent = guard(snapshot, action, amount)
    assert_on_offer(sent.action, sent.amount, offers)
    unchanged = sent.action == action and (
        action != "raise" or (sent.amount == amount and amount is not True)
    )
    assert len(sent.violations) == (0 if unchanged else 1)
    assert guard(snapshot, sent.action, sent.amount) == (sent.action, sent.amount, ())


@given(prompts(), st.sampled_from(["fold", "check", "call"]))
def test_a_stand_in_never_risks_more_than_was_meant_if_it_can_fold(prompt, action):
    snapshot, offers = prompt
    sent = guard(snapshot, action).action
    if "fold" in offers:
        cost = {"fold": 0, "check": 0, "call": snapshot.to_call, "all_in": snapshot.stack}
        assert cost[sent] <= cost[action]


@given(prompts(), st.sampled_from([*ACTIONS, "bet", "", "RAISE"]), AMOUNTS)
def test_any_answer_ends_as_an_action_on_offer_and_a_record_that_can_be_stored(prompt, action, amount):
    snapshot, offers = prompt
    record = settle(snapshot, decided(DecisionIntent(action, amount)))
    assert_on_offer(record.action, record.amount, offers)
    assert (record.rung, "nonsense" in record.violations) == (
        ("policy", False) if action in ACTIONS else ("rule", True)
    )
    assert unpack(pack(record), DecisionRecord) == record


@given(prompts())
def test_with_no_answer_the_rule_needs_no_correction_and_takes_a_free_card(prompt):
    snapshot, offers = prompt
    record = settle(snapshot, None)
    assert_on_offer(record.action, record.amount, offers)
    assert record.rung == "rule"
    if "check" in offers:
        assert record.action == "check"
    if "fold" in offers:
        assert record.violations == () and record.action != "raise"


@pytest.mark.parametrize("other", [{"hand_id": "h0"}, {"turn_token": "S"}])
def test_an_answer_to_another_turn_is_dropped(other):
    record = settle(turn(), decided(DecisionIntent("all_in"), **other))
    assert (record.action, record.rung, record.violations) == ("fold", "rule", ("stale",))


@pytest.mark.parametrize(
    ("amount", "sent", "violations"),
    [
        (np.int64(60), 60, ()),
        (60.0, 60, ()),
        (60.4, 60, ("bad_amount",)),
        ("60", 40, ("bad_amount",)),
        (39, 40, ("clamped",)),
        (2001, 2000, ("clamped",)),
    ],
)
def test_a_raise_is_rounded_and_clamped(amount, sent, violations):
    assert guard(turn(), "raise", amount) == ("raise", sent, violations)


@pytest.mark.parametrize(
    ("hole", "board", "action"),
    [
        (("As", "Ad"), (), "call"),
        (("7h", "2d"), (), "fold"),
        (("7h", "2d"), ("7c", "2s", "Kd"), "call"),
        (("7h", "2d"), ("9c", "Ts", "Kd"), "fold"),
    ],
)
def test_the_rule_calls_only_with_a_hand(hole, board, action):
    assert settle(turn(hole=hole, board=board), None).action == action


def test_a_short_stack_that_is_offered_no_call_calls_by_going_all_in():
    snapshot = turn([{"action": "fold"}, {"action": "all_in", "amount": 15}], ("As", "Ad"))
    assert (snapshot.to_call, guard(snapshot, "call").action, settle(snapshot, None).action) == (
        15,
        "all_in",
        "all_in",
    )


def test_cards_that_cannot_be_right_bring_a_check_or_a_fold():
    record = settle(turn(hole=("As", "Ad"), board=("As", "Ks", "Qs")), None)
    assert (record.action, record.rung) == ("fold", "check_fold")
