"""Writes hands to a `.phhs` file, which replaces only a file whose hands are all in it."""

from collections.abc import Iterable
from pathlib import Path

from sixmax.lab.histories.phh import read_phh
from sixmax.lab.histories.phh_writer import format_hand, format_table, is_exportable
from sixmax.lab.histories.sources import SourcedHand, hand_key
from sixmax_actors.support.output_file import output_file
from sixmax_schemas.errors import SixmaxError


def export_phh(hands: Iterable[SourcedHand], path: Path, *, force: bool = False) -> tuple[int, int]:
    """Gives the number of hands written, and of those left out because PHH cannot hold them."""
    if path.suffix.lower() == ".phh":
        raise SixmaxError(f"other tools read a .phh file as one hand, so name it {path.with_suffix('.phhs')}")
    written: set[bytes] = set()
    left_out = 0
    with output_file(path, "a PHH file", _is_phh, force=force) as draft:
        with draft.open("w", encoding="utf-8") as file:
            for hand, _, table, _ in hands:
                if table is None and not is_exportable(hand):
                    left_out += 1
                    continue
                written.add(hand_key(hand))
                if table is None:
                    file.write(format_hand(hand, len(written)))
                else:
                    file.write(format_table(table | {"_hand_id": hand.hand_id}, len(written)))
        if not written:
            raise SixmaxError("there is no whole hand to export")
        if not force and path.exists():
            _require_all_kept(path, written)
    return len(written), left_out


def _is_phh(path: Path) -> bool:
    return next(read_phh(path, lambda _: None), None) is not None


def _require_all_kept(path: Path, written: set[bytes]) -> None:
    unreadable: list[str] = []
    lost = sum(hand_key(old.hand) not in written for old in read_phh(path, unreadable.append))
    if unreadable:
        raise SixmaxError(
            f"{path} is left alone, as it holds a hand that cannot be copied ({unreadable[0]}): "
            "name another file, or pass --force"
        )
    if lost:
        raise SixmaxError(
            f"{path} is left alone, as the export lacks {lost:,} of its hands: give it as an input too, "
            "name another file, or pass --force"
        )
