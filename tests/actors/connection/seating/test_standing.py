from types import SimpleNamespace

import pytest

from sixmax_actors.connection.effects import Agenda, Call, Reply
from sixmax_actors.connection.limits import Calls
from sixmax_actors.connection.seating.standing import Standings
from sixmax_schemas.connection import Leaderboard, LeaderboardRow, Season, SeasonEntry
from sixmax_schemas.hands import FinishedHand

HAND = FinishedHand(hand_id="h", small_blind=10, big_blind=20, players=(), moves=(), board=(), pot=0)


def racing(own_listed, rivals=40, time_scale=1.0):
    """The rivals have 1,000, 2,000 and so on."""
    agenda = Agenda(time_scale, 0.0)
    standings = Standings(agenda, Calls(agenda), SimpleNamespace(name="me", seat=1, hands_seen=0), True)
    rows = [LeaderboardRow(f"<b>{n}", listed_score=1000 * n) for n in range(1, rivals + 1)]
    bodies = {
        "entry": SeasonEntry(chip_balance=100, chips_at_table=100, rank=1),
        "season": Season(1, time_remaining_seconds=36_000),
        "leaderboard": Leaderboard((*rows, LeaderboardRow("me", listed_score=own_listed))),
    }
    standings.link_up()
    for call in [effect for effect in agenda.effects if isinstance(effect, Call)]:
        call.then(Reply(200, bodies[call.endpoint]))
    return standings, agenda


@pytest.mark.parametrize(
    ("own_listed", "rivals", "score", "gaps"),
    [
        (500, 40, 600, (-39_400, -10_400)),
        (90_000, 40, 600, (-39_400, -10_400)),
        (90_000, 40, 80_000, (0, 68_000)),
        (500, 40, 11_500, (-28_500, 0)),
        (500, 10, 600, (-9_400, None)),
    ],
)
def test_the_gaps_use_the_bots_score_now_and_not_its_row_on_the_leaderboard(own_listed, rivals, score, gaps):
    standings, agenda = racing(own_listed, rivals)
    standings.hand_played(HAND, score - 100)
    now = agenda.effects[-1]
    assert (now.gap_to(now.first_score), now.gap_to(now.thirtieth_score)) == gaps


@pytest.mark.parametrize("time_scale", [1.0, 0.01])
def test_the_hands_left_are_at_the_bots_own_pace_once_it_has_one(time_scale):
    standings, agenda = racing(500, time_scale=time_scale)
    assert agenda.effects[-1].hands_left == 770
    for _ in range(120):
        agenda.now += 30 * time_scale
        standings.hand_played(HAND, 100)
    assert agenda.effects[-1].hands_left == pytest.approx(9 * 120, abs=1)
