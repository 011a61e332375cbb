import pytest

from sixmax import SixmaxError, spot


@pytest.mark.parametrize(
    ("arguments", "facts"),
    [
        (("UTG",), ("preflop", 30, 20, 5, 2000)),
        (("btn",), ("preflop", 30, 20, 2, 2000)),
        (("BB", "HJ raise 60, BTN call"), ("preflop", 150, 40, 2, 1980)),
        (("CO", "CO raise 50, BTN raise 150"), ("preflop", 230, 100, 1, 1950)),
        (("BTN", "BTN raise 50, BB call / BB bet 60", "Kc7d2s"), ("flop", 170, 60, 1, 1950)),
        (("BB", "UTG limps, CO raises to 4bb, BTN 3-bets 3x, SB folds"), ("preflop", 370, 220, 3, 1980)),
        (
            ("BB", "btn opens 2.5x, BB calls / BB bets 50%, BTN raises 100%", "Kc7d2s"),
            ("flop", 440, 220, 1, 1895),
        ),
        (("BB", "CO raise 1,000,BTN call"), ("preflop", 2030, 980, 2, 1980)),
        (("BB", "CO raise $60, BB call / CO c-bets pot", "Kc7d2s"), ("flop", 260, 130, 1, 1940)),
        (("CO", "CO raise 60, BB call / BB leads 50% pot", "Kc7d2s"), ("flop", 195, 65, 1, 1940)),
        (("BB", "CO shoves, BTN: is all-in"), ("preflop", 4030, 1980, 2, 1980)),
        (("BB", "BTN raise 50, BB call / / / BTN all_in", "Kc7d2s3h3d"), ("river", 2060, 1950, 1, 1950)),
    ],
)
def test_the_turn_is_the_one_described(arguments, facts):
    turn = spot("AhKd", *arguments)
    assert (turn.street, turn.pot, turn.to_call, turn.opponents, turn.stack) == facts
    assert (turn.hole, turn.position, turn.whole) == (("Ah", "Kd"), arguments[0].upper(), True)
    assert "".join(turn.board) == "".join(arguments[2:])


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (("MP",), "not a position"),
        (("BB",), "over before a turn of BB's"),
        (("BTN", "", "Kc7d2s"), "BTN has folded before a turn of BTN's on the flop"),
        (("BTN", "BTN raise 60, BB call / BB bet 60"), "'BB bet 60' is on a later street.*board is empty"),
        (("BTN", "BTN raise 60, BB call / BB bet 60", "Kc7d2s9h"), "BTN has folded"),
        (("BTN", "MP calls"), r"a position \(SB, BB, UTG, HJ, CO, BTN\)"),
        (("BTN", "CO raise 25"), "'CO raise 25' cannot be played"),
        (("BTN", "CO check"), "'CO check' cannot be played"),
        (("BTN", "CO opens"), "cannot read the move"),
        (("BTN", "CO raise 50, UTG call"), "UTG has folded before 'UTG call'"),
        (("BTN", "", "Ah7d2s"), "twice"),
    ],
)
def test_an_impossible_spot_says_why(arguments, why):
    with pytest.raises(SixmaxError, match=why):
        spot("AhKd", *arguments)
