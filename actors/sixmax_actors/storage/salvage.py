"""Save the rows of a damaged store, by carving them out of its pages.

SQLite reaches a row through the file's header, the schema and a tree of interior pages, so one bad page can
hide a whole table. This reads every leaf page on its own instead, as https://sqlite.org/fileformat2.html
lays them out, and keeps each record that is an intact row of some table.
"""

import os
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median_low
from typing import Any, BinaryIO

from sixmax_actors.storage import tables
from sixmax_actors.storage.tables import PAGE_BYTES, Row
from sixmax_schemas.hands import FinishedHand

_TABLE_LEAF = 13
_LOG_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_UNREADABLE = (OSError, ValueError, LookupError, struct.error)


def salvage(path: Path, into: sqlite3.Connection) -> None:
    """Fill an empty database with what can be saved."""
    tables.migrate(into, 0)
    with into, path.open("rb") as file:
        into.execute("BEGIN")
        tables.merge(into, _of_real_bots(_rows(_Pages(file, Path(f"{path.resolve()}-wal")))))
        # A bot numbers its hands on from its count, so one that has lost it takes its last hand's number.
        uncounted = (
            "SELECT bot, data, max(id) FROM hands WHERE bot NOT IN (SELECT bot FROM models) GROUP BY bot"
        )
        for bot, data, _ in into.execute(uncounted).fetchall():
            tables.insert(
                into, "models", {"bot": bot, "hands_seen": tables.decode(data, FinishedHand).number}
            )


class _Pages:
    """By number, from 1. A page that the write-ahead log has committed is newer than the file's."""

    def __init__(self, file: BinaryIO, log: Path) -> None:
        self._file = file
        self._logged: dict[int, bytes] = {}
        with suppress(OSError), log.open("rb") as frames:
            salt, uncommitted = frames.read(_LOG_HEADER_BYTES)[16:24], {}
            frame_bytes = _FRAME_HEADER_BYTES + PAGE_BYTES
            # Frames with another salt are left over from before the log last began again.
            while len(frame := frames.read(frame_bytes)) == frame_bytes and frame[8:16] == salt:
                number, commits = struct.unpack_from(">II", frame)
                uncommitted[number] = frame[_FRAME_HEADER_BYTES:]
                if commits:
                    self._logged |= uncommitted
                    uncommitted.clear()
        in_file = range(1, os.fstat(file.fileno()).st_size // PAGE_BYTES + 1)
        self.numbers = sorted({*in_file, *self._logged})

    def __getitem__(self, number: int) -> bytes:
        return self._logged.get(number) or os.pread(
            self._file.fileno(), PAGE_BYTES, (number - 1) * PAGE_BYTES
        )


def _rows(pages: _Pages) -> Iterator[tuple[str, Row]]:
    """Each table's rows in the order written. A page is placed by its middle id, as any one may be bad."""
    leaves = []
    for number in pages.numbers:
        with suppress(*_UNREADABLE):
            leaves.append((median_low(row_id for row_id, _, _ in _cells(pages[number])), number))
    shapes = [
        (table, tables.layout(n)[table]) for n in range(tables.VERSION, 0, -1) for table in tables.TABLES
    ]
    for _, number in sorted(leaves):
        page = pages[number]
        for _, at, length in _cells(page):
            try:
                values = _record(_payload(pages, page, at, length))
            except _UNREADABLE:
                continue
            for table, columns in shapes:
                if len(columns) == len(values) and tables.is_intact(table, row := _named(columns, values)):
                    yield table, row
                    break


def _named(columns: list[tables.Column], values: list[Any]) -> Row:
    # SQLite writes a REAL that is a whole number as an integer.
    return {
        column.name: float(value) if column.type == "REAL" and isinstance(value, int) else value
        for column, value in zip(columns, values, strict=True)
    }


def _of_real_bots(rows: Iterator[tuple[str, Row]]) -> Iterator[tuple[str, Row]]:
    """Without a checksum, damage to a bot's name shows only as a name that no other row has."""
    first_rows: dict[str, list[tuple[str, Row]]] = {}
    for table, row in rows:
        if "bot" in row:
            if row["bot"] not in first_rows and row.get("checksum") is None:
                first_rows[row["bot"]] = [(table, row)]
                continue
            yield from first_rows.get(row["bot"], ())
            first_rows[row["bot"]] = []
        yield table, row


def _cells(page: bytes) -> Iterator[tuple[int, int, int]]:
    """The row id, offset and length of each record in a table's leaf page. Other pages have none."""
    if page[0] != _TABLE_LEAF:
        return
    for index in range(min(int.from_bytes(page[3:5]), (PAGE_BYTES - 8) // 2)):
        with suppress(IndexError):
            length, at = _varint(page, int.from_bytes(page[8 + 2 * index : 10 + 2 * index]))
            row_id, at = _varint(page, at)
            yield row_id, at, length


def _payload(pages: _Pages, page: bytes, at: int, length: int) -> bytes:
    """A record too long for its page goes on in a chain of overflow pages."""
    most, least = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23
    if length <= most:
        return page[at : at + length]
    local = least + (length - least) % (PAGE_BYTES - 4)
    end = at + (local if local <= most else least)
    payload, link, followed = bytearray(page[at:end]), page[end : end + 4], set()
    while len(payload) < length:
        if link in followed:
            raise ValueError("the chain loops")
        followed.add(link)
        overflow = pages[int.from_bytes(link)]
        link = overflow[:4]
        payload += overflow[4:]
    return bytes(payload[:length])


def _record(payload: bytes) -> list[Any]:
    """A header of serial types, each of which gives a value's kind and size, and then the values."""
    header_end, at = _varint(payload, 0)
    values: list[Any] = []
    start = header_end
    while at < header_end:
        kind, at = _varint(payload, at)
        size = (kind - 12) // 2 if kind >= 12 else 8 if kind == 7 else _INTEGER_BYTES.get(kind, 0)
        raw, start = payload[start : start + size], start + size
        if kind >= 12:
            values.append(raw.decode() if kind % 2 else raw)
        elif kind == 7:
            values.append(struct.unpack(">d", raw)[0])
        else:
            values.append(int.from_bytes(raw, signed=True) if size else {0: None, 8: 0, 9: 1}[kind])
    if start != len(payload):
        raise ValueError("the values do not fill the record")
    return values


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits a byte, the highest first, until a byte's top bit is clear. Returns the next offset too."""
    value = 0
    for index in range(at, at + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9
