"""The situation features: the street, the price and the line. The hand features are in `hand_features`."""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from sixmax_poker.compiled.jit import inline, kernel
from sixmax_poker.rules.compiled import DUST_BB, NOBODY, Betting, acts_last, most_matched, owed


class SituationFeature(IntEnum):
    """Model files and stored reads go by these names. To add one, set it in `fill_situation`.

    Most are 0 or 1. The first six are the position in an unraised pot, in the order of `POSITIONS`.
    """

    OPEN_UTG = 0
    OPEN_HJ = 1
    OPEN_CO = 2
    OPEN_BTN = 3
    OPEN_SB = 4
    OPTION_BB = 5
    ALWAYS = 6
    UNRAISED = 7
    VS_OPEN = 8
    VS_3BET = 9
    VS_4BET = 10
    """Or any later raise."""
    RERAISED = 11
    """Faces a second or later raise of this street."""
    IN_SB = 12
    IN_BB = 13
    ENTERED = 14
    COLD = 15
    """Has put nothing in by choice."""
    CALLERS = 16
    TWO_HANDED = 17
    FLOP = 18
    TURN = 19
    RIVER = 20
    MULTIWAY = 21
    LAST_TO_ACT = 22
    LEADER = 23
    """Made the last raise of the street before."""
    BEFORE_LEADER = 24
    CHECKED_THROUGH = 25
    RAISE_WAR = 26
    SIZE = 27
    """The bet faced, as the log of its share of the pot, up to the pot."""
    OVERBET = 28
    """The same from one pot to two."""
    HUGE = 29
    """The same above two pots."""
    STAKE = 30
    """The log of the chips that a call would commit, above 20 big blinds."""
    ALL_IN = 31
    OVER_HALF_POT = 32
    OVER_POT = 33
    OVER_TWO_POTS = 34
    """These three say which step of its chain a choice of size is."""
    EARLIER_RAISES = 35
    """Raises over a bet on the earlier streets after the flop, by anyone."""
    LIMPED_POT = 36
    COMMITTED = 37
    """The share of the stack at stake that is in the pot already."""
    DEEP_STAKE = 38
    """As `STAKE`, above 100 big blinds."""
    IMAGE = 39
    BLUFFED = 40
    """These two are about the hero's bet, and `image` sets them."""
    STEAL = 41
    """How late the pot was opened: from -1 under the gun to 1 on the button, and more in the small blind."""
    IN_POSITION = 42
    """Before the flop: will act after the last raiser."""
    FACING_BET = 43
    """Lets the size of a raise differ from that of a bet."""


SITUATION_FEATURE_COUNT = len(SituationFeature)
_SB, _BB = 4, 5
# By the opener's position. The big blind can only raise limpers, which is no steal.
_STEAL = (-1.0, -0.5, 0.0, 1.0, 1.3, 0.0)
USUAL_SIZE = 0.7
_USUAL_STAKE_BB, _DEEP_STAKE_BB = 20.0, 100.0


@inline
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def fill_situation(table: Betting, player: int, x: NDArray[np.float32]) -> None:
    for feature in range(SITUATION_FEATURE_COUNT):
        x[feature] = 0
    x[SituationFeature.ALWAYS.value] = 1
    x[SituationFeature.CALLERS.value] = min(table.callers, 2)
    x[SituationFeature.TWO_HANDED.value] = table.players == 2
    x[SituationFeature.RERAISED.value] = table.raises >= 2
    if table.street == 0:
        _fill_preflop(table, player, x)
    else:
        _fill_postflop(table, player, x)
    due = owed(table, player)
    stake = (table.put_in[player] + due + DUST_BB) / _USUAL_STAKE_BB
    x[SituationFeature.STAKE.value] = _clip(math.log(stake), 0, 6)
    x[SituationFeature.DEEP_STAKE.value] = _clip(math.log(stake * _USUAL_STAKE_BB / _DEEP_STAKE_BB), 0, 4)
    if due > 0 and table.raises > 0:
        x[SituationFeature.FACING_BET.value] = 1
        behind = most_matched(table, player) - table.bet[player]
        x[SituationFeature.COMMITTED.value] = table.put_in[player] / (table.put_in[player] + behind + DUST_BB)
        # A short stack faces only the part of the bet that it can call.
        faced = table.raise_size * due / (table.bet_to_match - table.bet[player])
        size = math.log(max(faced, 0.05))
        x[SituationFeature.SIZE.value] = min(size, 0) - math.log(USUAL_SIZE)
        x[SituationFeature.OVERBET.value] = _clip(size, 0, math.log(2))
        x[SituationFeature.HUGE.value] = _clip(size - math.log(2), 0, 2.5)
        x[SituationFeature.ALL_IN.value] = due > table.stack[player] - DUST_BB


@inline
def _fill_preflop(table: Betting, player: int, x: NDArray[np.float32]) -> None:
    position = table.position[player]
    if table.raises == 0:
        x[position] = x[SituationFeature.UNRAISED.value] = 1
        return
    x[SituationFeature.VS_OPEN.value + min(table.raises, 3) - 1] = 1
    x[SituationFeature.ENTERED.value] = table.entered[player]
    x[SituationFeature.COLD.value] = 1 - table.entered[player]
    x[SituationFeature.IN_SB.value] = position == _SB
    x[SituationFeature.IN_BB.value] = position == _BB
    # Two-handed play has a feature of its own, and with moves missing the opener is unknown.
    if table.players > 2 and table.opener != NOBODY:
        x[SituationFeature.STEAL.value] = _STEAL[table.position[table.opener]]
        x[SituationFeature.IN_POSITION.value] = player > table.raiser


@inline
def _fill_postflop(table: Betting, player: int, x: NDArray[np.float32]) -> None:
    leader = table.leader
    x[SituationFeature.FLOP.value + table.street - 1] = 1
    x[SituationFeature.MULTIWAY.value] = math.log(max(table.live - 1, 1))
    x[SituationFeature.LAST_TO_ACT.value] = acts_last(table, player)
    x[SituationFeature.LEADER.value] = leader == player
    x[SituationFeature.BEFORE_LEADER.value] = leader > player and not table.folded[leader]
    x[SituationFeature.CHECKED_THROUGH.value] = leader == NOBODY
    x[SituationFeature.RAISE_WAR.value] = min(max(table.raises - 2, 0), 2)
    x[SituationFeature.EARLIER_RAISES.value] = min(table.earlier_raises, 3)
    x[SituationFeature.LIMPED_POT.value] = table.limped
