import random
from collections import Counter

import pytest
from pokerkit import Automation, NoLimitTexasHoldem

from sixmax.simulator.rules import Deal, Hand, IllegalAction, next_button, shuffle
from sixmax_poker.cards.deck import CARD_NAMES, parse_cards

AUTOMATIONS = (
    Automation.ANTE_POSTING,
    Automation.BET_COLLECTION,
    Automation.BLIND_OR_STRADDLE_POSTING,
    Automation.RUNOUT_COUNT_SELECTION,
    Automation.HOLE_CARDS_SHOWING_OR_MUCKING,
    Automation.HAND_KILLING,
    Automation.CHIPS_PUSHING,
    Automation.CHIPS_PULLING,
)


def deal_of(holes, board):
    return Deal(tuple(parse_cards(hole) for hole in holes.split()), parse_cards(board))


ANY_DEAL = deal_of("AcAd KcKd QcQd JcJd TcTd 9c9d", "2s3h7s8h4d")


def random_hand(rng):
    """Unequal stacks, from less than a blind upwards. A third of the decks are short, for more ties."""
    seats = rng.sample(range(6), rng.randint(2, 6))
    stacks = [rng.randint(1, rng.choice((25, 120, 600, 5000))) if seat in seats else 0 for seat in range(6)]
    deal = shuffle(rng)
    if rng.random() < 1 / 3:
        cards = rng.sample(range(32, 52), 17)
        deal = Deal(tuple(zip(cards[:6], cards[6:12], strict=True)), tuple(cards[12:]))
    return Hand(stacks, rng.choice(seats), deal)


def random_action(hand, rng):
    weights = {"fold": 2 if hand.to_call else 0.2, "check": 6, "call": 6, "raise": 2, "all_in": 1}
    action = rng.choices(hand.legal, [weights[action] for action in hand.legal])[0]
    low, high = hand.min_raise_to, hand.max_raise_to
    return action, rng.randint(low, min(high, 3 * low)) if action == "raise" else None


class Referee:
    """The same hand in pokerkit."""

    def __init__(self, hand):
        self.hand = hand
        stacks = [hand.start_stacks[seat] for seat in hand.order]
        self.state = NoLimitTexasHoldem.create_state(
            AUTOMATIONS, True, 0, (10, 20), 20, stacks, len(stacks), mode="Cash-game"
        )
        for seat in hand.order:
            self.state.deal_hole("".join(CARD_NAMES[card] for card in hand.deal.holes[seat]))
        self.advance()

    def advance(self):
        state = self.state
        while True:
            if state.can_burn_card("??"):
                state.burn_card("??")
                out = len(state.board_cards)
                state.deal_board(
                    "".join(CARD_NAMES[card] for card in self.hand.deal.board[out : max(3, out + 1)])
                )
            elif self.hand.actor is None and state.actor_index is not None:
                # pokerkit asks the last player with chips to check; the arena does not.
                assert state.checking_or_calling_amount == 0
                state.check_or_call()
            else:
                return

    def compare_turn(self):
        hand, state = self.hand, self.state
        assert hand.order[state.actor_index] == hand.actor
        assert state.checking_or_calling_amount == hand.to_call
        assert state.total_pot_amount == hand.pot
        if state.can_complete_bet_or_raise_to() != hand.can_raise:
            # pokerkit lets a short all-in reopen the betting when nobody has yet made a full bet or raise.
            assert not hand.can_raise and hand.raises
            assert state.completion_betting_or_raising_amount < 20
        if hand.can_raise:
            assert state.max_completion_betting_or_raising_to_amount == hand.max_raise_to
            assert state.min_completion_betting_or_raising_to_amount == hand.min_raise_to

    def follow(self, move):
        if move.kind == "fold":
            self.state.fold()
        elif move.kind == "raise":
            self.state.complete_bet_or_raise_to(move.total)
        else:
            self.state.check_or_call()
        self.advance()


@pytest.mark.filterwarnings("ignore:There is no reason for this player to fold")
@pytest.mark.parametrize("hands", [600, pytest.param(10_000, marks=pytest.mark.slow)])
def test_turns_and_payouts_match_pokerkit(hands):
    rng = random.Random(hands)
    seen = Counter()
    for _ in range(hands):
        hand = random_hand(rng)
        referee = Referee(hand)
        while hand.actor is not None:
            referee.compare_turn()
            referee.follow(hand.act(*random_action(hand, rng)))
        final, payouts, staked, showdown = hand.settle()
        assert not referee.state.status
        assert [final[seat] for seat in hand.order] == referee.state.stacks
        assert sum(final) == sum(hand.start_stacks)
        live = [seat for seat in hand.order if not hand.folded[seat]]
        paid = [chips for chips in payouts if chips]
        seen.update(
            heads_up=len(hand.order) == 2,
            side_pot=showdown and len({staked[seat] for seat in live}) > 1,
            split=len(paid) > len(set(paid)),
            odd_chip=any(chips + 1 in paid for chips in paid),
            uncalled=staked != hand.put_in,
            short_blind=any(hand.start_stacks[seat] < 10 for seat in hand.order[:2]),
        )
    assert all(count >= 5 for count in seen.values()), seen


def test_heads_up_the_button_posts_the_big_blind_and_is_first_after_the_flop():
    hand = Hand([500, 500, 0, 0, 0, 0], 1, ANY_DEAL)
    assert (hand.bets[:2], hand.actor, hand.to_call) == ([10, 20], 0, 10)
    hand.act("call")
    hand.act("check")
    assert (hand.street, hand.actor) == (1, 1)


def test_the_blinds_and_the_button_skip_empty_seats():
    stacks = [500, 500, 0, 500, 500, 0]
    assert Hand(stacks, 3, ANY_DEAL).bets == [20, 0, 0, 0, 10, 0]
    assert [next_button(stacks, button) for button in (1, 4)] == [3, 0]


def test_a_short_all_in_does_not_reopen_the_betting():
    hand = Hand([1000, 130, 1000, 0, 0, 0], 0, ANY_DEAL)
    hand.act("raise", 100)
    hand.act("all_in")
    assert (hand.legal, hand.min_raise_to) == (("fold", "call", "raise", "all_in"), 210)
    hand.act("call")
    assert (hand.actor, hand.legal) == (0, ("fold", "call"))


def test_each_all_in_wins_only_what_it_covers():
    hand = Hand([100, 300, 1000, 700, 0, 0], 0, ANY_DEAL)
    for action in ("all_in", "all_in", "all_in", "call"):
        hand.act(action)
    assert hand.settle().final_stacks == [400, 600, 1100, 0, 0, 0]


def test_the_odd_chip_goes_to_the_first_winner_after_the_button():
    hand = Hand([25, 25, 25, 0, 0, 0], 1, deal_of("AcKd 5c6d AdKc 2c2d 3c3d 4c4d", "AhKs9s8hQd"))
    while hand.actor is not None:
        hand.act("all_in")
    assert hand.settle().payouts == [37, 0, 38, 0, 0, 0]


@pytest.mark.parametrize(
    ("action", "amount"), [("check", None), ("raise", None), ("raise", 39), ("raise", 501), ("bet", 60)]
)
def test_an_illegal_action_changes_nothing(action, amount):
    hand = Hand([500] * 6, 0, ANY_DEAL)
    with pytest.raises(IllegalAction):
        hand.act(action, amount)
    assert (hand.actor, hand.pot, hand.moves, hand.min_raise_to) == (3, 30, [], 40)
