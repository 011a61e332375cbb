from itertools import pairwise
from random import Random

from msgspec.structs import replace

from sixmax.lab.report.replayer import table_views
from sixmax_actors.storage.store_reader import StoredHand
from tests.lab.played import simulate


def views_of(hand, records=()):
    return list(table_views(StoredHand("ace", 0, hand, tuple(records))))


def test_each_step_keeps_every_chip_and_agrees_with_what_the_bot_saw_on_its_turn():
    rng = Random(2)
    for played in simulate(60, stacks=lambda: rng.randrange(21, 600)):
        hand = played.seen
        *views, end = views_of(hand, played.records)
        chips = sum(player.start_stack for player in hand.players)
        assert {view.pot + sum(seat.stack for seat in view.seats) for view in views} == {chips}
        assert [seat.stack for seat in end.seats] == [player.final_stack for player in hand.players]
        turns = [(view, after.step.decision) for view, after in pairwise(views) if after.step]
        turns = [(view, record.snapshot) for view, record in turns if record]
        assert len(turns) == len(played.records)
        for view, turn in turns:
            assert (view.pot, view.board) == (turn.pot, turn.board)
            assert [(s.stack, s.bet, s.folded) for s in view.seats] == [
                (p.stack, p.bet, p.folded) for p in turn.players
            ]
            assert [seat.cards for seat in view.seats if seat.cards] == [hand.hole]
        assert all(
            seat.cards == seat.player.shown
            for seat in end.seats
            if seat.player.shown and seat.player.seat != hand.hero_seat
        )


def test_a_hand_with_missed_moves_shows_no_stack_until_its_end():
    hand = simulate(1)[0].seen
    *views, end = views_of(replace(hand, whole=False, moves=hand.moves[2:]))
    assert {seat.stack for view in views for seat in view.seats} == {None}
    assert None not in {seat.stack for seat in end.seats}
