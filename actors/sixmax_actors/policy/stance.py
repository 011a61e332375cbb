"""How far the evidence lets `default` exploit those who are still in the hand."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from sixmax_poker import bet_sizes
from sixmax_schemas.poker import Street
from sixmax_schemas.reads import OpponentRead
from sixmax_schemas.search import SearchSettings

# Over this span of edges, a player goes from near sound play to too far from it to punish anything.
_ORDINARY_NATS, _LOOSE_NATS = 0.06, 0.16
# Beyond this, the edge before the flop counts there too: one who always shoves shows nothing after it.
_ORDINARY_PREFLOP_NATS = 0.1
_LOOSE_FROM = 0.7
_EXPLOITED_FROM_TRUST = 0.5
# Restricted Nash keeps most of the gain of a best response at these, and little of its risk.
_LEAST_P, _MOST_P, _MOST_P_FROM_NATS = 0.6, 0.97, 0.08
# A balanced player punishes a high p more than a regular rewards it, so a fair chance of one is enough.
_BALANCED_P_FACTOR, _BALANCED_FROM_CHANCE = 0.55, 0.3
_TURNS_BELOW_P = 0.8
# Prices hold up against loose players, so these multiply the two settings that mistrust them.
_LOOSE_CAUTION, _LOOSE_IMPLIED_ODDS = 0.25, 1.2


class Stance(NamedTuple):
    trust: float
    edge_nats: float
    p_balanced: float

    @classmethod
    def toward(cls, reads: Sequence[OpponentRead], before_flop: bool = False) -> "Stance":
        def edge_nats(read: OpponentRead) -> float:
            wild_nats = read.preflop_edge_nats - _ORDINARY_PREFLOP_NATS
            return max(read.edge_nats, wild_nats) if before_flop else read.edge_nats

        rows = [(read.trust, edge_nats(read), read.p_balanced) for read in reads]
        return cls(*map(fmean, zip(*rows, strict=True)))

    @property
    def exploits(self) -> bool:
        return self.trust >= _EXPLOITED_FROM_TRUST

    @property
    def loose(self) -> bool:
        return self._looseness >= _LOOSE_FROM

    @property
    def menu(self) -> bet_sizes.Menu:
        if not self.exploits:
            return bet_sizes.GUARDED
        return bet_sizes.LOOSE if self.loose else bet_sizes.USUAL

    @property
    def p(self) -> float:
        """For the solver: the probability that the opponent follows the read."""
        by_edge = _between(_LEAST_P, _MOST_P, self.edge_nats / _MOST_P_FROM_NATS)
        return by_edge * _between(1, _BALANCED_P_FACTOR, self.p_balanced / _BALANCED_FROM_CHANCE)

    def solves(self, street: Street) -> bool:
        """A turn's tree is small and its ranges are thinned, so a read that holds is left to the search."""
        return not self.loose and (street == "river" or self.p < _TURNS_BELOW_P or not self.exploits)

    def eased(self, settings: SearchSettings) -> SearchSettings:
        return replace(
            settings,
            caution=settings.caution * _between(1, _LOOSE_CAUTION, self._looseness),
            implied_odds=min(settings.implied_odds * _between(1, _LOOSE_IMPLIED_ODDS, self._looseness), 1.0),
        )

    @property
    def _looseness(self) -> float:
        return (self.edge_nats - _ORDINARY_NATS) / (_LOOSE_NATS - _ORDINARY_NATS)


def _between(start: float, end: float, share: float) -> float:
    return start + (end - start) * min(max(share, 0), 1)
