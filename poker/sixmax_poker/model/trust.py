"""Trust: how far to go from the sound style toward what has been learned of a player.

    log-odds = sound + trust * (learned - sound)

A best response seeks out the spots where a model is wrong, so a model that predicts only a little better than
sound play does not pay for its errors. Trust therefore rises from 0 to 1 over a span of the edge in the
player's track record. Play before the flop and play after it, the two stages, each have their own.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from sixmax_poker.model.action_model import Floats, after_flop
from sixmax_poker.model.terms import Terms, arrange, parse_term
from sixmax_poker.model.track_record import TrackRecord
from sixmax_schemas.model import FittedModel

SOUND_MODEL_FILE = Path(__file__).with_name("sound.json")

# The edges at which trust is 0 and 1. Before the flop every hand is evidence, so errors are smaller.
_PREFLOP_SPAN_NATS, _SPAN_NATS = (-0.02, 0.02), (0.01, 0.05)
# Reads are learned in small pots. The larger the edge, the larger the stake up to which one is relied on.
_BB_PER_NAT = 1000


@cache
def sound_model() -> FittedModel:
    """Its one style is the same for every opponent, and never learns."""
    return msgspec.json.decode(SOUND_MODEL_FILE.read_bytes(), type=FittedModel)


def trust_by_stage(record: TrackRecord, stake_bb: float = 0.0) -> tuple[float, float]:
    """`stake_bb` is what the hero will have put in once it calls."""

    def within(edge: float, low: float, high: float) -> float:
        return min(max((edge - low) / (high - low), 0.0), 1.0)

    holds_to_bb = _BB_PER_NAT * max(record.edge_nats, _SPAN_NATS[1])
    fading = (holds_to_bb / max(stake_bb, holds_to_bb)) ** 2
    return within(record.preflop_edge_nats, *_PREFLOP_SPAN_NATS), fading * within(
        record.edge_nats, *_SPAN_NATS
    )


class Blend(NamedTuple):
    """The sound style and a learned model, over the terms of both."""

    names: tuple[str, ...]
    terms: Terms
    sound: Floats
    learned_places: NDArray[np.intp]
    stages: NDArray[np.intp]
    """By term."""

    @classmethod
    def over(cls, learned_names: tuple[str, ...]) -> "Blend":
        [style] = sound_model().styles.values()
        names, terms = arrange(tuple(dict.fromkeys((*learned_names, *style.coefficients))))
        place = {name: index for index, name in enumerate(names)}
        return cls(
            names,
            terms,
            np.array([style.coefficients.get(name, 0) for name in names], np.float32),
            np.array([place[name] for name in learned_names]),
            np.array([after_flop(parse_term(name)[0]) for name in names]),
        )

    def coefficients(self, learned: Floats, trust: tuple[float, float] = (1, 1)) -> Floats:
        toward = -self.sound
        toward[self.learned_places] += learned
        blended: Floats = self.sound + np.array(trust, np.float32)[self.stages] * toward
        return blended
