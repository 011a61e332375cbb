"""TOML as people type it: a mistake gets a hint, and no value from the file is repeated."""

import re
import tomllib
from typing import Any

from sixmax_schemas.errors import SixmaxError


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise SixmaxError("it is nested too deeply") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text
        hint = ""
        if re.search("[\u201c\u201d\u2018\u2019]", line):
            hint = '; use straight quotes (")'
        elif "\u00a0" in line:
            hint = "; the line holds a no-break space, so type it again"
        elif line.startswith("```"):
            hint = "; remove the lines of backticks"
        elif "\\" in line:
            hint = "; write a path with / or in 'single quotes'"
        elif "Invalid value" in str(error):
            hint = '; text needs "quotes", and true and false are in lower case'
        # The parser quotes the name of a table or setting that appears twice.
        problem = re.sub(r"\(['\"].*['\"],?\)|'[^']{16,}'", "a name", str(error))
        raise SixmaxError(f"not valid TOML: {problem}{hint}") from None
