"""`sixmax init`."""

import os
from importlib import resources
from pathlib import Path

from sixmax.cli.output import JsonOption, out, print_json, say
from sixmax_actors.fleet.config import CONFIG_FILE, config_template
from sixmax_actors.support.output_file import output_file

POLICY_FILE = "my_bot.py"
TESTS_FILE = "test_my_bot.py"


def init(as_json: JsonOption = False) -> None:
    """Write a starter config, a policy and its tests into this folder. Overwrites nothing."""
    files = {CONFIG_FILE: config_template(), POLICY_FILE: _shipped("starter.py")}
    # They would fail on a policy that the owner has written.
    if not os.path.lexists(POLICY_FILE):
        files[TESTS_FILE] = _shipped("starter_tests.py")
    tell = say if as_json else out.print
    kept = [name for name in files if os.path.lexists(name)]
    for name, text in files.items():
        if name in kept:
            tell(f"kept {name}, which is already there")
            continue
        with output_file(Path(name)) as draft:
            draft.write_text(text, "utf-8")
        tell(f"wrote {name}")
    tell(f"Next: sixmax duel {POLICY_FILE}:MyPolicy default")
    if as_json:
        print_json({"wrote": [name for name in files if name not in kept], "kept": kept})


def _shipped(name: str) -> str:
    return resources.files("sixmax").joinpath(name).read_text(encoding="utf-8")
