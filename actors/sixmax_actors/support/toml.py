"""TOML as people type it: a mistake gets a hint, and no value from the file is repeated."""

import re
from typing import Any

import rtoml

from sixmax_schemas.errors import SixmaxError

MAX_KEY_PARTS = 8
# rtoml limits a key's parts and the nesting of tables, but not their product, which can overflow its stack.
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"{_KEY_PART}(?:{_KEY_PART}){{{MAX_KEY_PARTS - 1}}}[=\]]")
_HINTS = {
    "[\u201c\u201d\u2018\u2019]": 'use straight quotes (")',
    "\u00a0": "the line holds a no-break space, so type it again",
    "^```": "remove the lines of backticks",
    r"\\": "write a path with / or in 'single quotes'",
}


def parse_toml(text: str, first_line: int = 1) -> dict[str, Any]:
    """`first_line` is the number that the text's first line has in its file."""
    if _LONG_KEY.search(text):
        raise SixmaxError(f"it is nested too deeply: a key has more than {MAX_KEY_PARTS} dotted parts")
    try:
        return rtoml.loads(text)
    except UnicodeError:
        raise SixmaxError("it is not plain text: unpack the file, or save it as UTF-8") from None
    except ValueError as error:
        if "recursion" in str(error):
            raise SixmaxError("it is nested too deeply") from None
        problem = str(error)
        if place := re.search(r" at line (\d+) column \d+$", problem):
            line = text.split("\n")[int(place[1]) - 1]
            hint = next((f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, line)), "")
            problem = f"{problem[: place.start()]} at line {first_line - 1 + int(place[1])}{hint}"
        raise SixmaxError(f"it is cut off or not valid TOML: {problem}") from None
