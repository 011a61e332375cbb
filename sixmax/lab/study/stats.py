"""Each player's counts over many hands, by the opponent model's own counting."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from sixmax.lab.histories.sources import SourcedHand
from sixmax_poker.model.counts import Stat, count_into, hands_dealt, rate


class PlayerStats(msgspec.Struct, frozen=True, kw_only=True):
    """Counts, never rates. docs/results.md defines each one."""

    hands: int
    hands_present: int
    walks: int
    vpip: int
    pfr: int
    three_bets: int
    three_bet_chances: int
    folds_to_three_bet: int
    three_bets_faced: int
    flops_seen: int
    postflop_raises: int
    postflop_moves: int
    folds_to_bet: int
    bets_faced: int
    showdowns: int
    showdown_chances: int
    priced_hands: int
    net_chips: float | None


class StatsTally:
    def __init__(self) -> None:
        self.hands = 0
        self.partial_hands = 0
        self._counts: dict[str, list[float]] = {}
        self._net: defaultdict[str, float] = defaultdict(float)
        self._priced: Counter[str] = Counter()

    def add(self, found: SourcedHand) -> None:
        if not found.hand.whole:
            self.partial_hands += 1
            return
        self.hands += 1
        count_into(self._counts, found.hand)
        for player in found.hand.players:
            if player.seat in found.net:
                self._net[player.name] += found.net[player.seat]
                self._priced[player.name] += 1

    def players(self) -> dict[str, PlayerStats]:
        """Those with the most hands come first."""
        names = sorted(self._counts, key=lambda name: (-hands_dealt(self._counts[name]), name))
        return {name: self._player(name, self._counts[name]) for name in names}

    def _player(self, name: str, counts: Sequence[float]) -> PlayerStats:
        times = {stat: int(rate(counts, stat).times) for stat in Stat}
        opportunities = {stat: int(rate(counts, stat).opportunities) for stat in Stat}
        return PlayerStats(
            hands=opportunities[Stat.WALK],
            hands_present=opportunities[Stat.VPIP],
            walks=times[Stat.WALK],
            vpip=times[Stat.VPIP],
            pfr=times[Stat.PFR],
            three_bets=times[Stat.THREE_BET],
            three_bet_chances=opportunities[Stat.THREE_BET],
            folds_to_three_bet=times[Stat.FOLD_TO_THREE_BET],
            three_bets_faced=opportunities[Stat.FOLD_TO_THREE_BET],
            flops_seen=times[Stat.SAW_FLOP],
            postflop_raises=times[Stat.AGGRESSION],
            postflop_moves=opportunities[Stat.AGGRESSION],
            folds_to_bet=times[Stat.FOLD_TO_BET],
            bets_faced=opportunities[Stat.FOLD_TO_BET],
            showdowns=times[Stat.SHOWDOWN],
            showdown_chances=opportunities[Stat.SHOWDOWN],
            priced_hands=self._priced[name],
            net_chips=round(self._net[name], 8) if self._priced[name] else None,
        )
