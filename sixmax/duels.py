"""`sixmax.duel`. It loads the simulator only when it is called, since every policy imports `sixmax`."""

import os
import sys
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.errors import SixmaxError

if TYPE_CHECKING:
    from sixmax.lab.duel.verdict import Verdict

Name = str | os.PathLike[str]


def duel(
    a: Name,
    b: Name,
    *,
    field: Name = "league",
    hands: int = 30_000,
    seed: int = 0,
    sittings: int | None = None,
    guard: Name | Sequence[Name] = (),
    trust: Name | Sequence[Name] = (),
    max_loss: float = 25.0,
    max_latency: float = 1.0,
    workers: int | None = None,
    checkpoint: Name | None = None,
    record: Name | None = None,
    ray_address: str | None = None,
    ray_token_file: Name | None = None,
) -> "Verdict":
    """Play two policies on the same deals. The options are `sixmax duel`'s, and the attributes its JSON keys.

    A policy is a built-in name, `FILE.py:Class` or `FILE.toml`.
    """
    from sixmax.lab.duel.checkpoint import Checkpoint
    from sixmax.lab.duel.pairing import Duel
    from sixmax.lab.duel.simulation import Simulation
    from sixmax.lab.duel.verdict import Limits
    from sixmax.lab.parallel import open_runner
    from sixmax.simulator.fields import get_field

    if not all(isinstance(policy, str | os.PathLike) for policy in (a, b)):
        raise SixmaxError(
            "a duel's workers load a policy by name: give a built-in, FILE.py:Class or FILE.toml"
        )
    hands, seed = _whole("hands", hands), _whole("seed", seed)
    sittings = None if sittings is None else _whole("sittings", sittings)
    workers = None if workers is None else _whole("workers", workers)
    for name, limit in {"max_loss": max_loss, "max_latency": max_latency}.items():
        if not (isinstance(limit, Real) and float(limit) >= 0):
            raise SixmaxError(f"`{name}` takes a number from 0 up, not {limit!r:.40}")
    policies, folder = _names((a, b)), Path(record) if record else None
    main, *guards = (get_field(name, policies + _names(trust)) for name in _names(field) + _names(guard))
    specs = map(resolve_policy, policies)
    contest = Duel(
        *specs, field=main, hands=hands, seed=seed, sittings=sittings, guards=guards, record=folder
    )
    kept = Checkpoint(Path(checkpoint), lambda text: print(text, file=sys.stderr)) if checkpoint else None
    with open_runner(workers, ray_address, Path(ray_token_file) if ray_token_file else None) as runner:
        contest.play(Simulation(runner, kept))
    return contest.verdict(Limits(max_latency, max_loss))


def _whole(name: str, value: float) -> int:
    """1e5 is one."""
    if not isinstance(value, Real) or value % 1 != 0:
        raise SixmaxError(f"`{name}` takes a whole number, not {value!r:.40}")
    return int(value)


def _names(given: Name | Sequence[Name]) -> list[str]:
    return [os.fspath(name) for name in ([given] if isinstance(given, str | os.PathLike) else given)]
