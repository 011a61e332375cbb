"""A search of a policy's parameters by successive halving (Karnin, Koren and Somekh, 2013).

Every combination of the values is a candidate. With k of them there are ceil(log2 k) rounds, which get equal
parts of the hands. In a round all the survivors play the same new deals, and the half with the most chips
so far, less luck, goes on. The best of many is partly lucky, so the winner then duels the old values on
fresh deals, and replaces them only if that duel promotes it. A false gain is thus claimed once in 40 runs
at most, however many candidates there were.
"""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from itertools import product
from pathlib import Path

import msgspec
import rtoml
from msgspec.structs import replace

from sixmax.lab.duel.pairing import Duel, sitting_sizes
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.duel.verdict import Limits, Verdict
from sixmax.lab.interval import win_rate
from sixmax.simulator.fields import Field
from sixmax.simulator.tally import Sitting, Tally
from sixmax_actors.policy.loader import as_installed, build_policy
from sixmax_actors.policy.params import FORMAT, Params, read_policy_file
from sixmax_poker.compiled.rng import stream_seed
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

MOST_CANDIDATES = 1024
# Candidates that share a worker share its caches, and each holds its reads in memory.
_PLAYED_TOGETHER = 4

Value = bool | int | float | str


class Candidate(msgspec.Struct):
    params: Params
    """Only those that are searched."""
    hands: int = 0
    bb_per_100: float = 0.0
    """On the search's deals, which flatter the winner. Compare only candidates with equal hands."""
    fault: str = ""
    """Why it was dropped, if it did not play as written."""


class Tuning(msgspec.Struct, frozen=True):
    improved: bool
    params: Params
    """All that the policy file gets: the winner's if it is surely better, and otherwise the old ones."""
    winner: Params
    candidates: list[Candidate]
    """The last to drop out first."""
    confirmation: Verdict
    """The winner, as A, against the old values."""


def parse_grid(policy: PolicySpec, options: Sequence[str]) -> dict[str, list[Value]]:
    """From texts such as `bet=0.5,1`. Each value is tried on the policy's constructor."""
    grid: dict[str, list[Value]] = {}
    for option in options:
        name, _, values = (part.strip() for part in option.partition("="))
        words = [word.strip() for word in values.split(",")]
        if not name or not all(words):
            raise SixmaxError(f"--param takes NAME=A,B,C, not {option[:80]!r}")
        if name in grid:
            raise SixmaxError(f"--param names {name} twice: give all its values at once")
        if len(words) > MOST_CANDIDATES:
            raise SixmaxError(f"{name} has more than {MOST_CANDIDATES:,} values")
        grid[name] = list(dict.fromkeys(_value(policy, name, word) for word in words))
    return grid


def _value(policy: PolicySpec, name: str, word: str) -> Value:
    value: Value = {"true": True, "false": False}.get(word.lower(), word)
    with suppress(ValueError):
        value = float(word)
        value = int(word)
    if not isinstance(value, str) and not abs(value) < 2**63:
        raise SixmaxError(f"{name} must be a finite number below 2**63, not {word[:40]}")
    try:
        _with(policy, {name: value})
    except SixmaxError as error:
        # A parameter that takes text may be given a word that looks like a number.
        try:
            _with(policy, {name: (value := word)})
        except SixmaxError:
            raise error from None
    return value


def _with(policy: PolicySpec, params: Params) -> PolicySpec:
    spec = as_installed(replace(policy, params=policy.params | params))
    build_policy(spec)
    return spec


