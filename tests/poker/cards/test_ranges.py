import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixmax_poker.cards.deck import (
    CARD_NAMES,
    CLASS_NAMES,
    COMBO_CLASS,
    combo_index,
    combo_name,
    parse_cards,
)
from sixmax_poker.cards.ranges import MAX_RANGE_TEXT, parse_range
from sixmax_poker.cards.starting_hands import EQUITY_VS_ONE, EQUITY_VS_THREE
from sixmax_poker.equity.preflop_table import table_row
from sixmax_schemas.errors import SixmaxError


def starting_hands(text):
    return {CLASS_NAMES[cell] for cell in COMBO_CLASS[parse_range(text) > 0]}


@pytest.mark.parametrize(
    ("text", "hands", "combos"),
    [
        ("JJ+", "JJ QQ KK AA", 24),
        ("22-44", "22 33 44", 18),
        ("ATs+", "ATs AJs AQs AKs", 16),
        ("KJ+", "KJs KJo KQs KQo", 32),
        ("KQo", "KQo", 12),
        ("T9s-76s", "T9s 98s 87s 76s", 16),
        ("A2s-A4s", "A2s A3s A4s", 12),
        ("86o-T8o", "86o 97o T8o", 36),
        ("AhKh", "AKs", 1),
        ("AA,AA,AhAd", "AA", 6),
        ("QQ+,KK:0", "QQ AA", 12),
        ("0.1%", "AA", 6),
        ("random", " ".join(CLASS_NAMES), 1326),
        ("100%", " ".join(CLASS_NAMES), 1326),
    ],
)
def test_a_range_holds_its_hands(text, hands, combos):
    assert starting_hands(text) == set(hands.split())
    assert parse_range(text).sum() == combos


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" tt+ ,  ajs+; kqO,\n", "TT+,AJs+,KQo"),
        ("TT+ AJs+\r\nKQo", "TT+,AJs+,KQo"),
        ("\ufeffTT+,\N{NO-BREAK SPACE}AJs+\u200b", "TT+,AJs+"),
        ("10h 9h", "Th9h"),
        ("1010+,A10s", "TT+,ATs"),
        ("A♥K♦", "AhKd"),
        ("a♥\ufe0f, k♢", "AhKd"),
        ("KA", "AKs,AKo"),
        ("T9s \N{EN DASH} 76s", "T9s-76s"),
        ("T9s\N{EM DASH}76s", "T9s-76s"),
        ("AKs : 50%", "AKs:0.5"),
        ("AKs:.5", "AKs:0.5"),
        ("15 %", "15%"),
        ("RANDOM", "random"),
        ("Ah-Kd", "AhKd"),
        ("AA,[50]KK,QQ[/50]", "AA,KK:0.5,QQ:0.5"),
        ("[12.5]AKs[/12.5], [75.0]22-44,AhQh[/75.0],JJ", "AKs:0.125,22-44:0.75,AhQh:0.75,JJ"),
        ("{ 99+, AJs+ }", "99+,AJs+"),
        ("{99+,AJs+}", "99+,AJs+"),
        ("AA@25", "AA:0.25"),
        ("AA@25,KK@0.5,22", "AA:0.25,KK:0.005,22"),
        ("A5s:1e-05", "A5s:0.00001"),
        ("AK, 0.25(QQ+, KQs)", "AK,QQ+:0.25,KQs:0.25"),
        ("25%(QQ+)", "QQ+:0.25"),
        ("{ 0.5(AA:0.5, KK), QQ }", "AA:0.25,KK:0.5,QQ"),
        ("Ax", "AA,A2+"),
        ("Axs", "A2s+"),
        ("KXo:0.5", "K2o+:0.5,AKo:0.5"),
    ],
)
def test_a_range_as_players_type_it_is_the_plain_one(typed, plain):
    assert np.array_equal(parse_range(typed), parse_range(plain))


def test_two_digits_alone_are_a_hand_and_the_percentage_is_pointed_out(caplog):
    parse_range.cache_clear()
    assert starting_hands("25") == {"52s", "52o"}
    assert caplog.messages == ["The range 25 is read as five-deuce. For the top quarter of hands, write 25%."]
    for plain in "22", "25%", "52s", "AA,52":
        parse_range(plain)
    assert len(caplog.messages) == 1


