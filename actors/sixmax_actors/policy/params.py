"""A policy's parameters: the TOML file that holds them, and their check against its constructor."""

import difflib
import inspect
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack, get_args, get_origin, get_type_hints

import msgspec

from sixmax_actors.support.textfile import MB, read_text
from sixmax_actors.support.toml import parse_toml
from sixmax_schemas.errors import SixmaxError

Params = dict[str, bool | int | float | str]

FORMAT = 1
_FILE_KEYS = ("format", "policy", "model", "params")
_KINDS = {"bool": bool, "int": int, "float": float, "str": str}
_KIND_WORDS = {"bool": "true or false", "int": "a whole number", "float": "a number", "str": "text"}


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    by_lower = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(word[:100].lower(), by_lower, n=1)
    return f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""


def spaced(items: Iterable[object]) -> str:
    """A list as a built-in policy takes it."""
    return " ".join(map(str, items))


def read_policy_file(path: Path) -> tuple[str, Params, str | None]:
    """The policy that the file names, its parameters, and its model file."""
    text = read_text(path, max_bytes=MB)
    try:
        table = parse_toml(text)
    except SixmaxError as error:
        raise SixmaxError(f"{path}: {error}") from None
    if (found := table.get("format", FORMAT)) != FORMAT:
        raise SixmaxError(f"{path} has format {found!r}, and this release reads format {FORMAT}")
    for key in table.keys() - _FILE_KEYS:
        hint = did_you_mean(key, _FILE_KEYS) or " Parameters go under [params]."
        raise SixmaxError(f"{path}: unknown key {key!r}.{hint}")
    policy, params = table.get("policy"), table.get("params", {})
    if not isinstance(policy, str) or policy.lower().endswith(".toml"):
        raise SixmaxError(f'{path} must name a built-in policy or a FILE.py:Class, as in policy = "default"')
    if not isinstance(params, dict):
        raise SixmaxError(f"{path}: params must be a table, headed [params]")
    for key, value in params.items():
        if isinstance(value, list) and ":" not in policy:
            params[key] = spaced(value)
        elif not _is_plain(value):
            raise SixmaxError(f"{path}: {key!r} must be a finite number, text, true or false")
    if not isinstance(model := table.get("model"), str | None):
        raise SixmaxError(f'{path}: model must be the name of a file, as in model = "mine.json"')
    return policy, params, model


def checked_params(policy_class: type[Any], params: Params, name: str) -> Params:
    """The parameters, each known to the constructor and of the type that it declares."""
    if not params:
        return params
    known: dict[str, Any] = {}
    takes_any = False
    for declared in inspect.signature(policy_class).parameters.values():
        if declared.kind in (declared.POSITIONAL_OR_KEYWORD, declared.KEYWORD_ONLY):
            known[declared.name] = declared.annotation
        elif declared.kind is declared.VAR_KEYWORD:
            if get_origin(declared.annotation) is Unpack:
                known |= get_type_hints(*get_args(declared.annotation))
            else:
                takes_any = True
    checked = dict(params)
    for key, value in params.items():
        if key in known:
            checked[key] = _converted(value, known[key], f"{name}: {key}")
        elif not takes_any:
            hint = did_you_mean(key, known) or f" It takes {', '.join(known) or 'none'}."
            raise SixmaxError(f"{name} has no parameter {key!r}.{hint}")
    return checked


def _converted(value: Any, annotation: Any, name: str) -> Any:
    kind = (annotation.__name__ if isinstance(annotation, type) else str(annotation)).removesuffix(" | None")
    if kind not in _KINDS:
        return value
    try:
        return msgspec.convert(value, _KINDS[kind])
    except msgspec.ValidationError:
        raise SixmaxError(f"{name} must be {_KIND_WORDS[kind]}, not {value!r}") from None


def _is_plain(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str) or (isinstance(value, int) and abs(value) < 2**63)
