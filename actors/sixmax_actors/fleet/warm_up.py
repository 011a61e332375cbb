"""What an actor does as it starts, tried first in a process with an actor's folder, environment and code.

The kernels are compiled and cached there, so that the actors only have to load them, and the compiler's
memory, which is never given back, goes with the process.
"""

import contextlib
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator

import msgspec

from sixmax_actors.fleet.workspace import Workspace
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

BUILD_S = 120.0
_NOTICE_AFTER_S = 2.0


@contextlib.contextmanager
def warming_up(workspace: Workspace, say: Callable[[str], None]) -> Iterator[None]:
    """Compile while the body runs, and wait for the end."""
    with _running(workspace) as compiler:
        yield
        try:
            errors = compiler.communicate(timeout=_NOTICE_AFTER_S)[1]
        except subprocess.TimeoutExpired:
            say("Preparing the compiled kernels. The first time, this takes up to a minute.")
            errors = compiler.communicate()[1]
    if compiler.returncode:
        raise SixmaxError(f"cannot compile the kernels: {_cause(compiler, errors)}")


def try_policies(workspace: Workspace, policies: Iterable[PolicySpec]) -> None:
    """One that builds in its owner's folder and environment may still fail in an actor's."""
    with _running(workspace, "policies") as builder:
        try:
            errors = builder.communicate(msgspec.msgpack.encode(list(policies)), BUILD_S)[1]
        except subprocess.TimeoutExpired:
            raise SixmaxError(f"a policy took over {BUILD_S:g} s to start") from None
    if builder.returncode:
        raise SixmaxError(
            f"{_cause(builder, errors)}. An actor builds its policy in an empty folder and without your "
            "environment variables, so give it absolute paths, as parameters"
        )


@contextlib.contextmanager
def _running(workspace: Workspace, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *arguments],
        cwd=workspace.cwd,
        env=workspace.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _cause(process: subprocess.Popen[bytes], errors: bytes) -> str:
    return errors.decode(errors="replace").strip().rpartition("\n")[2] or f"exit status {process.returncode}"


def _compile_kernels() -> None:
    from sixmax_actors.equity import jobs
    from sixmax_poker.equity import all_in
    from sixmax_poker.model import opponent_model

    jobs.warm_up()
    opponent_model.warm_up()
    all_in.warm_up()


def _build_policies() -> None:
    from sixmax_actors.policy.loader import build_policy

    try:
        for policy in msgspec.msgpack.decode(sys.stdin.buffer.read(), type=list[PolicySpec]):
            build_policy(policy)
    except SixmaxError as error:
        sys.exit("\n" + " ".join(str(error).splitlines()))


if __name__ == "__main__":
    _build_policies() if sys.argv[1:] == ["policies"] else _compile_kernels()
