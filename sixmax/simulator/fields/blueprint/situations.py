"""Betting abstraction, with imperfect recall: any turn of any hand has a situation, which is one number.

A situation describes the betting instead of listing it, so no size, depth or table is off the tree. Training
and play both find it with the functions here. A size x between the trained sizes a and b counts as a with

    probability (b - x)(1 + a) / ((b - a)(1 + x))

which is the pseudo-harmonic mapping of Ganzfried and Sandholm (2013).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.jit import inline, jit, kernel

ACTIONS = 6
FOLD, CALL, SMALL, MEDIUM, LARGE, ALL_IN = range(ACTIONS)

SIZES = np.array(
    [
        [[0.5, 1.0, 3.0, 10.0, 40.0], [0.33, 0.75, 1.5, 4.0, 14.0]],
        [[0.6, 1.2, 2.5, 8.0, 36.0], [0.45, 1.0, 2.0, 5.0, 16.0]],
    ]
)
"""In pots, before and after the flop. It raises by the first three, and the others describe all-ins."""
_STACK_CUTS_BB = np.array([[35.0, 70.0, 170.0, np.inf], [35.0, 75.0, 200.0, np.inf]])
_SPR_CUTS = np.array([[1.0, 2.5, 6.0, 25.0], [0.8, 2.0, 5.0, 13.0]])
_COMMITTED = 0.6
"""A raise to more than this share of the stack is an all-in."""
_TOKEN_BET = 0.15
"""A bet of fewer pots does not take the initiative."""

# A situation's digits, the weightiest first. Dividing the last ones away gives a broader situation.
_STREETS, _RAISES, _SIZES, _ALL_IN, _POSITIONS, _DEPTHS, _LINES = 4, 5, 5, 2, 8, 5, 72
SITUATIONS = _STREETS * _RAISES * _SIZES * _ALL_IN * _POSITIONS * _DEPTHS * _LINES
BROADER = (1, _LINES, _LINES * _DEPTHS * _POSITIONS)

_UTG, _HIJACK, _CUTOFF, _BUTTON, _SMALL_BLIND, _BIG_BLIND, _HEADS_UP_BIG, _HEADS_UP_SMALL = range(_POSITIONS)
_LIMPED, _OPENED_LATE, _OPENED_EARLY, _RERAISED = range(4)
_NOBODY = -1

# Players are numbered in the order of play after the flop, and a set of them has a bit each. Chips are in big
# blinds, and count from the start of the hand.
BETTING = np.dtype(
    [
        ("put_in", np.float32, 6),
        ("stack", np.float32),  # The effective one, which is taken to be everyone's.
        ("level", np.float32),  # What a caller will have put in.
        ("pot", np.float32),
        ("least_raise", np.float32),
        ("raise_pots", np.float32),  # The size of the last raise.
        ("players", np.int8),
        ("street", np.int8),
        ("live", np.int8),
        ("waiting", np.int8),  # Those still to act on this street.
        ("have_called", np.int8),
        ("have_raised", np.int8),
        ("raises", np.int8),  # On this street, as are the next two.
        ("raiser", np.int8),  # The last to raise or, until someone has, the first to limp.
        ("callers", np.int8),
        ("pot_type", np.int8),
        ("last_aggressor", np.int8),  # Of the street before.
        ("earlier_aggressor", np.int8),  # Of the street before that.
        ("heated", np.int8),  # Whether an earlier street since the flop had a raise or an overbet.
    ],
    align=True,
)
Betting = Any
"""One record of `BETTING`."""


@kernel
def post_blinds(betting: Betting, players: int, stack_bb: float) -> int:
    """Start a hand, and return the player in the big blind."""
    big_blind = 0 if players == 2 else 1
    for player in range(6):
        betting.put_in[player] = 0
    betting.put_in[big_blind], betting.put_in[1 - big_blind] = 1, 0.5
    betting.stack, betting.level, betting.pot, betting.least_raise = stack_bb, 1, 1.5, 1
    betting.players = players
    betting.live = betting.waiting = (1 << players) - 1
    betting.street = betting.have_called = betting.have_raised = betting.raises = betting.callers = 0
    betting.raiser = betting.last_aggressor = betting.earlier_aggressor = _NOBODY
    betting.raise_pots = betting.pot_type = betting.heated = 0
    return big_blind


@inline
def play(betting: Betting, player: int, total: float) -> None:
    """Bring the player's chips in the pot to `total`. A negative one folds."""
    own = 1 << player
    betting.waiting &= ~own
    if total < 0:
        betting.live &= ~own
        return
    to_call, raised_by = betting.level - betting.put_in[player], total - betting.level
    if raised_by > 1e-3:
        betting.raise_pots = raised_by / (betting.pot + to_call)
        betting.least_raise = max(betting.least_raise, raised_by)
        betting.level, betting.raiser, betting.callers = total, player, 0
        betting.raises = min(betting.raises + 1, _RAISES - 1)
        betting.have_raised |= own
        betting.waiting = betting.live & ~own
        if not betting.street:
            early = _position(betting, player) <= _CUTOFF
            betting.pot_type = _RERAISED if betting.raises > 1 else _OPENED_EARLY if early else _OPENED_LATE
    elif to_call > 0:
        betting.have_called |= own
        betting.callers += 1
        if betting.raiser == _NOBODY:
            betting.raiser = player
    betting.pot += total - betting.put_in[player]
    betting.put_in[player] = total


