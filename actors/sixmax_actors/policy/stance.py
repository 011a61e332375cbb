"""How far the evidence lets `default` exploit those who are still in the hand."""

from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from sixmax_poker import bet_sizes
from sixmax_schemas.reads import Reads
from sixmax_schemas.search import SearchSettings

# Over this span of edges, a player goes from near sound play to too far from it to punish anything.
_ORDINARY_NATS, _LOOSE_NATS = 0.06, 0.16
_LOOSE_FROM = 0.7
_EXPLOITED_FROM_TRUST = 0.5
# Restricted Nash keeps most of the gain of a best response at these, and little of its risk.
_LEAST_P, _MOST_P = 0.6, 0.95
# Prices hold up against loose players, so these multiply the two settings that mistrust them.
_LOOSE_CAUTION, _LOOSE_IMPLIED_ODDS = 0.25, 1.4


class Stance(NamedTuple):
    trust: float
    edge_nats: float

    @classmethod
    def toward(cls, reads: Reads) -> "Stance":
        return cls(fmean(r.trust for r in reads.opponents), fmean(r.edge_nats for r in reads.opponents))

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
        return _between(_LEAST_P, _MOST_P, self.edge_nats / _LOOSE_NATS)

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
