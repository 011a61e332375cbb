from itertools import islice

import msgspec
import pytest
from msgspec.structs import replace

from sixmax import Engine, ask_reads, check_or_fold
from sixmax.simulator import sitting as simulator
from sixmax.simulator.fields import get_field
from sixmax.simulator.lineup import lineups
from sixmax.simulator.rules import Deal, Hand
from sixmax.simulator.sitting import play_hand, run_sitting
from sixmax.simulator.tally import Sitting
from sixmax_actors.policy.loader import resolve_policy
from sixmax_poker.cards.deck import CARD_NAMES
from sixmax_schemas.frames import HandResult, YourTurn
from tests.simulator.test_rules import Referee


class Wired(Engine):
    """Takes every frame through JSON, and keeps it."""

    def __init__(self, policy):
        super().__init__(policy)
        self.frames = []

    def apply(self, frame):
        self.frames.append(frame)
        return super().apply(msgspec.json.encode(frame))


def hands_of(field, count, seed=1):
    return islice(lineups(get_field(field), seed), count)


def played_by(policy, field="league", hands=150):
    played = []
    tally = run_sitting(Sitting(resolve_policy(policy), field, 1, 0, hands), played.append)
    return played, tally


def test_the_engine_is_shown_no_hidden_card_and_no_kind_of_bot():
    kinds = [kind.name for kind in get_field("league").opponents]
    for lineup in hands_of("league", 200):
        engine = Wired("math")
        hand = play_hand(engine, lineup).hand
        known = set(lineup.deal.holes[lineup.hero_seat])
        for frame in engine.frames:
            if frame.__class__.__name__ == "CommunityCards":
                known |= set(lineup.deal.board[: len(frame.cards)])
            if isinstance(frame, HandResult) and hand.live > 1:
                known |= {c for seat in hand.order if not hand.folded[seat] for c in lineup.deal.holes[seat]}
            text = msgspec.json.encode(frame).decode()
            assert {card for card in range(52) if f'"{CARD_NAMES[card]}"' in text} <= known
            assert not any(kind in text for kind in kinds)


def test_cards_that_are_still_to_come_change_nothing_that_the_hero_is_shown():
    def first_turn(lineup):
        engine = Wired("math")
        play_hand(engine, lineup)
        turns = [n for n, frame in enumerate(engine.frames) if isinstance(frame, YourTurn)]
        return engine.frames[: turns[0] + 1]

    for lineup in hands_of("always-call", 30):
        holes, board = lineup.deal
        others = iter([hole for seat, hole in enumerate(holes) if seat != lineup.hero_seat][::-1])
        swapped = tuple(hole if seat == lineup.hero_seat else next(others) for seat, hole in enumerate(holes))
        assert first_turn(lineup) == first_turn(lineup._replace(deal=Deal(swapped, board[::-1])))


@pytest.mark.parametrize("field", ["league", "random", "random-heads-up"])
def test_the_short_cuts_give_the_decisions_of_the_whole_wire(field):
    quick, wired = Engine("math"), Wired("math")
    for lineup in hands_of(field, 150):
        terse, whole = play_hand(quick, lineup), play_hand(wired, lineup, terse=False)
        assert [replace(r, elapsed_s=0) for r in terse.records] == [
            replace(r, elapsed_s=0) for r in whole.records
        ]
        assert terse.seen == whole.seen
        assert list(terse.seen.moves) == terse.hand.moves and terse.seen.profit == terse.raw_profit
    assert wired.malformed_frames == wired.unknown_frames == 0


def test_simulated_hands_end_with_pokerkits_stacks():
    for played in played_by("math", hands=60)[0]:
        lineup = played.lineup
        hand = Hand(lineup.stacks, lineup.button, lineup.deal)
        referee = Referee(hand)
        for action, move in zip(played.hand.actions, played.hand.moves, strict=True):
            referee.follow(hand.act(action, move.total))
        final = played.hand.settle().final_stacks
        assert referee.state.stacks == [final[seat] for seat in hand.order]


def test_two_policies_meet_the_same_deals_seats_stacks_and_chance():
    def settings(played):
        return [each.lineup._replace(bots=each.lineup.names) for each in played]

    (loose, _), (tight, _) = played_by("math"), played_by("value")
    assert settings(loose) == settings(tight)
    alike = [(a, b) for a, b in zip(loose, tight, strict=True) if choices(a) == choices(b)]
    assert 0 < len(alike) < len(loose)
    assert all(a.hand.moves == b.hand.moves for a, b in alike)


def choices(played):
    return [(record.action, record.amount) for record in played.records]


def test_a_sitting_starts_with_empty_reads_and_then_learns(monkeypatch):
    seen = []

    class Reading:
        def decide(self, snapshot):
            seen.append((snapshot.hands_seen, (yield from ask_reads(snapshot))))
            return check_or_fold(snapshot)

    monkeypatch.setattr(simulator, "Engine", lambda _, seed: Engine(Reading(), seed))
    for _ in range(2):
        played_by("math", "always-call", hands=12)
    first, second = seen[: len(seen) // 2], seen[len(seen) // 2 :]
    assert first == second
    assert (first[0][0], first[-1][0]) == (0, 11)


def test_an_action_that_the_rules_refuse_is_counted_and_folded():
    class Unguarded(Engine):
        def apply(self, frame):
            record = super().apply(frame)
            return record and replace(record, action="raise", amount=1)

    played = play_hand(Unguarded("math"), next(hands_of("always-call", 1)))
    assert played.illegal_actions == 1 and played.hand.folded[played.lineup.hero_seat]


def test_the_tally_counts_every_hand_once():
    played, tally = played_by("math")
    assert tally.hands == sum(tally.position_hands.values()) == 150
    assert tally.raw_chips == sum(each.raw_profit for each in played)
    assert tally.decisions == sum(len(each.records) for each in played) == sum(tally.latencies.values())
    assert all(sum(each.profits) == pytest.approx(0, abs=1e-6) for each in played)
