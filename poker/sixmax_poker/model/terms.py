"""The shape of the action model.

A move is a chain of yes-or-no questions: go on? raise? by more than half the pot? Each has a logistic
answer whose log-odds are a sum of terms, and a term is a habit times two cues times a trait of the hand.
An opponent is one vector of habits. Stored reads follow this order, so a change needs a new row format.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sixmax_poker.cards.buckets import HandFeature
from sixmax_poker.model.situation import Cue


class Question(IntEnum):
    PREFLOP_PLAYS = 0
    PREFLOP_RAISES = 1
    PREFLOP_SIZE = 2
    CONTINUES = 3
    RAISES = 4
    SIZE = 5
    BETS = 6


class Term(NamedTuple):
    question: Question
    cue: Cue
    second_cue: Cue
    trait: HandFeature
    spread: float
    """The standard deviation of this habit among players of one style."""

    @property
    def name(self) -> str:
        cues = [cue.name for cue in (self.cue, self.second_cue) if cue != Cue.ALWAYS]
        trait = [self.trait.name] if self.trait != HandFeature.ANY else []
        return " ".join([self.question.name, *cues, *trait]).lower()


def _terms(question: Question, spreads: dict[str, float]) -> list[Term]:
    terms = []
    for words, spread in spreads.items():
        names = words.upper().split()
        cues = [Cue[name] for name in names if name in Cue.__members__] + [Cue.ALWAYS] * 2
        traits = [HandFeature[name] for name in names if name not in Cue.__members__] + [HandFeature.ANY]
        terms.append(Term(question, cues[0], cues[1], traits[0], spread))
    return terms


# fmt: off
_OPENS = {"open_utg": 0.5, "open_hj": 0.5, "open_co": 0.5, "open_btn": 0.6, "open_sb": 0.7}
_STREETS = {"flop": 0.4, "turn": 0.4, "river": 0.5}
_HANDS = {"pair": 0.6, "top_pair": 0.7, "strong": 0.7, "nuts": 0.5, "draw": 0.6, "made": 0.5}

TERMS = (
    *_terms(Question.PREFLOP_PLAYS, {
        "": 1.0, **_OPENS, "unraised": 0.6, "unraised callers": 0.4, "unraised playable": 0.6,
        "vs_open": 0.7, "vs_open in_sb": 0.5, "vs_open in_bb": 0.8, "vs_open entered": 1.0,
        "vs_open callers": 0.3, "vs_open playable": 0.6,
        "vs_3bet": 1.8, "vs_4bet": 2.0, "reraised cold": 1.8, "reraised premium": 0.5,
        "size": 0.6, "overbet": 1.0, "huge": 0.8, "stake": 0.6, "two_handed": 1.2,
    }),
    *_terms(Question.PREFLOP_RAISES, {
        "": 0.9, "unraised": 1.0, "option_bb": 0.8, "open_sb": 0.8, "unraised callers": 0.6,
        "unraised playable": 0.5, "vs_open": 0.7, "vs_open premium": 0.6,
        "vs_3bet": 1.0, "vs_4bet": 1.5, "reraised premium": 0.6, "huge": 0.5, "two_handed": 0.8,
    }),
    *_terms(Question.PREFLOP_SIZE, {
        "over_pot": 1.8, "over_pot unraised": 1.2, "over_pot premium": 0.4,
        "over_two_pots": 1.5, "over_two_pots premium": 0.4,
    }),
    *_terms(Question.CONTINUES, {
        "": 0.7, **_STREETS, **_HANDS, "river made": 0.5,
        "reraised": 0.7, "raise_war": 0.5, "multiway": 0.35, "leader": 0.3,
        "size": 0.5, "overbet": 0.8, "huge": 0.7, "stake": 0.35, "all_in": 0.5,
    }),
    *_terms(Question.RAISES, {
        "": 0.8, **_STREETS, **_HANDS, "river strong": 0.7,
        "reraised": 0.8, "reraised made": 0.5, "multiway": 0.3, "size": 0.3, "overbet": 0.6, "huge": 0.5,
        "stake": 0.3,
    }),
    *_terms(Question.SIZE, {
        "over_half_pot": 1.5, "over_half_pot flop": 0.7, "over_half_pot made": 0.6,
        "over_pot": 1.5, "over_pot made": 0.6, "over_two_pots": 1.5, "over_two_pots made": 0.5,
    }),
    *_terms(Question.BETS, {
        "": 0.6, **_STREETS, **_HANDS, "river top_pair": 0.6, "river strong": 0.7,
        "leader": 0.5, "leader flop": 0.5, "before_leader": 0.6, "last_to_act": 0.35,
        "checked_through": 0.35, "multiway": 0.3, "stake": 0.25,
    }),
)
# fmt: on

HABITS = len(TERMS)
TERM_INDEX = {term.name: index for index, term in enumerate(TERMS)}

FIRST_TERM = np.searchsorted([term.question for term in TERMS], range(len(Question) + 1))
"""Each question's terms run from its entry to the next."""
FACTORS = np.array([(term.cue, term.second_cue, term.trait) for term in TERMS], np.uint8)
PRECISION = np.array([term.spread**-2 for term in TERMS])

_widths = np.diff(FIRST_TERM)
WIDEST = int(_widths.max())
FIRST_PAIR = np.concatenate([[0], np.cumsum(_widths * (_widths + 1) // 2)])
"""Where each question's lower triangle starts in a vector that has one entry per pair of terms."""
PAIRS = int(FIRST_PAIR[-1])


class Sizing(IntEnum):
    """The kinds of bet whose usual size is learned. Those sizes follow the habits in an opponent's vector."""

    OPEN = 0
    RERAISE = 1
    BET = 2
    RAISE = 3
