"""`sixmax arena`: a local Open Poker for any client."""

import asyncio
import secrets
import signal
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer
from rich.table import Column, Table

from sixmax.arena.ledger import Ledger
from sixmax.arena.settings import ArenaSettings
from sixmax.cli.field import FieldOption, TrustOption
from sixmax.cli.output import out, print_json, say
from sixmax_schemas.errors import SixmaxError

FAULT_EVERY_HANDS = 20


def arena(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="For both the socket and REST; 0 picks one.")
    ] = 8765,
    field: FieldOption = "league",
    trust: TrustOption = None,
    seed: Annotated[int | None, typer.Option(help="Repeats an earlier run's deals.")] = None,
    paced: Annotated[bool, typer.Option("--paced", help="Keep the venue's pauses.")] = False,
    time_scale: Annotated[float, typer.Option(help="Multiplies every wait and rate window.")] = 1.0,
    faults: Annotated[bool, typer.Option("--faults", help="Make trouble about every 20 hands.")] = False,
    fault_every: Annotated[int | None, typer.Option(min=1, help="The same, about every N hands.")] = None,
    key: Annotated[list[str] | None, typer.Option(help="Accept only these made-up keys. Repeat it.")] = None,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Print one JSON line with the URLs, and one with the counts at the end."),
    ] = False,
) -> None:
    """Serve Open Poker's protocol on loopback, for any client."""
    from sixmax.simulator.fields import get_field

    if not 1e-6 <= time_scale <= 1000:
        raise SixmaxError("--time-scale must be from 0.000001 to 1000")
    settings = ArenaSettings(
        port=port,
        field=get_field(field, trust or ()),
        seed=secrets.randbelow(10**9) if seed is None else seed,
        paced=paced,
        time_scale=time_scale,
        fault_every_hands=fault_every or (FAULT_EVERY_HANDS if faults else None),
        keys=tuple(key) if key else None,
    )
    counts = {ledger.name: _counts(ledger) for ledger in asyncio.run(_serve(settings, field, as_json))}
    if as_json:
        print_json({"bots": counts})
    elif counts:
        out.print(_summary(counts))


async def _serve(settings: ArenaSettings, field: str, as_json: bool) -> list[Ledger]:
    from sixmax.arena.server import open_arena

    async with open_arena(settings) as running:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        if as_json:
            print_json({"url": running.url, "rest_url": running.rest_url, "seed": settings.seed})
        else:
            out.print(f"Socket: {running.url}\nREST:   {running.rest_url}")
        accepted = "Any key is accepted" if settings.keys is None else "Only the listed keys are accepted"
        say(f"Field {field}, seed {settings.seed}. {accepted}. Ctrl-C stops.")
        # An opponent's policy may print.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            await stop.wait()
    return running.ledgers()


def _counts(ledger: Ledger) -> dict[str, int]:
    return {
        "hands": len(ledger.hands),
        "chips": ledger.profit,
        "turns": ledger.offered,
        "missed": ledger.missed,
        "twice": ledger.answered_twice,
        "illegal": ledger.illegal,
        "rejected": ledger.rejected.total(),
        "faults": ledger.faults.total(),
    }


def _summary(counts: dict[str, dict[str, int]]) -> Table:
    table = Table(
        "Bot", *(Column(key.title(), justify="right") for key in next(iter(counts.values()))), box=None
    )
    for bot, each in counts.items():
        table.add_row(bot, *(f"{n:+,}" if key == "chips" else f"{n:,}" for key, n in each.items()))
    return table
