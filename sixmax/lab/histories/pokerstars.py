"""Writes hands as PokerStars' text, which trackers import. A chip is written as a dollar."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sixmax.lab.histories.phh_writer import BOARD_SLICES, is_exportable, moves_by_chips, time_of
from sixmax_actors.support.textfile import read_lines
from sixmax_poker.cards.deck import parse_cards
from sixmax_poker.cards.ranking import BEST_RANK, category_name, hand_rank
from sixmax_poker.rules.betting import matched, side_pots
from sixmax_schemas.hands import FinishedHand, HandPlayer
from sixmax_schemas.poker import STREETS, Move

_FIRST_LINE = re.compile(r"PokerStars [\w ]+#(\d{1,20}):")
# The format has no quoting, and readers search its lines for punctuation and for these words.
_UNSAFE = re.compile(
    r"[^\w .@!&+=~/-]|^ | $|\b(?=(?:PokerStars|Table|Seat|Dealt|Uncalled|Total|Board|collected)\b)."
)
_CHIPS = re.compile(r"\$(\d+)")
_RANK_NAMES = (
    *("Deuce", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"),
    *("Jack", "Queen", "King", "Ace"),
)
_NO_TIME = datetime(1970, 1, 2, tzinfo=UTC)


class _Pot(NamedTuple):
    name: str
    shares: dict[int, int]
    """By index into the hand's players, as is every player in this module."""


def format_hand(hand: FinishedHand, number: int, scale: int = 1) -> str | None:
    """With `scale` chips to a dollar.

    None if the hand has a gap or a straddle, or its pots do not explain its stacks, as with a rake.
    """
    players = hand.players
    names = [_escaped(player.name) for player in players]
    if (
        not is_exportable(hand)
        or len(set(names)) < len(names)
        or any(p.blind > hand.big_blind for p in players)
    ):
        return None
    index_of = {player.seat: index for index, player in enumerate(players)}
    moves = [(index_of[move.seat], move) for _, move in moves_by_chips(hand)]
    put_in = [player.blind for player in players]
    for index, move in moves:
        put_in[index] += move.added
    folds = {index: move.street for index, move in moves if move.kind == "fold"}
    live = [index for index in range(len(players)) if index not in folds]
    staked = matched(put_in)
    if (len(live) > 1 and len(hand.board) < 5) or not (pots := _pots(hand, staked, live)):
        return None
    returned = [
        f"Uncalled bet (${put_in[index] - chips}) returned to {names[index]}"
        for index, chips in enumerate(staked)
        if put_in[index] > chips
    ]
    lines = [
        *_opening(hand, number, names),
        *_streets(hand, names, moves, returned),
        *_showdown(hand, names, live, pots),
        *_summary(hand, names, folds, put_in, pots),
    ]
    # No name holds a dollar sign, which is escaped.
    return _CHIPS.sub(lambda chips: _dollars(int(chips[1]), scale), "\n".join(lines)) + "\n\n\n"


def _dollars(chips: int, scale: int) -> str:
    whole, fraction = divmod(chips, scale)
    return f"${whole}.{fraction:0{len(str(scale)) - 1}}" if fraction else f"${whole}"


def hand_numbers(path: Path) -> Iterator[int | None]:
    """Of each hand in a file, and None for a paragraph that is not a hand."""
    after_blank = True
    for line in read_lines(path):
        if found := _FIRST_LINE.match(line):
            yield int(found[1])
        elif after_blank and line.strip():
            yield None
        after_blank = not line.strip()


def _escaped(name: str) -> str:
    """Percent-encoded, so that different names stay different."""
    return _UNSAFE.sub(lambda c: "%" + c[0].encode(errors="surrogatepass").hex("%").upper(), name) or "%"


