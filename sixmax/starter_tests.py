"""Tests of my_bot.py. Run them with `pytest`."""

from pathlib import Path

import sixmax

POLICY = f"{Path(__file__).with_name('my_bot.py')}:MyPolicy"


def decide(hole: str, position: str, moves: str = "", board: str = "") -> sixmax.DecisionRecord:
    engine = sixmax.Engine(POLICY)
    record = engine.decide(sixmax.spot(hole, position, moves, board))
    # As in play, `default` covers for a policy that raises, and the guard for one that is out of bounds.
    assert record.rung == "policy", engine.last_traceback or record.error
    assert not record.violations
    return record


def test_the_chart_widens_by_position() -> None:
    assert decide("Ks4s", "UTG").action == "fold"
    record = decide("Ks4s", "BTN")
    assert (record.action, record.amount) == ("raise", 50)


def test_it_does_not_limp_behind() -> None:
    for hole in ("3h3d", "7s6s", "Jh8d"):
        assert decide(hole, "SB", "UTG call, CO call").action != "call"


def test_flop_bets_are_larger_on_a_wet_board() -> None:
    def bets(board: str) -> list[int]:
        record = decide("AsAd", "BTN", "BTN raise 50, BB call", board)
        return [option.amount for option in record.intent.options if option.amount]

    assert bets("Kc7d2h") == [41]
    assert bets("Jh9h8c") == [82]
