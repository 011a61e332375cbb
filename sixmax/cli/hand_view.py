"""`--show`: each hand as it ends, with the bot's reason beside each of its moves."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from rich.console import Console
from rich.text import Text

from sixmax.cli.study_views import short_id
from sixmax.lab.report.pots import move_index, move_words, shown_hand
from sixmax_actors.support.text import printable
from sixmax_schemas.decision import DecisionRecord
from sixmax_schemas.events import ActionSent, Event, HandFinished
from sixmax_schemas.hands import FinishedHand
from sixmax_schemas.poker import STREET_BY_BOARD_SIZE

_BOARD_SIZES = {street: size for size, street in STREET_BY_BOARD_SIZE.items()}


class HandPrinter:
    """Prints whole hands, so that those of several bots do not interleave."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._records: dict[str, list[DecisionRecord]] = defaultdict(list)

    def observe(self, bot: str, event: Event) -> None:
        if isinstance(event, ActionSent):
            self._records[bot].append(event.record)
        elif isinstance(event, HandFinished) and event.hand.hero_seat is not None:
            records = [r for r in self._records.pop(bot, []) if r.snapshot.hand_id == event.hand.hand_id]
            lines = (Text(printable(line), style) for line, style in _lines(bot, event.hand, records))
            self._console.print(Text("\n").join(lines), soft_wrap=True)


def _lines(bot: str, hand: FinishedHand, records: list[DecisionRecord]) -> Iterator[tuple[str, str]]:
    players = {player.seat: player for player in hand.players}
    names = {
        seat: f"{p.position:<4}{bot if seat == hand.hero_seat else p.name}" for seat, p in players.items()
    }
    reasons = {move_index(hand, record): _reason(record) for record in records}
    yield f"Hand {short_id(hand.hand_id)}: {bot} holds {' '.join(hand.hole or ('?', '?'))}", "bold"
    for street, moves in groupby(enumerate(hand.moves), key=lambda numbered: numbered[1].street):
        yield f"  {street} {' '.join(hand.board[: _BOARD_SIZES[street]])}".rstrip(), "cyan"
        for index, move in moves:
            line = f"    {names.get(move.seat, '?')} {move_words(move)}"
            yield (f"{line}  <- {reasons[index]}", "bold") if index in reasons else (line, "dim")
    if shown := [player for player in hand.players if player.shown]:
        yield f"  showdown {' '.join(hand.board)}", "cyan"
        for player in shown:
            cards = f"{' '.join(player.shown or ())}  {shown_hand(player, hand.board)}".rstrip()
            yield f"    {names[player.seat]} shows {cards}", ""
    if hand.profit is None:
        yield f"  pot {hand.pot:,}; part of the hand was missed, so it is unpriced", ""
    else:
        yield f"  pot {hand.pot:,}; {bot} {hand.profit:+,}", "green" if hand.profit > 0 else ""
    yield "", ""


def _reason(record: DecisionRecord) -> str:
    reason = record.intent.reason or "no reason given"
    return reason if record.rung == "policy" else f"{reason} (fell back to {record.rung}: {record.error})"
