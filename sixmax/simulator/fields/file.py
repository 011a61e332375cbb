"""Fields by name or from a file, and to a file."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sixmax.simulator.fields.catalog import FIELDS
from sixmax.simulator.fields.field import FORMAT, AnyKind, Field, Policies
from sixmax_actors.policy.params import did_you_mean, read_policy_file
from sixmax_actors.support.textfile import MB, read_text
from sixmax_schemas.errors import SixmaxError

MAX_BYTES = 4 * MB
_VERSION_KEY = "sixmax_field"


def get_field(name: str | Field, trusted: Collection[str] = ()) -> Field:
    """A built-in field, or the one in a file. That may run only the code of `trusted` policies or files."""
    if isinstance(name, Field):
        return name
    if name in FIELDS:
        return FIELDS[name]
    if not (name.lower().endswith(".json") or os.path.isfile(name)):  # noqa: PTH113 (it never raises)
        raise SixmaxError(
            f"there is no field called {name[:40]!r}.{did_you_mean(name, FIELDS)} "
            f"Name a field file, or one of {', '.join(FIELDS)}"
        )
    text = read_text(name, max_bytes=MAX_BYTES)
    allowed = {_code_of(policy, Path()) for policy in trusted}
    try:
        field = _decode(text)
        folder = Path(name).parent
        kinds = [_loaded(kind, place, folder, allowed) for place, kind in enumerate(field.opponents)]
    except SixmaxError as error:
        raise SixmaxError(f"{name}: {error}") from None
    return replace(field, name=name, opponents=tuple(kinds))


def field_key(field: Field) -> str:
    """What stored results know it by: a built-in's name, or a hash of its content and its policies."""
    if FIELDS.get(field.name) == field:
        return field.name
    content = msgspec.json.encode(replace(field, name="", summary=""), order="sorted")
    return f"file@{hashlib.sha256(content).hexdigest()[:16]}"


def field_text(field: Field) -> str:
    """As a file to edit: a key a line, but for lists of numbers and a clone's coefficients."""

    def laid_out(value: Any, indent: str) -> str:
        inner = indent + "  "
        if isinstance(value, dict) and "threshold always" not in value:
            lines = [f'{inner}"{key}": {laid_out(each, inner)}' for key, each in value.items()]
            return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
        if isinstance(value, tuple) and isinstance(value[0], dict):
            return "[\n" + ",\n".join(inner + laid_out(each, inner) for each in value) + f"\n{indent}]"
        return json.dumps(value)

    content = msgspec.to_builtins(field)
    del content["name"]
    return laid_out(content, "") + "\n"


def _decode(text: str) -> Field:
    try:
        content = json.loads(text, object_pairs_hook=_without_repeats, parse_int=_bounded_int)
    except json.JSONDecodeError as error:
        near = text.split("\n")[error.lineno - 1][max(error.colno - 40, 0) : error.colno + 20].strip()
        raise SixmaxError(f"line {error.lineno} is not JSON ({error.msg}), near {near!r}") from None
    except RecursionError:
        raise SixmaxError("it is nested too deeply") from None
    if not isinstance(content, dict) or _VERSION_KEY not in content:
        raise SixmaxError(f"it is not a field file, which has the key `{_VERSION_KEY}`")
    if (version := content[_VERSION_KEY]) != FORMAT:
        raise SixmaxError(f"`{_VERSION_KEY}` is {version!r:.20}, but this release reads {FORMAT}")
    try:
        return msgspec.convert(content, Field)
    except msgspec.ValidationError as error:
        # An unknown key is quoted as it is, however long or odd.
        problem, at, key = str(error).rpartition(" - at `$.")
        raise SixmaxError(f"{repr(problem or key)[1:-1]:.200}{at and f' - at `{key}'}") from None


def _bounded_int(digits: str) -> int | float:
    """Python refuses a very long integer outright. As a float it reaches the check that names its key."""
    return int(digits) if len(digits) < 19 else float(digits)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise SixmaxError(f"the key {key[:40]!r} appears twice in one object")
    return table


def _loaded(kind: AnyKind, place: int, folder: Path, allowed: Collection[str | None]) -> AnyKind:
    if not isinstance(kind, Policies):
        return kind
    from sixmax_actors.policy.loader import resolve_policy

    try:
        # A spec would bring its own source text, which no file name vouches for.
        if not isinstance(kind.policy, str) or not kind.policy.isprintable():
            raise SixmaxError("name a built-in policy, FILE.py:Class or FILE.toml")
        code = _code_of(kind.policy, folder)
        if code and code not in allowed:
            raise SixmaxError(f"this would run {code}. If you trust it, add --trust {code}")
        return replace(kind, policy=resolve_policy(kind.policy, folder))
    except SixmaxError as error:
        raise SixmaxError(f"`opponents[{place}].policy`: {error}") from None


def _code_of(policy: str, folder: Path) -> str | None:
    """What must be trusted before a policy runs: its Python file, or `adviser`, which spends money."""
    if policy.lower().endswith(".toml"):
        path = folder / os.path.expanduser(policy)  # noqa: PTH111 (as the loader does)
        return _code_of(read_policy_file(path)[0], path.parent)
    for file in (policy.rpartition(":")[0], policy):
        if file.lower().endswith(".py") and "\0" not in file:
            return os.path.realpath(folder / os.path.expanduser(file))  # noqa: PTH111
    return policy if policy == "adviser" else None
