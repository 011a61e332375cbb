"""Hands a second in the simulator, with `math` as the hero in the league, beside pokerkit.

    python benchmarks/simulator.py

pokerkit is given the same hands with every action already chosen, so it pays for the rules alone. The
simulator also pays for five house bots, the frames, the hero's `Engine` and the all-in adjustment.
"""

import argparse
import time
import warnings
from statistics import median

from pokerkit import Automation, Mode, NoLimitTexasHoldem

from sixmax.lab.parallel import LocalRunner, usable_cores
from sixmax.simulator.rules import BIG_BLIND, SMALL_BLIND, Hand
from sixmax.simulator.sitting import Played, run_sitting
from sixmax.simulator.tally import Sitting
from sixmax_actors.policy.loader import resolve_policy
from sixmax_poker.cards.deck import CARD_NAMES

OVER_POKERKIT = 10.0
OVER_ONE_CORE = 1.7
ROUNDS = 5
SITTING_HANDS = 1000
POKERKIT_HANDS = 300
_BY_HAND = (Automation.HOLE_DEALING, Automation.CARD_BURNING, Automation.BOARD_DEALING)
_AUTOMATIONS = tuple(step for step in Automation if step not in _BY_HAND)


def sitting(index: int, hands: int = SITTING_HANDS) -> Sitting:
    return Sitting(resolve_policy("math"), "league", 0, index, hands)


def replay_in_pokerkit(hand: Hand) -> None:
    stacks = [hand.start_stacks[seat] for seat in hand.order]
    state = NoLimitTexasHoldem.create_state(
        _AUTOMATIONS, True, 0, (SMALL_BLIND, BIG_BLIND), BIG_BLIND, stacks, len(stacks), mode=Mode.CASH_GAME
    )
    for seat in hand.order:
        state.deal_hole("".join(CARD_NAMES[card] for card in hand.deal.holes[seat]))
    moves = iter(hand.moves)
    while state.status:
        if state.actor_index is None:
            out = len(state.board_cards)
            state.burn_card("??")
            state.deal_board("".join(CARD_NAMES[card] for card in hand.deal.board[out : max(3, out + 1)]))
        # pokerkit asks the last player with chips to check, and the venue does not.
        elif (move := next(moves, None)) is None or move.kind in ("check", "call"):
            state.check_or_call()
        elif move.kind == "fold":
            state.fold()
        else:
            state.complete_bet_or_raise_to(move.total)
    final = hand.settle().final_stacks
    assert state.stacks == [final[seat] for seat in hand.order], "pokerkit paid the hand out differently"


def one_core(index: int) -> tuple[float, float]:
    """The simulator's hands a second of CPU time, and pokerkit's."""
    played: list[Played] = []
    run_sitting(sitting(index, POKERKIT_HANDS), played.append)
    started = time.process_time()
    run_sitting(sitting(index))
    between = time.process_time()
    for each in played:
        replay_in_pokerkit(each.hand)
    return SITTING_HANDS / (between - started), POKERKIT_HANDS / (time.process_time() - between)


def by_the_clock(hands: int, workers: int) -> float:
    """Hands a second, with the workers' start-up included."""
    sittings = [sitting(index) for index in range(hands // SITTING_HANDS)]
    started = time.perf_counter()
    played = sum(tally.hands for _, tally in LocalRunner(workers)(run_sitting, sittings))
    return played / (time.perf_counter() - started)


def against(ratio: float, target: float) -> str:
    return f"{ratio:.2f} times (target {target:g}: {'met' if ratio >= target else 'MISSED'})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--hands", type=int, default=200_000, help="for one worker against two; 0 skips it")
    hands = parser.parse_args().hands
    warnings.filterwarnings("ignore", module="pokerkit")
    rounds = [one_core(index) for index in range(ROUNDS)]
    ours, theirs = (median(rates) for rates in zip(*rounds, strict=True))
    print(f"pokerkit, CPU time     {theirs:7,.0f} hands/s")
    print(f"simulator, CPU time    {ours:7,.0f} hands/s  {against(ours / theirs, OVER_POKERKIT)}", flush=True)
    if hands >= 2 * SITTING_HANDS and usable_cores() > 1:
        one, two = by_the_clock(hands, 1), by_the_clock(hands, 2)
        print(f"one worker, clock      {one:7,.0f} hands/s")
        print(f"two workers, clock     {two:7,.0f} hands/s  {against(two / one, OVER_ONE_CORE)}")


if __name__ == "__main__":
    main()
