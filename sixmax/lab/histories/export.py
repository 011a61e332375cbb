"""Writes hands to a file, which replaces only a file whose hands are all in it."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sixmax.lab.histories import phh_writer, pokerstars, spreadsheet
from sixmax.lab.histories.phh import read_phh
from sixmax.lab.histories.sources import SourcedHand, hand_key
from sixmax_actors.support.output_file import output_file
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.hands import FinishedHand

OnProblem = Callable[[str], None]


class FileFormat(NamedTuple):
    name: str
    suffix: str
    text_of: Callable[[SourcedHand, int], str | None]
    """Given the hand's place in the file, from 1. None if the format cannot hold the hand."""
    numbers_in: Callable[[Path, OnProblem], Iterator[int]]
    """The `hand_number` of each hand in a file."""
    header: str = ""


def hand_number(hand: FinishedHand) -> int:
    """The same in every export, so that a tracker knows a repeat. A spreadsheet keeps its 15 digits."""
    return int.from_bytes(hand_key(hand)[:6])


def _phh_text(found: SourcedHand, place: int) -> str | None:
    if found.phh_table is not None:
        return phh_writer.format_table(found.phh_table | {"_hand_id": found.hand.hand_id}, place)
    return phh_writer.format_hand(found.hand, place) if phh_writer.is_exportable(found.hand) else None


def _hands_only(numbers: Iterable[int | None], on_problem: OnProblem) -> Iterator[int]:
    for number in numbers:
        if number is None:
            on_problem("some text that is not a hand")
        else:
            yield number


FORMATS = {
    "phh": FileFormat(
        "PHH",
        ".phhs",
        _phh_text,
        lambda path, on_problem: (hand_number(old.hand) for old in read_phh(path, on_problem)),
    ),
    "pokerstars": FileFormat(
        "PokerStars",
        ".txt",
        lambda found, _: pokerstars.format_hand(found.hand, hand_number(found.hand), found.scale),
        lambda path, on_problem: _hands_only(pokerstars.hand_numbers(path), on_problem),
    ),
    "csv": FileFormat(
        "sixmax CSV",
        ".csv",
        lambda found, _: spreadsheet.format_hand(found.hand, hand_number(found.hand), found.scale),
        lambda path, on_problem: _hands_only(spreadsheet.hand_numbers(path), on_problem),
        spreadsheet.HEADER,
    ),
}


def export_hands(
    hands: Iterable[SourcedHand], path: Path, form: FileFormat, *, force: bool = False
) -> tuple[int, int]:
    """Gives the number of hands written, and of those left out because the format cannot hold them."""
    if path.suffix.lower() == ".phh":
        raise SixmaxError(
            f"other tools read a .phh file as one hand, so name it {path.with_suffix(form.suffix)}"
        )

    def is_of_format(old: Path) -> bool:
        return next(form.numbers_in(old, lambda _: None), None) is not None

    numbers: set[int] = set()
    written = left_out = 0
    with output_file(path, f"a {form.name} file", is_of_format, force=force) as draft:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(form.header)
            for found in hands:
                if (text := form.text_of(found, written + 1)) is None:
                    left_out += 1
                    continue
                file.write(text)
                written += 1
                numbers.add(hand_number(found.hand))
        if not written:
            raise SixmaxError(f"there is no whole hand to export that a {form.name} file can hold")
        if not force and path.exists():
            _require_all_kept(path, form, numbers)
    return written, left_out


def _require_all_kept(path: Path, form: FileFormat, numbers: set[int]) -> None:
    unreadable: list[str] = []
    lost = sum(number not in numbers for number in form.numbers_in(path, unreadable.append))
    if unreadable:
        raise SixmaxError(
            f"{path} is left alone, as it holds what cannot be copied ({unreadable[0]}): "
            "name another file, or pass --force"
        )
    if lost:
        as_input = "give it as an input too, " * (form is FORMATS["phh"])
        raise SixmaxError(
            f"{path} is left alone, as the export lacks {lost:,} of its hands: "
            f"{as_input}name another file, or pass --force"
        )
