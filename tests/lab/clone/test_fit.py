"""The fit, against players whose rules are known."""

from itertools import islice
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from sixmax.engine import Engine
from sixmax.lab.clone.field import clone_field
from sixmax.lab.clone.sample import sample_of, turns
from sixmax.simulator.fields import get_field
from sixmax.simulator.fields.bot import CALL, FOLD, RuleBot
from sixmax.simulator.fields.clone.curve import POSTFLOP, PREFLOP, Curve
from sixmax.simulator.fields.clone.holdings import holdings_on
from sixmax.simulator.fields.clone.situation import Situation
from sixmax.simulator.fields.simple import AlwaysCall, RandomPlay
from sixmax.simulator.fields.strength import PLACE, made_and_draw
from sixmax.simulator.lineup import lineups
from sixmax.simulator.rules import BIG_BLIND, Hand, shuffle
from sixmax.simulator.sitting import play_hand
from sixmax_poker.cards.deck import combo_index, parse_cards
from tests.lab.played import simulate


class Polar(RuleBot):
    """Plays the best 40% of hands. It bets the best and the worst, and never those between."""

    def before_flop(self, turn):
        return CALL if turn.starting_place < 0.4 else FOLD

    def after_flop(self, turn):
        made = turn.strength()[0]
        if turn.to_call:
            return CALL if made > 0.7 else FOLD
        return turn.raise_by(1.5 if made > 0.85 else 0.4) if made > 0.85 or made < 0.4 else CALL


def recorded(opponents, hands):
    engine = Engine("math")
    played = (
        play_hand(engine, each) for each in islice(lineups(get_field("league-100bb"), 1, opponents), hands)
    )
    return [(p.seen, {q.seat: q.shown for q in p.seen.players if q.shown}) for p in played]


def turns_of(bots, hands):
    """Each turn of the first bot: its hole cards, the board and its move."""
    rng = Random(0)
    for _ in range(hands):
        hand, seed = (
            Hand([2000] * len(bots) + [0] * (6 - len(bots)), rng.randrange(len(bots)), shuffle(rng)),
            rng.getrandbits(60),
        )
        while (seat := hand.actor) is not None:
            board, move = hand.board, hand.act(*bots[seat].act(hand, seed, []))
            if seat == 0:
                yield hand.deal.holes[0], board, move


@pytest.fixture(scope="module")
def cloned():
    bots = [Polar("polar", 2000, ""), Polar("twin", 2000, ""), AlwaysCall("caller", 900, "")]
    return clone_field(sample_of(recorded(bots, 1500)))


def clone_of(cloned, name):
    return next(kind for kind in cloned.field.opponents if kind.name == name).make(name, 2000, Random())


def test_a_clone_has_the_hard_edge_the_polarised_range_and_the_tell_of_its_original(cloned):
    caller = AlwaysCall("", 0, "")
    moves = list(turns_of([clone_of(cloned, "polar"), caller, caller], 2500))
    entries = [
        (PLACE[a][b], move.kind != "fold") for (a, b), board, move in moves if not board and move.to_call
    ]
    assert np.mean([played for place, played in entries if place < 0.28]) > 0.95
    assert np.mean([played for place, played in entries if place > 0.55]) < 0.05

    def sizes(low, high):
        after = (move for hole, board, move in moves if board and low < made_and_draw(hole, board)[0] <= high)
        return np.array([move.added / move.pot_before for move in after])

    air, middling, strong = sizes(0, 0.3), sizes(0.55, 0.75), sizes(0.92, 1)
    assert (air > 0).mean() > 0.7 > 0.15 > (middling > 0).mean()
    assert (strong > 0).mean() > 0.9
    assert (np.median(air[air > 0]), np.median(strong)) == pytest.approx((0.4, 1.5), abs=0.03)


def test_a_player_who_never_folded_does_not_in_spots_that_the_hands_never_reached(cloned):
    moves = [move for *_, move in turns_of([clone_of(cloned, "caller"), RandomPlay("", 0, "")], 600)]
    assert np.mean([move.kind == "call" for move in moves if move.to_call]) > 0.9