def test_weights_apply_to_their_token_and_later_tokens_win():
    weights = parse_range("AK:0.5, AhKh:0.25, QQ")
    by_hand = {combo_name(combo): weights[combo] for combo in np.flatnonzero(weights)}
    assert (by_hand["AhKh"], by_hand["AsKs"], by_hand["AsKh"], by_hand["QsQc"]) == (0.25, 0.5, 0.5, 1)


@given(st.integers(1, 99))
def test_a_percentage_is_the_best_hands_to_the_nearest_whole_hand(percent):
    top, rest = parse_range(f"{percent}%"), parse_range(f"{percent}-100%")
    assert abs(top.sum() - 13.26 * percent) <= 6.01
    assert (top + rest == 1).all()
    assert EQUITY_VS_THREE[top > 0].min() >= EQUITY_VS_THREE[rest > 0].max()


@pytest.mark.parametrize("hand", ["AA", "72o", "T9s"])
def test_the_preflop_table_holds_what_its_script_works_out(hand):
    combo = parse_range(hand).argmax()
    _, *fresh = table_row(hand, trials=500_000)
    assert [EQUITY_VS_ONE[combo], EQUITY_VS_THREE[combo]] == pytest.approx(fresh, abs=0.003)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("22+,AYs,KK", "cannot read 'AYs'"),
        ("AA,[50]KK", r"\[/50\] is missing"),
        ("[50]KK[/25]", "cannot read"),
        ("{ AA )", "cannot read"),
        ("AA}", "cannot read"),
        ("25(QQ+)", "weight in '25"),
        ("AA@101", "weight in 'AA@101'"),
        ("AA@0,75", "decimal point"),
        ("AA:1e999", "weight in"),
        ("AKx", "cannot read 'AKx'"),
        ("Ah", "cannot read 'Ah'"),
        ("AhKdQc", "cannot read 'AhKdQc'"),
        ("AAs", "neither suited nor offsuit"),
        ("AhAh", "Ah appears twice"),
        ("AKs-76o", "ends of 'AKs-76o' do not match"),
        ("A2s-KQs", "do not match"),
        ("AK:2", "weight in 'AK:2'"),
        ("AK:-1", "cannot read 'AK:-1'"),
        ("AK:0,5", "decimal point"),
        ("AK:0,75", "decimal point"),
        ("12,5%", "decimal point"),
        ("101%", "more than 100%"),
        ("", "holds no hand"),
        ("AA:0", "holds no hand"),
        pytest.param("A" * (MAX_RANGE_TEXT + 1), "at most 50,000 characters", id="too long"),
    ],
)
def test_a_bad_range_is_refused_with_its_cause(text, cause):
    with pytest.raises(SixmaxError, match=cause):
        parse_range(text)


@given(st.dictionaries(st.integers(0, 1325), st.integers(1, 1000), min_size=1))
def test_weights_written_out_by_hand_read_back(thousandths):
    weights = parse_range(",".join(f"{combo_name(combo)}:{n / 1000}" for combo, n in thousandths.items()))
    assert {combo: round(1000 * weights[combo]) for combo in np.flatnonzero(weights)} == thousandths


@given(st.text("AKT9210sohdxe+-:@%.,[]/(){} ♥") | st.text())
def test_any_text_is_a_range_or_a_clear_error(text):
    try:
        weights = parse_range(text)
    except SixmaxError as error:
        assert len(str(error)) < 600
    else:
        assert 0 <= weights.min() <= weights.max() <= 1
        assert weights.any()


@pytest.mark.parametrize(
    "typed", ["Th7d2c", "th 7D 2c", "10♥, 7♦, 2♣", ["10h", "7d", "2C"], "[Th 7d 2c]", "Th-7d-2c"]
)
def test_cards_are_read_as_typed(typed):
    assert [CARD_NAMES[card] for card in parse_cards(typed)] == ["Th", "7d", "2c"]


def test_combos_are_numbered_as_the_messages_say():
    assert [combo_index(*parse_cards(hand)) for hand in ("2c2d", "2h2c", "AsAh")] == [0, 1, 1325]
    assert all(combo_index(*parse_cards(combo_name(combo))) == combo for combo in range(1326))
