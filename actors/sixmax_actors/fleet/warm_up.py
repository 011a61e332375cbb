"""Compiles and caches every kernel once, so that the actors only have to load them.

It runs as a process of its own, because the compiler's memory is never given back.
"""

import contextlib
import subprocess
import sys
from collections.abc import Callable, Iterator

from sixmax_actors.fleet.workspace import environment_for_ray
from sixmax_schemas.errors import SixmaxError

_NOTICE_AFTER_S = 2.0


@contextlib.contextmanager
def warming_up(say: Callable[[str], None]) -> Iterator[None]:
    """Compile while the body runs, and wait for the end."""
    # -P keeps the user's folder off the path. The actors' environment makes it fill the actors' cache.
    with environment_for_ray():
        compiler = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stderr=subprocess.PIPE, text=True, start_new_session=True
        )
    with compiler:
        try:
            yield
            try:
                errors = compiler.communicate(timeout=_NOTICE_AFTER_S)[1]
            except subprocess.TimeoutExpired:
                say("Preparing the compiled kernels. The first time, this takes up to a minute.")
                errors = compiler.communicate()[1]
        finally:
            compiler.kill()
    if compiler.returncode:
        cause = errors.strip().rpartition("\n")[2] or f"exit status {compiler.returncode}"
        raise SixmaxError(f"cannot compile the kernels: {cause}")


if __name__ == "__main__":
    from sixmax_actors.equity import jobs
    from sixmax_poker.model import opponent_model as model

    jobs.warm_up()
    model.warm_up()
