import pytest
from msgspec.structs import replace

from sixmax.lab.report.pots import shown_hand
from sixmax_poker.model.warm_up import warm_up_hand


@pytest.mark.parametrize(
    ("shown", "board", "name"),
    [
        (("Ah", "Kd"), "Ac Ks 2d 7h 9c", "Two Pair"),
        (("Ah", "Kh"), "Qh Jh Th", "Royal Flush"),
        (("Ah", "Kd"), "", ""),
        (("Ah", "??"), "Ac Ks 2d", ""),
        (None, "Ac Ks 2d 7h 9c", ""),
    ],
)
def test_a_shown_hand_is_named_where_it_is_known(shown, board, name):
    assert shown_hand(replace(warm_up_hand().players[0], shown=shown), tuple(board.split())) == name
