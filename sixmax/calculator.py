"""The equity calculator. Numba loads at the first call, not at import."""

import math
import operator
import secrets
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from sixmax_poker.cards.deck import CARD_NAMES, combo_name, live_combos, parse_cards
from sixmax_poker.cards.range_ops import Range
from sixmax_poker.cards.ranges import range_weights, weighted_range
from sixmax_poker.equity.spot import read_spot, read_table_cards
from sixmax_poker.equity.stopping import MAX_TRIALS, MIN_STDERR
from sixmax_schemas.equity import EquityJob, EquityResult, RangeSpec
from sixmax_schemas.errors import SixmaxError

Cards = str | Sequence[str] | None
"""As "7dTs2c" or ["7d", "Ts", "2c"]."""
Hands = str | Range | Iterable[str] | Iterable[float]
"""A hand or a range as players write it, two cards, or 1,326 weights."""


class Strength(NamedTuple):
    now: float
    """The share of an opponent's possible hands that this hand beats on the board, with ties at half."""
    potential: float
    """What the next card adds to that on average, where a card that takes some away counts as none."""


def equity(
    hero: Hands,
    board: Cards = "",
    opponents: str | Range | Iterable[float] | Iterable[Hands] = "random",
    *,
    dead: Cards = "",
    trials: int | None = None,
    stderr: float | None = None,
    budget_s: float | None = None,
    seed: int | None = 0,
) -> EquityResult:
    """The hero's expected share of the pot at a showdown against one to five opponents.

    Sampling stops at `trials`, `stderr` or `budget_s`, whichever comes first, or after a million trials if
    none is given. Unless `trials` is given, a spot that is cheaper to enumerate gets its exact answer.
    The same `seed` gives the same answer, and None a fresh one.

    >>> round(equity("AhKd", "7dTs2c", ["random"]).equity, 6)
    0.539973
    """
    from sixmax_poker.equity.calculator import run_equity, timer

    job = equity_job(
        hero, board, opponents, dead=dead, trials=trials, stderr=stderr, budget_s=budget_s, seed=seed
    )
    return run_equity(job, timer(budget_s))


def equity_by_hand(
    hero: Hands,
    board: Cards = "",
    opponent: Hands = "random",
    *,
    dead: Cards = "",
    max_boards: int = 20_000,
    seed: int = 0,
) -> dict[str, float]:
    """The equity of each hand in the hero's range that can be dealt against one opponent's range.

    It is exact when there are at most `max_boards` run-outs, as there are from the flop on.

    >>> round(equity_by_hand("AK", "7dTs2c", "random")["AhKd"], 6)
    0.539973
    """
    from sixmax_poker.equity import versus

    if not 1 <= (max_boards := _whole("max_boards", max_boards)) <= MAX_TRIALS:
        raise SixmaxError(f"max_boards must be between 1 and {MAX_TRIALS:,}, not {max_boards:,}")
    spot = read_spot((as_range(hero), as_range(opponent)), card_names(board), card_names(dead))
    equities = versus.equity_by_hand(
        spot.weights[1], spot.board, spot.dead, max_boards=max_boards, seed=_whole("seed", seed)
    ).tolist()
    held = spot.weights[0].nonzero()[0].tolist()
    by_hand = {
        combo_name(combo): equities[combo] for combo in reversed(held) if not math.isnan(equities[combo])
    }
    if not by_hand:
        raise spot.undealable()
    return by_hand


def strength_by_hand(hero: Hands, board: Cards) -> dict[str, Strength]:
    """How good each hand in the hero's range is on a board of three to five cards, and how much it may gain.

    >>> strength_by_hand("TT", "7dTs2c")["ThTd"].now
    1.0
    """
    from sixmax_poker.cards.strength import draw_potential, hand_strength

    cards, _ = read_table_cards(card_names(board), ())
    if len(cards) < 3:
        raise SixmaxError(f"hand strength needs a board of three to five cards, not {len(cards)}")
    hands = as_range(hero)
    held = (range_weights(hands) * live_combos(cards)).nonzero()[0].tolist()
    if not held:
        raise SixmaxError(f"the range {hands.name[:40]!r} holds no hand that can be dealt with this board")
    now, potential = hand_strength(cards).tolist(), draw_potential(cards).tolist()
    return {combo_name(combo): Strength(now[combo], potential[combo]) for combo in reversed(held)}


def equity_job(
    hero: Hands,
    board: Cards,
    opponents: str | Range | Iterable[float] | Iterable[Hands],
    *,
    dead: Cards,
    trials: int | None,
    stderr: float | None,
    budget_s: float | None,
    seed: int | None,
) -> EquityJob:
    if budget_s is not None and not (isinstance(budget_s, Real) and 0 < budget_s < math.inf):
        raise SixmaxError(f"the budget must be a positive number of seconds, not {budget_s!r:.40}")
    if stderr is not None and not isinstance(stderr, Real):
        raise SixmaxError(f"the standard error must be a number, not {stderr!r:.40}")
    if budget_s is not None and trials is None and stderr is None:
        stderr = MIN_STDERR
    return EquityJob(
        hero=as_range(hero),
        opponents=_opponents(opponents),
        board=card_names(board),
        dead=card_names(dead),
        trials=None if trials is None else _whole("trials", trials),
        target_stderr=stderr,
        seed=secrets.randbits(63) if seed is None else _whole("seed", seed),
        budget_s=budget_s,
    )


def _whole(name: str, value: Any) -> int:
    try:
        return int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        raise SixmaxError(f"{name} must be a whole number, not {value!r}") from None


def card_names(cards: Cards) -> tuple[str, ...]:
    try:
        return () if cards is None else tuple(CARD_NAMES[card] for card in parse_cards(cards))
    except TypeError:
        raise SixmaxError(f"cards are text such as '7dTs2c', or a list of them, not {cards!r:.40}") from None


def _opponents(opponents: Any) -> tuple[RangeSpec, ...]:
    if isinstance(opponents, str | RangeSpec | Mapping):
        return (as_range(opponents),)
    if not isinstance(opponents, Iterable):
        raise SixmaxError(f"opponents is a list of ranges, such as ['random'] * 2, not {opponents!r:.40}")
    ranges = list(opponents)
    # Bare weights are one opponent's, as bare text is.
    return (as_range(ranges),) if ranges and isinstance(ranges[0], Real) else tuple(map(as_range, ranges))


def as_range(hands: Any) -> RangeSpec:
    if isinstance(hands, RangeSpec):
        return hands
    if isinstance(hands, str):
        return Range(hands)
    if isinstance(hands, Mapping):
        raise SixmaxError("a range cannot be a dict: write its weights as text, as in 'AA,AKs:0.5'")
    try:
        items = hands if hasattr(hands, "shape") else list(hands)
        if all(isinstance(item, str) for item in items):
            return Range(" ".join(items))
        return weighted_range("weights", items)
    except (TypeError, ValueError):
        raise SixmaxError(f"a range is text such as '22+,AK', or 1,326 weights, not {hands!r:.40}") from None
