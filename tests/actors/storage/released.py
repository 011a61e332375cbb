"""The files in fixtures/v1, and a reading of them that shares no code with the product's."""

import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import msgspec

V1 = Path(__file__).parents[3] / "fixtures" / "v1"


def copy_of_v1(folder):
    """Opening a store may migrate it, so tests work on a copy."""
    return Path(shutil.copytree(V1, folder / "v1"))


def stored_values(table, columns="bot", store=V1 / "data" / "sixmax.db"):
    """Each row's columns, then its message as plain dicts and lists."""
    with closing(sqlite3.connect(f"{store.as_uri()}?immutable=1", uri=True)) as db:
        (words,) = db.execute("SELECT data FROM dictionary").fetchone()
        rows = db.execute(f"SELECT {columns}, data FROM {table} ORDER BY rowid").fetchall()
    return [
        (*plain, msgspec.msgpack.decode(zlib.decompressobj(zdict=words).decompress(data)))
        for *plain, data in rows
    ]


def assert_holds(found, stored):
    """Every stored value is in what was found, under its stored name. Newer fields may stand beside them."""
    if isinstance(found, msgspec.Struct):
        values = {field.encode_name: getattr(found, field.name) for field in msgspec.structs.fields(found)}
        found = {found.__struct_config__.tag_field: found.__struct_config__.tag} | values
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], value)
    elif isinstance(stored, list | tuple):
        for pair in zip(found, stored, strict=True):
            assert_holds(*pair)
    else:
        assert found == stored
