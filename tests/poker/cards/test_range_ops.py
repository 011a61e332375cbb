import msgspec
import numpy as np
import pytest

import sixmax
from sixmax import Range, SixmaxError
from sixmax_actors.policy.local import LocalAnswers
from sixmax_poker.cards.ranges import range_weights
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.reads import Reads
from tests.actors.policy.spots import spot

OPENS = Range("77+,AJo+,KQs:0.3")


@pytest.mark.parametrize("hand", ["QsKs", "KsQs", ("Qs", "Ks"), ["Ks", "Qs"], "k♠ q♠", "KQs"])
def test_a_hand_is_found_however_it_is_written(hand):
    assert hand in OPENS
    assert OPENS.weight(hand) == 0.3


def test_what_is_out_and_how_much_is_in():
    assert not any(hand in OPENS for hand in ("KsQd", "66", "AhJh"))
    assert OPENS.combos == pytest.approx(8 * 6 + 3 * 12 + 0.3 * 4)
    assert Range("AhKh:0.5,2c2d").hands() == {"AhKh": 0.5, "2d2c": 1}
    assert Range("AhKh").weight("AKs") == 0.25


def test_ranges_combine():
    assert str(OPENS | "KQs:0.5,66") == "66+,KQs:0.5,AJo+"
    assert str(OPENS & Range("TT-22,KQ")) == "TT-77,KQs:0.3"
    assert str(OPENS - "QQ+,KQs,AJo:0.25,AhKd") == "JJ-77," + str(Range("AKo") - "AhKd") + ",AQo,AJo:0.75"
    assert str(0.5 * Range("AA") | Range("KK") * 0.25) == "AA:0.5,KK:0.25"
    assert str(OPENS - OPENS) == str(Range("")) == ""
    assert "AA" not in Range("")


def test_the_text_reads_back():
    rng = np.random.default_rng(0)
    for _ in range(10):
        whole_kinds = range_weights(Range(f"{rng.integers(40)}%-{rng.integers(50, 100)}%"))
        weights = np.where(rng.random(1326) < 0.02, rng.random(1326), whole_kinds * rng.choice([0.5, 1]))
        again = Range(str(Range("x", weights.astype("<f4").tobytes())))
        assert range_weights(again) == pytest.approx(weights, abs=0.00051)


def test_the_chart():
    rows = [line.split() for line in Range("AA,AKs:0.5,AKo,22").chart().splitlines()]
    assert [len(row) for row in rows] == [13] * 13
    assert (rows[0][:3], rows[1][:2], rows[12][12]) == (["AA", "50%", "."], ["AKo", "."], "22")


@pytest.mark.parametrize(
    ("mistake", "why"),
    [
        (lambda: Range("77+,AJx+"), "cannot read 'AJx"),
        (lambda: Range(["AA"]), "is text"),
        (lambda: OPENS.weight("Ah"), "two cards"),
        (lambda: OPENS * 2, "from 0 to 1"),
        (lambda: sixmax.equity("AhKd", "", Range("")), "holds no hand"),
    ],
)
def test_mistakes_are_named_at_once(mistake, why):
    with pytest.raises(SixmaxError, match=why):
        mistake()


def test_a_read_carries_one_over_the_wire_and_equity_takes_it():
    asking = sixmax.ask_reads(spot("AhKd", "7dTs2c"))
    sent = pack(LocalAnswers(None, None).answer(next(asking)))
    with pytest.raises(StopIteration) as end:
        asking.send(unpack(sent, Reads))
    reads = end.value.value
    assert isinstance(reads, sixmax.Reads)
    assert pack(reads) == sent
    [hands] = reads.ranges
    assert isinstance(hands, Range)
    assert "AhQh" not in hands
    assert "AsQs" in hands
    assert len(repr(hands)) < 150
    assert ": any two cards>" in repr(reads)
    assert (
        sixmax.equity("AhKd", "7dTs2c", hands & "TT").equity == sixmax.equity("AhKd", "7dTs2c", "TT").equity
    )
    assert msgspec.to_builtins(Range("AA")) == {"name": "AA", "weights": None}


def test_an_empty_range_is_false():
    assert OPENS
    assert not OPENS - OPENS
