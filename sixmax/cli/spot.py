"""`sixmax spot`."""

import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict, replace
from typer import Option

from sixmax import spots
from sixmax.cli.output import print_json, progress_bar, say
from sixmax.cli.results import DataDirOption, store_in
from sixmax.cli.study_views import JsonOption, show, show_chart, show_decision, show_section
from sixmax.engine import Engine
from sixmax.lab.study.hands import require_bot
from sixmax_actors.storage.store_reader import StoreReader, look_up
from sixmax_poker.cards.deck import (
    CARD_NAMES,
    CLASS_NAMES,
    COMBO_CARDS,
    COMBO_CLASS,
    live_combos,
    parse_cards,
)
from sixmax_schemas.decision import DecisionRecord, DecisionSnapshot
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.poker import POSITIONS
from sixmax_schemas.reads import ModelState

_MARKS = {"fold": ".", "check": "x", "call": "c", "all_in": "all"}

Hole = tuple[str, str]


def spot(
    hole: Annotated[
        str | None, typer.Argument(help="Such as AhKd or AKs. With none, every hand is charted.")
    ] = None,
    position: Annotated[str, Option(help="Whose turn it is.")] = "BTN",
    moves: Annotated[
        str,
        Option(help="So far, such as 'BTN opens 2.5bb, BB calls / BB bets 60'. The blinds are 10 and 20."),
    ] = "",
    board: Annotated[str, Option(metavar="CARDS", help="Three to five cards, after the flop.")] = "",
    stack_bb: Annotated[float, Option(help="Everyone's stack at the start, in big blinds.")] = 100,
    policy: Annotated[str, Option(metavar="NAME", help="The policy that decides.")] = "default",
    against: Annotated[str | None, Option(metavar="NAME", help="Show where this policy differs.")] = None,
    opponent: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Use this player's stored read: in every seat, or in one as BB=NAME."),
    ] = None,
    data_dir: DataDirOption = None,
    bot: Annotated[str | None, Option(help="Whose reads. By default, the first that has them.")] = None,
    seed: Annotated[int, Option(min=0, max=2**63 - 1, help="For a policy that mixes its actions.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Show what a policy does in a spot that you type, and why. With no cards, chart every hand."""
    if not opponent and (bot or data_dir):
        raise SixmaxError("--bot and --data-dir say where to find a read, so they go with --opponent")
    holes = _one_of_each_kind(parse_cards(board))
    kind = (hole or "")[:2].upper() + (hole or "")[2:].lower()
    if f"{kind}s" in CLASS_NAMES:
        raise SixmaxError(f"say whether {kind} is suited: {kind}s or {kind}o")
    cards = holes.get(kind, hole) if hole is not None else next(iter(holes.values()))
    turn = spots.spot(cards, position, moves, board, stack_bb=stack_bb, seed=seed)
    reads = _stored_reads(opponent, data_dir, bot) if opponent else None
    turns = (
        {kind: turn} if hole is not None else {kind: replace(turn, hole=each) for kind, each in holes.items()}
    )
    names = [policy] if against is None else [policy, against]
    # What a user's policy prints must not spoil the JSON.
    with redirect_stdout(sys.stderr):
        engines = [Engine(name, seed, reads=reads) for name in names]
        decided = [_decide(engine, turns) for engine in engines]
    differ = [kind for kind in turns if _words(decided[0][kind]) != _words(decided[-1][kind])]
    if as_json:
        answers = [
            {"policy": name, "policy_version": engine.policy_version}
            | (
                _json(records[kind])
                if hole is not None
                else {"chart": {k: _json(r) for k, r in records.items()}}
            )
            for name, engine, records in zip(names, engines, decided, strict=True)
        ]
        other = (
            {"against": answers[1], "differs": differ if hole is None else bool(differ)} if against else {}
        )
        print_json({"snapshot": asdict(turn) | ({} if hole else {"hole": None})} | answers[0] | other)
        return

    from sixmax.lab.replay.show import fact_lines

    first, *facts = fact_lines(turn)
    show_section(
        "Facts", [first if hole else f"{turn.position} {'on ' * bool(board)}{' '.join(turn.board)}", *facts]
    )
    for name, records in zip(names, decided, strict=True):
        show()
        if hole is not None:
            show(f"{name}: {_words(records[kind])}", style="bold")
            show_decision(records[kind])
        else:
            show(f"{name}: {_shares(records, turn)}", style="bold")
            same = set() if records is decided[0] else records.keys() - differ
            show_chart(
                {k: "=" if k in same else _MARKS.get(r.action, str(r.amount)) for k, r in records.items()}
            )
    if hole is None:
        show()
        show(". fold, x check, c call, a number: bet or raise to it. Suited is above.", style="dim")
        if against:
            show(f"They differ with {len(differ)} of {len(turns)} hands; = marks the rest.")


def _one_of_each_kind(board: tuple[int, ...]) -> dict[str, Hole]:
    """Of each starting hand that the board leaves possible, the combo that matches its suits least."""
    suits = Counter(card % 4 for card in board)
    holes: dict[str, Hole] = {}
    possible = live_combos(board)
    for place, name in enumerate(CLASS_NAMES):
        if combos := COMBO_CARDS[possible & (place == COMBO_CLASS)].tolist():
            low, high = min(combos, key=lambda combo: sum(suits[card % 4] for card in combo))
            holes[name] = CARD_NAMES[high], CARD_NAMES[low]
    return holes


def _stored_reads(opponents: list[str], data_dir: Path | None, bot: str | None) -> ModelState:
    """Filed under the positions, which are the players' names in a spot."""
    from sixmax.lab.study.reads import has_read, reads_of

    seated: dict[str, str] = {}
    for text in opponents:
        seat, _, name = text.partition("=")
        if name and seat.upper() in POSITIONS:
            seated[seat.upper()] = name
        else:
            seated = dict.fromkeys(POSITIONS, text) | seated

    def find(store: StoreReader) -> ModelState:
        require_bot(store, bot)
        for each in [bot] if bot else store.bots():
            state = reads_of(store, each, seated)
            if all(has_read(state, seat) for seat in seated):
                say(f"The reads are {each}'s.")
                return state
        names = " and ".join(f"{name!r:.60}" for name in dict.fromkeys(seated.values()))
        seats = f". The positions are {', '.join(POSITIONS)}" * ("=" in names)
        raise SixmaxError(
            f"{f'{bot} has no' if bot else 'no bot has a'} read of {names}: see `sixmax opponents`{seats}"
        )

    return look_up(store_in(data_dir), find, say)


def _decide(engine: Engine, turns: dict[str, DecisionSnapshot]) -> dict[str, DecisionRecord]:
    records, tracebacks = {}, []
    with progress_bar() as bar:
        for kind, turn in bar.track(turns.items(), description="Hands"):
            records[kind] = engine.decide(turn)
            tracebacks.append(engine.last_traceback)
    if failed := [record for record in records.values() if record.rung != "policy"]:
        say(
            f"{engine.policy_version} fell back with {len(failed)} of {len(records)} hands, "
            f"first with {''.join(failed[0].snapshot.hole)}: {failed[0].error}\n"
            f"{next(filter(None, tracebacks), '')}".rstrip()
        )
    return records


def _words(record: DecisionRecord) -> str:
    return record.action if record.amount is None else f"{record.action} {record.amount}"


def _shares(records: dict[str, DecisionRecord], turn: DecisionSnapshot) -> str:
    """Each action's share of the combos."""
    kinds = COMBO_CLASS[live_combos(parse_cards(turn.board))]
    actions = Counter(records[CLASS_NAMES[kind]].action for kind in kinds)
    return ", ".join(f"{action} {count / len(kinds):.0%}" for action, count in actions.most_common())


def _json(record: DecisionRecord) -> dict[str, object]:
    return asdict(record.intent) | {
        "hole": record.snapshot.hole,
        "action": record.action,
        "amount": record.amount,
        "policy_version": record.policy_version,
        "rung": record.rung,
        "error": record.error,
        "violations": record.violations,
    }
