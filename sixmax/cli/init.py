"""`sixmax init`."""

import os
from importlib import resources
from pathlib import Path

from sixmax.cli.output import out
from sixmax_actors.fleet.config import CONFIG_FILE, config_template
from sixmax_actors.support.output_file import output_file

POLICY_FILE = "my_bot.py"


def init() -> None:
    """Write a starter config and policy into this folder. Overwrites nothing."""
    starter = resources.files("sixmax").joinpath("starter.py").read_text(encoding="utf-8")
    for name, text in ((CONFIG_FILE, config_template()), (POLICY_FILE, starter)):
        if os.path.lexists(name):
            out.print(f"kept {name}, which is already there")
            continue
        with output_file(Path(name)) as draft:
            draft.write_text(text, "utf-8")
        out.print(f"wrote {name}")
    out.print(f"Next: sixmax duel {POLICY_FILE}:MyPolicy default")