def tune(
    policy: PolicySpec,
    grid: Mapping[str, Sequence[Value]],
    simulation: Simulation,
    *,
    field: Field,
    guards: Sequence[Field],
    hands: int,
    search_hands: int,
    seed: int = 0,
    limits: Limits | None = None,
) -> Tuning:
    """`hands` is for each side of the confirming duel, and `search_hands` for all the candidates together."""
    if (count := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
        raise SixmaxError(f"those values make {count:,} candidates, and {MOST_CANDIDATES:,} is the most")
    length = sitting_sizes(hands, usual=field.sitting_hands)[0]
    candidates = [Candidate(dict(zip(grid, values, strict=True))) for values in product(*grid.values())]
    # Neither seed is one that a user would give to `duel`, so any later duel has fresh deals too.
    _halve(policy, candidates, simulation, field, search_hands, length, stream_seed("search", seed))
    winner = candidates[0].params
    best = _with(policy, winner)
    duel = Duel(best, policy, field=field, guards=guards, hands=hands, seed=stream_seed("confirm", seed))
    duel.play(simulation, "Confirming")
    verdict = duel.verdict(limits)
    return Tuning(verdict.promote, (best if verdict.promote else policy).params, winner, candidates, verdict)


def _halve(
    policy: PolicySpec,
    candidates: list[Candidate],
    simulation: Simulation,
    field: Field,
    hands: int,
    length: int,
    seed: int,
) -> None:
    """Sorts the candidates, the winner first."""
    specs = [_with(policy, candidate.params) for candidate in candidates]
    tallies: list[dict[int, Tally]] = [{} for _ in candidates]
    alive = list(range(len(candidates)))
    rounds, first = math.ceil(math.log2(len(alive))), 0
    for number in range(1, rounds + 1):
        each = max(hands // (rounds * len(alive)), 1)
        sittings = math.ceil(each / length)
        groups = [
            (index, alive[start : start + _PLAYED_TOGETHER])
            for index in range(first, first + sittings)
            for start in range(0, len(alive), _PLAYED_TOGETHER)
        ]
        first += sittings
        planned = [
            [Sitting(specs[c], field, seed, i, each // sittings) for c in group] for i, group in groups
        ]
        stage = f"Round {number} of {rounds}, {len(alive)} candidates"
        with closing(simulation.play(stage, planned)) as finishing:
            for place, outcomes in finishing:
                index, group = groups[place]
                for c, outcome in zip(group, outcomes, strict=True):
                    tallies[c][index] = outcome.tally.less_luck()
        for c in alive:
            _score(candidates[c], [tally for _, tally in sorted(tallies[c].items())])
        # `default` plays a crashed turn, and might win the search for a broken candidate.
        sound = sorted((c for c in alive if not candidates[c].fault), key=lambda c: -candidates[c].bb_per_100)
        if not sound:
            raise SixmaxError(f"no candidate played as written: {candidates[alive[0]].fault}")
        alive = sound[: math.ceil(len(alive) / 2)]
        if len(alive) == 1:
            break
    candidates.sort(key=lambda candidate: (bool(candidate.fault), -candidate.hands, -candidate.bb_per_100))


def _score(candidate: Candidate, tallies: Sequence[Tally]) -> None:
    candidate.hands = sum(tally.hands for tally in tallies)
    candidate.bb_per_100 = win_rate([t.chips for t in tallies], [t.hands for t in tallies]).bb_per_100
    for tally in reversed(tallies):
        if tally.illegal_actions or tally.violations or tally.fallbacks:
            candidate.fault = tally.first_error or "the guard had to correct it"


def policy_file_text(policy: str, params: Params, out: Path) -> str:
    """`policy` is as on the command line. Paths are rewritten to hold from the folder of `out`."""
    folder, model = Path(), None
    if policy.lower().endswith(".toml"):
        path = Path(os.path.expanduser(policy))  # noqa: PTH111 (as the loader does)
        folder, (policy, _, model) = path.parent, read_policy_file(path)

    def moved(file: str) -> str:
        is_fixed = file.startswith(("~", "/"))
        return file if is_fixed else os.path.relpath(folder.resolve() / file, out.parent.resolve())

    file, colon, class_name = policy.rpartition(":")
    table: dict[str, object] = {
        "format": FORMAT,
        "policy": f"{moved(file)}:{class_name}" if colon else policy,
    }
    if model:
        table["model"] = moved(model)
    return rtoml.dumps(table | {"params": params})


def is_policy_file(path: Path) -> bool:
    try:
        read_policy_file(path)
    except SixmaxError:
        return False
    return True
