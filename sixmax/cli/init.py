"""`sixmax init`."""

from importlib import resources
from pathlib import Path

from sixmax.cli.output import out
from sixmax_actors.fleet.config import CONFIG_FILE, config_template
from sixmax_schemas.errors import SixmaxError

POLICY_FILE = "my_bot.py"


def init() -> None:
    """Write a starter config and policy into this folder. Overwrites nothing."""
    starter = resources.files("sixmax").joinpath("starter.py").read_text(encoding="utf-8")
    for name, text in ((CONFIG_FILE, config_template()), (POLICY_FILE, starter)):
        try:
            with Path(name).open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            out.print(f"kept {name}, which is already there")
        except OSError as error:
            raise SixmaxError(f"cannot write {name}: {error.strerror}") from None
        else:
            out.print(f"wrote {name}")
    out.print(f"Next: sixmax duel {POLICY_FILE}:MyPolicy default")
