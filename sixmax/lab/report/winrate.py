"""A running win rate with its 95% interval."""

import math
from dataclasses import dataclass

Z95 = 1.96
MIN_HANDS_FOR_INTERVAL = 30


@dataclass(slots=True)
class WinRate:
    """Over priced hands. The rate counts all-ins at their expected value."""

    hands: int = 0
    chips: int = 0
    adjusted_chips: float = 0.0
    raw_bb: float = 0.0
    adjusted_bb: float = 0.0
    adjusted_bb_squared: float = 0.0

    def add(self, chips: int, adjusted_chips: float, big_blind: int) -> None:
        adjusted_bb = adjusted_chips / big_blind
        self.hands += 1
        self.chips += chips
        self.adjusted_chips += adjusted_chips
        self.raw_bb += chips / big_blind
        self.adjusted_bb += adjusted_bb
        self.adjusted_bb_squared += adjusted_bb * adjusted_bb

    @property
    def luck_chips(self) -> float:
        return self.chips - self.adjusted_chips

    @property
    def raw_bb_per_100(self) -> float:
        return 100 * self.raw_bb / max(self.hands, 1)

    @property
    def bb_per_100(self) -> float:
        return 100 * self.adjusted_bb / max(self.hands, 1)

    @property
    def margin(self) -> float | None:
        """Half the width of the interval, in bb/100."""
        if self.hands < MIN_HANDS_FOR_INTERVAL:
            return None
        variance = (self.adjusted_bb_squared - self.adjusted_bb**2 / self.hands) / (self.hands - 1)
        return 100 * Z95 * math.sqrt(max(variance, 0.0) / self.hands)