@inline
def next_street(betting: Betting) -> None:
    if betting.street and (betting.raises > 1 or betting.raise_pots > 1.2):
        betting.heated = 1
    token = betting.raises == 1 and betting.raise_pots < _TOKEN_BET
    betting.earlier_aggressor = betting.last_aggressor
    betting.last_aggressor = _NOBODY if token else betting.raiser
    betting.street += 1
    betting.waiting, betting.raiser, betting.least_raise = betting.live, _NOBODY, 1
    betting.raises = betting.callers = betting.raise_pots = 0


@inline
def is_offered(betting: Betting, player: int, action: int) -> bool:
    """It depends on the situation alone, but for a fold, which needs a bet to fold to."""
    if action <= CALL:
        return bool(action == CALL or betting.level > betting.put_in[player])
    if betting.level >= betting.stack:
        return False
    if action == LARGE:
        return bool(betting.raises < (1 if betting.street else 2))
    if action == MEDIUM:
        return bool(betting.raises < (2 if betting.street else 3))
    return bool(action == ALL_IN or betting.raises < _RAISES - 1)


@inline
def total_after(betting: Betting, player: int, action: int, variant: int) -> float:
    """What `play` takes for this action."""
    if action <= CALL:
        return -1.0 if action == FOLD else float(betting.level)
    if action < ALL_IN:
        pot = betting.pot + betting.level - betting.put_in[player]
        pots = SIZES[variant, min(betting.street, 1), action - SMALL]
        total = betting.level + max(pots * pot, betting.least_raise)
        if total < _COMMITTED * betting.stack + (1 - _COMMITTED) * betting.level:
            return float(total)
    return float(betting.stack)


@inline
def _size_faced(betting: Betting, player: int) -> float:
    """In pots. After the flop it is the price of a call, which callers in between make better."""
    to_call = betting.level - betting.put_in[player]
    return float(to_call / (betting.pot - to_call) if betting.street else betting.raise_pots)


@inline
def situation(betting: Betting, player: int, variant: int, uniform: float) -> int:
    """`uniform` is a random number from 0 to 1, for the mapping of sizes."""
    own, size, depth = 1 << player, 0, 0
    if betting.raises:
        sizes, faced = SIZES[variant, min(betting.street, 1)], _size_faced(betting, player)
        while size < _SIZES - 1:
            below, above = sizes[size], sizes[size + 1]
            if uniform * (above - below) * (1 + faced) < (above - faced) * (1 + below):
                break
            size += 1
    if betting.street:
        spr = (betting.stack - betting.level) / (betting.pot + betting.level - betting.put_in[player])
        for cut in _SPR_CUTS[variant]:
            depth += spr > cut
        others = betting.live & ~own
        position = 2 * (others & (others - 1) != 0) + (others < own)
        line = 3 * betting.pot_type + _whose(betting.last_aggressor, player)
        line = 2 * (3 * line + _whose(betting.earlier_aggressor, player)) + betting.heated
    else:
        for cut in _STACK_CUTS_BB[variant]:
            depth += betting.stack > cut
        position = _position(betting, player)
        raiser = _position(betting, betting.raiser) if betting.raiser != _NOBODY else _UTG
        line = (raiser > _HIJACK) + (raiser > _CUTOFF) + (raiser > _BUTTON)
        line = 3 * line + (2 if betting.have_raised & own else 1 if betting.have_called & own else 0)
        line = 2 * line + (betting.callers > 0)
    number = ((betting.street * _RAISES + betting.raises) * _SIZES + size) * _ALL_IN
    number = (number + (betting.level >= betting.stack)) * _POSITIONS + position
    return int((number * _DEPTHS + depth) * _LINES + line)


@inline
def _whose(aggressor: int, player: int) -> int:
    return 0 if aggressor == _NOBODY else 1 if aggressor == player else 2


@inline
def _position(betting: Betting, player: int) -> int:
    if betting.players == 2:
        return _HEADS_UP_BIG + player
    return _SMALL_BLIND + player if player < 2 else int(_BUTTON + 1 + player - betting.players)


@jit
def read_turn(
    moves: NDArray[np.float64],
    players: int,
    stack_bb: float,
    street: int,
    player: int,
    variant: int,
    uniform: float,
) -> tuple[int, NDArray[np.float64]]:
    """A real turn's situation, and by how many big blinds each action raises.

    A row of `moves` is a street, a player, and the big blinds added, or -1 for a fold. Chips above the
    effective stack are left out, since they are not at stake.
    """
    betting = np.zeros(1, BETTING)[0]
    post_blinds(betting, players, stack_bb)
    for move in moves:
        mover = int(move[1])
        while betting.street < move[0]:
            next_street(betting)
        play(betting, mover, -1.0 if move[2] < 0 else min(betting.put_in[mover] + move[2], betting.stack))
    while betting.street < street:
        next_street(betting)
    raises_bb = np.zeros(ACTIONS)
    for action in range(SMALL, ACTIONS):
        raises_bb[action] = total_after(betting, player, action, variant) - betting.level
    return situation(betting, player, variant, uniform), raises_bb