def _pots(hand: FinishedHand, staked: Sequence[int], live: Sequence[int]) -> list[_Pot]:
    """The main pot first. The cards say who wins each pot, and the final stacks who got an odd chip."""
    players = hand.players
    due = {
        index: player.final_stack - (player.start_stack or 0) + staked[index]
        for index, player in enumerate(players)
        if player.final_stack is not None
    }
    ranks = {index: _rank(hand, players[index]) if due.get(index, 1) else -1 for index in live}
    if len(due) < len(players) and (sum(staked) != hand.pot or (live[1:] and max(ranks.values()) < 1)):
        return []
    pots = []
    won: Counter[int] = Counter()
    for chips, eligible in side_pots(staked, live):
        best = max(ranks[index] for index in eligible)
        winners = [index for index in eligible if ranks[index] == best]
        shares = dict.fromkeys(winners, chips // len(winners))
        won.update(shares)
        pots.append((shares, chips % len(winners)))
    for shares, odd_chips in reversed(pots):
        for _ in range(odd_chips):
            lucky = next((index for index in shares if won[index] < due.get(index, 0)), min(shares))
            shares[lucky] += 1
            won[lucky] += 1
    if any(won[index] != chips for index, chips in due.items()):
        return []
    sides = ["side pot"] if len(pots) == 2 else [f"side pot-{n}" for n in range(1, len(pots))]
    names = ["main pot" if sides else "pot", *sides]
    return [_Pot(name, shares) for name, (shares, _) in zip(names, pots, strict=False)]


def _rank(hand: FinishedHand, player: HandPlayer) -> int:
    return hand_rank(parse_cards((*player.shown, *hand.board))) if player.shown and hand.board[4:] else 0


def _blinds(hand: FinishedHand) -> dict[int, str]:
    """Heads-up, the big blind is the first to play after the flop."""
    order = (1, 0) if len(hand.players) == 2 else (0, 1)
    posters = [index for index in order if hand.players[index].blind]
    return dict(zip(posters, ("small blind", "big blind")[2 - len(posters) :], strict=True))


def _by_seat(hand: FinishedHand) -> list[tuple[int, HandPlayer]]:
    return sorted(enumerate(hand.players), key=lambda pair: pair[1].seat)


def _opening(hand: FinishedHand, number: int, names: Sequence[str]) -> Iterator[str]:
    at = max(time_of(hand) or _NO_TIME, _NO_TIME)
    utc, eastern = (
        f"{t:%Y/%m/%d} {t.hour}:{t:%M:%S}" for t in (at, at.astimezone(ZoneInfo("America/New_York")))
    )
    stakes = f"${hand.small_blind}/${hand.big_blind} USD"
    yield f"PokerStars Hand #{number}:  Hold'em No Limit ({stakes}) - {utc} UTC [{eastern} ET]"
    seats = max(6, *(player.seat + 1 for player in hand.players))
    table = _escaped(hand.table_id or "sixmax")
    yield f"Table '{table}' {seats}-max Seat #{hand.players[-1].seat + 1} is the button"
    for index, player in _by_seat(hand):
        yield f"Seat {player.seat + 1}: {names[index]} (${player.start_stack} in chips)"
    newcomers = {
        index: "small blind" if player.blind < hand.big_blind else "big blind"
        for index, player in enumerate(hand.players)
        if index > 1 and player.blind
    }
    for index, blind in (_blinds(hand) | newcomers).items():
        player = hand.players[index]
        all_in = " and is all-in" * (player.blind == player.start_stack)
        yield f"{names[index]}: posts {blind} ${player.blind}{all_in}"
    yield "*** HOLE CARDS ***"
    for name, player in zip(names, hand.players, strict=True):
        if hand.hole and player.seat == hand.hero_seat:
            yield f"Dealt to {name} {_cards(hand.hole)}"


def _streets(
    hand: FinishedHand, names: Sequence[str], moves: Sequence[tuple[int, Move]], returned: Sequence[str]
) -> Iterator[str]:
    last_street = moves[-1][1].street if moves else "preflop"
    for street in STREETS:
        bet = max(player.blind for player in hand.players) if street == "preflop" else 0
        if street != "preflop" and (cards := hand.board[BOARD_SLICES[street]]):
            before = hand.board[: BOARD_SLICES[street].start]
            yield f"*** {street.upper()} *** " + " ".join(map(_cards, filter(None, (before, cards))))
        for index, move in moves:
            if move.street == street:
                if move.forced:
                    yield f"{names[index]} has timed out"
                yield f"{names[index]}: {_words(move, bet)}" + " and is all-in" * move.all_in
                bet = max(bet, move.total)
        if street == last_street:
            yield from returned


def _words(move: Move, bet: int) -> str:
    if move.kind == "raise":
        return f"raises ${move.total - bet} to ${move.total}" if bet else f"bets ${move.total}"
    return f"calls ${move.added}" if move.kind == "call" else f"{move.kind}s"


def _showdown(
    hand: FinishedHand, names: Sequence[str], live: Sequence[int], pots: Sequence[_Pot]
) -> Iterator[str]:
    if len(live) > 1:
        yield "*** SHOW DOWN ***"
        for index in sorted(live, key=lambda index: hand.players[index].shown is None):
            if shown := hand.players[index].shown:
                yield f"{names[index]}: shows {_cards(shown)} ({describe((*shown, *hand.board))})"
            elif not any(index in pot.shares for pot in pots):
                yield f"{names[index]}: mucks hand"
    for pot in reversed(pots):
        for index, chips in pot.shares.items():
            yield f"{names[index]} collected ${chips} from {pot.name}"
    if len(live) == 1:
        shown = hand.players[live[0]].shown
        yield f"{names[live[0]]}: " + (f"shows {_cards(shown)}" if shown else "doesn't show hand")


def _summary(
    hand: FinishedHand,
    names: Sequence[str],
    folds: Mapping[int, str],
    put_in: Sequence[int],
    pots: Sequence[_Pot],
) -> Iterator[str]:
    yield "*** SUMMARY ***"
    sizes = {pot.name.capitalize(): sum(pot.shares.values()) for pot in pots}
    parts = "".join(f" {name} ${chips}." for name, chips in sizes.items()) if len(pots) > 1 else ""
    yield f"Total pot ${sum(sizes.values())}{parts} | Rake $0"
    if hand.board:
        yield f"Board {_cards(hand.board)}"
    blinds = _blinds(hand)
    for index, player in _by_seat(hand):
        won = sum(pot.shares.get(index, 0) for pot in pots)
        if folds.get(index) == "preflop":
            fate = "folded before Flop" + " (didn't bet)" * (not put_in[index])
        elif index in folds:
            fate = f"folded on the {folds[index].capitalize()}"
        elif player.shown and len(hand.players) - len(folds) > 1:
            result = f"won (${won})" if won else "lost"
            fate = f"showed {_cards(player.shown)} and {result} with {describe((*player.shown, *hand.board))}"
        else:
            fate = f"collected (${won})" if won else "mucked"
        roles = " (button)" * (player is hand.players[-1]) + (
            f" ({blinds[index]})" if index in blinds else ""
        )
        yield f"Seat {player.seat + 1}: {names[index]}{roles} {fate}"


def _cards(cards: Sequence[str]) -> str:
    return f"[{' '.join(cards)}]"


def describe(cards: Sequence[str]) -> str:
    """The best five of the cards in PokerStars' words, such as "two pair, Kings and Fours"."""
    five = max(combinations(parse_cards(cards), 5), key=hand_rank)
    if hand_rank(five) == BEST_RANK:
        return "a Royal Flush"
    counts = Counter(card // 4 for card in five)
    ranks = [_RANK_NAMES[rank] for rank in sorted(counts, key=lambda r: (counts[r], r), reverse=True)]
    first, second = (name + ("es" if name == "Six" else "s") for name in ranks[:2])
    run = "Ace to Five" if ranks[:2] == ["Ace", "Five"] else f"{ranks[-1]} to {ranks[0]}"
    return {
        "High card": f"high card {ranks[0]}",
        "One pair": f"a pair of {first}",
        "Two pair": f"two pair, {first} and {second}",
        "Three of a kind": f"three of a kind, {first}",
        "Straight": f"a straight, {run}",
        "Flush": f"a flush, {ranks[0]} high",
        "Full house": f"a full house, {first} full of {second}",
        "Four of a kind": f"four of a kind, {first}",
        "Straight flush": f"a straight flush, {run}",
    }[category_name(hand_rank(five))]
