import numpy as np
import pytest
from msgspec.structs import replace

from sixmax.lab.tuning.priors import ChoiceInLine, solve_styles
from sixmax.lab.tuning.styles import FREQUENCIES, STYLES, TERMS
from sixmax_poker.cards.buckets import MADE_BUCKETS, PREFLOP_BUCKETS, buckets_by_street
from sixmax_poker.cards.deck import combo_index, parse_cards
from sixmax_poker.model.population import Prior, shipped_model


def test_the_preset_prior_gives_its_published_frequencies():
    preset = STYLES.index("preset")
    beta = ChoiceInLine.vector(shipped_model().styles["preset"].coefficients)
    for frequency in FREQUENCIES:
        choices = [ChoiceInLine(line, frequency.term) for line in frequency.lines]
        found = np.mean([choice.frequency(beta, choice.shares(beta)) for choice in choices])
        assert found == pytest.approx(frequency.by_style[preset], abs=0.03), frequency.term


def test_the_shipped_styles_are_what_the_tuning_command_makes():
    shipped = shipped_model()
    assert shipped.terms == TERMS
    solved = replace(shipped, styles=solve_styles())
    assert Prior.of(solved).means == pytest.approx(Prior.of(shipped).means, abs=0.02)


def test_buckets_order_made_hands_and_set_draws_apart():
    flop, _, river = buckets_by_street(parse_cards("Ks9h4hJc2d"))[1:]

    def bucket(street, hand):
        return street[combo_index(*parse_cards(hand))]

    made = [bucket(flop, hand) for hand in ("3c2c", "Ac5d", "9c8c", "KcQd", "AcAd", "Kc9c", "KcKd")]
    assert made == sorted(set(made)) and made[-1] == MADE_BUCKETS - 1
    assert bucket(flop, "7h6h") > bucket(flop, "QcTd") >= MADE_BUCKETS
    assert bucket(river, "QcTd") == MADE_BUCKETS - 1
    assert bucket(river, "7h6h") < 3
    assert bucket(PREFLOP_BUCKETS, "AcAd") == 0