def test_the_field_has_the_real_table_and_stacks(cloned):
    field = cloned.field
    assert (field.seats, field.table_sizes, field.hero_stack_bb) == (3, (0, 0, 1), (100,))
    assert {kind.name: kind.stack_bb for kind in field.opponents} == {
        "polar": (100,),
        "twin": (100,),
        "caller": (45,),
    }
    for seed in range(20):
        assert sorted(bot.kind for bot in field.table(Random(seed))) == ["caller", "polar", "twin"]
    assert cloned.log_loss.clones < 0.7 * cloned.log_loss.pooled_frequencies


def test_rare_players_are_pooled_by_type_from_hands_in_which_no_card_was_shown():
    hands = []
    for number, (hand, _) in enumerate(
        recorded([Polar("polar", 2000, ""), AlwaysCall("caller", 2000, "")], 600)
    ):
        players = tuple(replace(p, name=f"{p.name} {number // 40}", shown=None) for p in hand.players)
        hands.append((replace(hand, players=players), {}))
    pooled = clone_field(sample_of(hands))
    kinds = {name: {player.split()[0] for player in players} for name, players in pooled.players.items()}
    assert all(len(originals) == 1 for originals in kinds.values())
    assert sum(map(len, list(pooled.players.values())[:2])) >= 25  # of 30
    polar = next(name for name, originals in kinds.items() if originals == {"polar"})
    moves = [
        move
        for _, board, move in turns_of([clone_of(pooled, polar), *[AlwaysCall("", 0, "")] * 2], 800)
        if not board
    ]
    assert np.mean([move.kind == "call" for move in moves if move.to_call]) == pytest.approx(0.4, abs=0.08)
    assert pooled.field.move_probability == pytest.approx(1 / 40)


def test_a_real_hand_gives_the_fit_the_situations_that_play_gives_a_clone():
    compared = 0
    rng = Random(0)
    for played in simulate(150, stacks=lambda: rng.choice((30, 400, 2000, 9000))):
        hand, live = Hand(played.lineup.stacks, played.lineup.button, played.lineup.deal), []
        for action, move in zip(played.hand.actions, played.hand.moves, strict=True):
            if move.seat != played.lineup.hero_seat:
                situation = Situation(hand, hand.order, move.seat, hand.board, BIG_BLIND)
                live.append(situation.features)
                assert situation.features.keys() <= set((POSTFLOP if hand.street else PREFLOP).situation)
                if move.kind == "raise" and not move.all_in:
                    assert situation.total_for(situation.size_of(move.total)) == move.total
            hand.act(action, move.total)
        assert [situation.features for situation, _ in turns(played.seen)] == live
        compared += len(live)
    assert compared > 1000


def test_the_curves_gradient_is_that_of_finite_differences():
    rng = np.random.default_rng(0)
    parameters, weights = rng.normal(0, 0.7, (3, len(POSTFLOP.parameters))), rng.normal(size=(3, 169))
    found = Curve(parameters, POSTFLOP.hand).gradient(weights)
    for column, step in enumerate(1e-6 * np.eye(parameters.shape[1])):
        above, below = (Curve(parameters + sign * step, POSTFLOP.hand).p_yes for sign in (1, -1))
        assert found[:, column] == pytest.approx((weights * (above - below)).sum(axis=1) / 2e-6, abs=1e-5)


@pytest.mark.parametrize(
    ("hole", "pair", "gutshot", "draw"),
    [("KsQs", 1, 0, 0), ("Ah3h", 0, 0, 1), ("JcTd", 0, 1, 0), ("4c3d", 0, 0, 0)],
)
def test_a_holding_has_its_strength_pair_and_draw(hole, pair, gutshot, draw):
    board, cards = parse_cards("Kh9h2c"), parse_cards(hole)
    strength, _, _, *flags = POSTFLOP.hand[:, holdings_on(board)[combo_index(*cards)]]
    assert [flag > 0 for flag in flags] == [pair, gutshot, draw]
    assert 1 / (1 + np.exp(-strength)) == pytest.approx(made_and_draw(cards, board)[0], abs=0.04)
