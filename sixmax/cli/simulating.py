"""What the commands that simulate share: their options, progress, and going on after a stop."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sixmax.cli.output import err, progress_bar, say
from sixmax_schemas.errors import SixmaxError

if TYPE_CHECKING:
    from sixmax.lab.duel.simulation import Simulation
    from sixmax.lab.parallel import JobRunner

RESCUE_FILE = Path("duel-checkpoint.jsonl")
LOG_EVERY_S = 15.0

POLICY_HELP = "a built-in name, FILE.py:Class or FILE.toml."

SeedOption = Annotated[
    int, Option(min=0, max=2**63 - 1, metavar="<int>", help="Another seed deals other hands.")
]
MaxLossOption = Annotated[float, Option(min=0, help="The bb/100 that count as losing much.")]
MaxLatencyOption = Annotated[float, Option(min=0, help="Seconds, for 99% of the challenger's decisions.")]
WorkersOption = Annotated[int | None, Option(min=1, help="Processes that play; by default one a core.")]
CheckpointOption = Annotated[Path | None, Option(help="Keep sittings here, and reuse those it has.")]
RayAddressOption = Annotated[str | None, Option(help="Play on the Ray cluster at HOST:PORT.")]
RayTokenOption = Annotated[Path | None, Option(help="The file with that cluster's token.")]


@contextmanager
def simulating(
    workers: int | None, checkpoint: Path | None, ray_address: str | None, ray_token_file: Path | None
) -> Iterator["Simulation"]:
    from sixmax.lab.duel.checkpoint import Checkpoint
    from sixmax.lab.duel.simulation import Simulation

    kept = Checkpoint(checkpoint, say) if checkpoint else None

    def rescue() -> Path:
        file = kept or Checkpoint(RESCUE_FILE, say)
        for sitting, tally in simulation.unsaved:
            file.add(sitting, tally)
        return file.path

    with running("sittings", rescue, workers, ray_address, ray_token_file) as (runner, on_progress):
        simulation = Simulation(runner, kept, on_progress)
        yield simulation


@contextmanager
def running(
    units: str,
    rescue: Callable[[], Path],
    workers: int | None,
    ray_address: str | None,
    ray_token_file: Path | None,
) -> Iterator[tuple["JobRunner", Callable[[str, int, int], None]]]:
    """A runner, and what shows its progress. SIGTERM counts as Ctrl-C.

    After either, or an error, `rescue` keeps what was played in a checkpoint, and the exception goes on.
    """
    from sixmax.lab.parallel import open_runner

    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with open_runner(workers, ray_address, ray_token_file) as runner, _Progress(units) as progress:
            try:
                yield runner, progress.show
            except (KeyboardInterrupt, SixmaxError):
                if progress.has_played:
                    try:
                        say(f"Stopped. To go on, run the same command with --checkpoint {rescue()}")
                    except SixmaxError as error:
                        say(f"Stopped, and the {units} so far are not kept: {error}")
                raise
    finally:
        signal.signal(signal.SIGTERM, handler)


class _Progress:
    """A bar on a terminal, and now and then a line in a log."""

    def __init__(self, units: str) -> None:
        self._units = units
        self._bar = progress_bar()
        self._task = self._bar.add_task("Starting", total=None)
        self._stage = ""
        self._logged_at = time.monotonic()
        self.has_played = False

    def __enter__(self) -> "_Progress":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.__exit__(None, None, None)

    def show(self, stage: str, done: int, planned: int) -> None:
        self.has_played |= done > 0
        if stage != self._stage:
            self._stage = stage
            self._bar.reset(self._task, description=stage, total=planned)
            if done:
                say(f"{stage}: {done} of {planned} {self._units} come from the checkpoint")
        elif not err.is_terminal and time.monotonic() - self._logged_at > LOG_EVERY_S:
            self._logged_at = time.monotonic()
            say(f"{stage}: {done} of {planned} {self._units} played")
        self._bar.update(self._task, completed=done)
