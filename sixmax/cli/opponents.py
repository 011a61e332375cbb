"""`sixmax opponents`."""

from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict, astuple

from sixmax.cli.output import print_json, progress_bar, say
from sixmax.cli.results import DataDirOption, store_in
from sixmax.cli.study_views import JsonOption, short_id, show, show_chart, show_table
from sixmax.lab.study.hands import require_bot
from sixmax.lab.study.opponents import MIN_HANDS_TO_JUDGE, Account, Accounts, Dossier, dossier
from sixmax_actors.storage.store_reader import StoreReader, look_up
from sixmax_actors.support.text import counted

if TYPE_CHECKING:
    from sixmax.lab.study.reads import StoredRead

_STAT_NAMES = {"vpip": "VPIP", "pfr": "PFR", "three_bet": "3-bet", "fold_to_three_bet": "Fold to 3-bet"}
_SIZE_NAMES = ("Open", "Preflop reraise", "Bet", "Raise")


def opponents(
    name: Annotated[str | None, typer.Argument(help="Show how this opponent plays.")] = None,
    data_dir: DataDirOption = None,
    bot: Annotated[str | None, typer.Option(help="Only this bot's hands, and its read.")] = None,
    top: Annotated[
        int, typer.Option(min=1, help="Opponents at each end of the list, or hands that one showed.")
    ] = 10,
    as_json: JsonOption = False,
) -> None:
    """List who pays the bots and who beats them, or show how one opponent plays."""
    path = store_in(data_dir)
    if name is None:
        accounts = Accounts()
        with StoreReader(path, say) as store, progress_bar() as bar:
            task = bar.add_task("Hands", total=None)
            require_bot(store, bot)
            for stored in bar.track(store.hands(bot, decisions=False), store.count_hands(bot), task_id=task):
                accounts.add(stored.hand)
        ranked = accounts.best_payer_first()
        print_json(ranked) if as_json else _show_list(ranked, top)
        return

    found = look_up(path, lambda store: dossier(store, name, bot, top), say)
    if not as_json:
        # First, since the read has to wait for Numba to load.
        _show_dossier(found)
        show()

    from sixmax.lab.study.reads import stored_read

    read = look_up(path, lambda store: stored_read(store, next(iter(found.hands_by_bot)), name), say)
    if as_json:
        print_json(asdict(found) | {"read": read})
    else:
        _show_read(read) if read else show("The model keeps no read of this player.")


def _show_list(ranked: list[Account], top: int) -> None:
    ends = ranked if len(ranked) <= 2 * top else ranked[:top] + ranked[-top:]
    show_table(
        ("Opponent", ">Hands", ">We won", ">bb/100", ">95% interval", ">Verdict"),
        (
            (a.name, f"{a.hands:,}", f"{a.chips:+,}", f"{a.bb_per_100:+z,.0f}", _interval(a), a.verdict or "")
            for a in ends
        ),
    )
    more = f"; these are the {top} at each end (see --top)" if len(ends) < len(ranked) else ""
    show()
    show(f"{counted(len(ranked), 'opponent')}{more}. Where there is no verdict, it may be luck.")


def _interval(account: Account) -> str:
    return "{:+z,.0f} to {:+z,.0f}".format(*account.ci95) if account.ci95 else "-"


def _show_dossier(found: Dossier) -> None:
    account = found.account
    show(account.name, style="bold")
    show(
        f"We won {account.chips:+,} chips from them in {counted(account.hands, 'hand')}: "
        f"{account.bb_per_100:+z,.0f} bb/100 (95% interval {_interval(account)})."
        + " So few hands make that interval too narrow."
        * (account.hands < MIN_HANDS_TO_JUDGE)
    )
    show()
    show_table(
        ("Count", ">Times", ">Out of", ">Share", ">95% interval", ">Field"),
        (
            (
                _STAT_NAMES.get(stat) or stat.replace("_", " ").capitalize(),
                f"{count.times:,}",
                f"{count.opportunities:,}",
                f"{count.times / count.opportunities:.0%}" if count.opportunities else "-",
                "{:z.0%} to {:.0%}".format(*count.ci95) if count.ci95 else "-",
                "-" if count.field is None else f"{count.field:.0%}",
            )
            for stat, count in found.counts.items()
        ),
    )
    if found.shown:
        show()
        show_table(
            ("Hand", ">Seat", ">Showed", ">Board", "Their moves"),
            (
                (short_id(h.hand_id), h.position, "".join(h.cards), "".join(h.board), h.line)
                for h in found.shown
            ),
        )


def _show_read(read: "StoredRead") -> None:
    styles = ", ".join(f"{style} {share:.0%}" for style, share in read.styles.items() if share >= 0.005)
    show(f"{read.bot}'s read, from {read.hands:,.0f} hands: {styles}. Trust: {read.trust:.0%}.", style="bold")
    show()
    sizes = zip(_SIZE_NAMES, astuple(read.sizes), astuple(read.strangers_sizes), strict=True)
    show_table(
        ("Size, of the pot", ">Theirs", ">A stranger's"),
        ((kind, f"{theirs:.0%}", f"{usual:.0%}") for kind, theirs, usual in sizes),
    )
    for what, hands in read.ranges.items():
        show()
        show(f"{what.capitalize()}: {hands.summary}", style="bold")
        show_chart(
            {name: f"{100 * weight:.0f}" if weight > 0.005 else "." for name, weight in hands.weights.items()}
        )
    show("The likeliest hand weighs 100. Suited hands are above the diagonal.", style="dim")
