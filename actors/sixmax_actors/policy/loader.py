"""From a policy's name to a spec that can travel, and from that spec to a policy."""

import hashlib
import importlib
import inspect
import linecache
import os
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from sixmax_actors.policy.api import Decision, Policy
from sixmax_actors.policy.checks import describe_fault, last_place, summary
from sixmax_actors.policy.migration import migrated, refuse_removed
from sixmax_actors.policy.model_file import read_model_file
from sixmax_actors.policy.params import Params, checked_params, did_you_mean, read_policy_file, spaced
from sixmax_actors.policy.version import dependency_digest, digest, sixmax_digest
from sixmax_actors.support.textfile import MB, read_text
from sixmax_schemas.decision import DecisionIntent, DecisionSnapshot
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.model import FittedModel
from sixmax_schemas.requests import PolicySpec

# Module, class and fixed parameters. A module is imported only when it is named.
_BUILT_IN: dict[str, tuple[str, str, Params]] = {
    "default": ("default", "DefaultPolicy", {}),
    "blind": ("default", "DefaultPolicy", {"reads": False}),
    "value": ("baselines.value", "ValuePolicy", {}),
    "math": ("baselines.arithmetic", "MathPolicy", {}),
    "margin": ("baselines.arithmetic", "MarginPolicy", {}),
    "street-sizing": ("baselines.street_sizing", "StreetSizingPolicy", {}),
    "min-raise": ("baselines.street_sizing", "StreetSizingPolicy", {"fixed_size": 0.0}),
    "pot-size": ("baselines.street_sizing", "StreetSizingPolicy", {"fixed_size": 1.0}),
    "adviser": ("adviser.policy", "AdviserPolicy", {}),
}
BUILT_IN = tuple(_BUILT_IN)


def resolve_policy(name: str, folder: Path | None = None) -> PolicySpec:
    """A built-in name, `FILE.py:Class` or `FILE.toml`, with paths taken from `folder`.

    The policy is built once, so that a mistake in it is found before any hand is dealt.
    """
    folder = folder or Path()
    if not name.lower().endswith(".toml"):
        return _tried_spec(PolicySpec(name=name, version=""), folder)
    path = _within(folder, name)
    policy, params, model_file = read_policy_file(path)
    named = migrated(PolicySpec(name=policy, version="", params=params), path)
    try:
        model = None if model_file is None else read_model_file(_within(path.parent, model_file))
        return with_model(_tried_spec(named, path.parent), model)
    except SixmaxError as error:
        raise SixmaxError(f"{path}: {error}") from None


def build_policy(spec: PolicySpec) -> Policy:
    """A new policy that shares no state with any other."""
    refuse_removed(spec)
    # What a user's file prints must not spoil a command's JSON.
    with redirect_stdout(sys.stderr):
        if spec.source is None:
            policy_class, fixed, _ = _built_in(spec.name)
        else:
            file, _, class_name = spec.name.rpartition(":")
            policy_class, fixed = _load_class(spec.source, file, class_name), {}
        params = checked_params(policy_class, fixed | spec.params, spec.name)
        try:
            policy: Policy = policy_class(**params)
        except SixmaxError:
            raise
        except (Exception, SystemExit) as error:
            raise SixmaxError(f"cannot start {spec.name}: {describe_fault(error, policy_class)}") from None
    require_policy(policy, spec.name)
    return policy


def ask_policy(
    snapshot: DecisionSnapshot, name: str = "default", **params: bool | float | str | Iterable[float | str]
) -> Decision:
    """What a built-in policy would do: `intent = yield from ask_policy(snapshot, limp=False)`.

    `params` are those of a policy file, such as `river_bets=[0.5, 1.25]` or `actions=["fold", "raise"]`.
    """
    plain = {
        key: spaced(value) if isinstance(value, Iterable) and not isinstance(value, str) else value
        for key, value in params.items()
    }
    result = shared_built_in(name, **plain).decide(snapshot)
    return result if isinstance(result, DecisionIntent) else (yield from result)


@lru_cache(maxsize=64, typed=True)
def shared_built_in(name: str, **params: bool | float | str) -> Policy:
    """Built-in policies keep no state, so one of each serves every caller."""
    return build_policy(spec_for_built_in(name, params))


def spec_for_built_in(name: str, params: Params) -> PolicySpec:
    return as_installed(PolicySpec(name=name, version="", params=params))


def as_installed(spec: PolicySpec) -> PolicySpec:
    """The spec with its version here and now: `name@code+parameters+model`, as far as it has them."""
    if spec.source is not None:
        code = f"{digest(spec.source)}.{dependency_digest(spec.source, spec.params.values())}"
    elif (frozen := _built_in(spec.name)[2]) is None:
        code = sixmax_digest()
    else:
        # A baseline keeps its number from release to release, but the opponent model behind reads does not.
        code = f"{frozen}.{sixmax_digest()}" if spec.name == "margin" or spec.params.get("reads") else frozen
    extras = "".join(f"+{digest(extra)}" for extra in (spec.params, spec.model) if extra)
    return replace(spec, version=f"{spec.name}@{code}{extras}")


def with_model(spec: PolicySpec, model: FittedModel | None) -> PolicySpec:
    return spec if spec.model == model else as_installed(replace(spec, model=model))


def _tried_spec(spec: PolicySpec, folder: Path) -> PolicySpec:
    file, _, class_name = spec.name.rpartition(":")
    if file.lower().endswith(".py"):
        path = _within(folder, file)
        spec = replace(spec, name=f"{path.name}:{class_name}", source=read_text(path, max_bytes=4 * MB))
    elif spec.name.lower().endswith(".py"):
        raise SixmaxError(f"name the class too, as in {spec.name}:MyPolicy")
    spec = as_installed(spec)
    build_policy(spec)
    return spec


def _within(folder: Path, file: str) -> Path:
    if "\0" in file:
        raise SixmaxError(f"{file!r} is not a file's name")
    return folder / os.path.expanduser(file)  # noqa: PTH111 (`Path.expanduser` raises on an unknown user)


def _built_in(name: str) -> tuple[type[Any], Params, str | None]:
    """The class, its fixed parameters and, for a frozen baseline, its number."""
    if name not in _BUILT_IN:
        raise SixmaxError(
            f"there is no policy {name!r}.{did_you_mean(name, BUILT_IN)} "
            f"Name one of {', '.join(BUILT_IN)}, or FILE.py:Class, or FILE.toml."
        )
    module_name, class_name, fixed = _BUILT_IN[name]
    module = importlib.import_module(f"sixmax_actors.policy.{module_name}")
    return (
        getattr(module, class_name),
        fixed,
        module.VERSION if module_name.startswith("baselines.") else None,
    )


def _load_class(source: str, file: str, class_name: str) -> type[Any]:
    """Runs the source afresh, so that no state is left over from an earlier policy."""
    module = _run(source, file)
    found = getattr(module, class_name, None)
    if not isinstance(found, type):
        own = [n for n, v in vars(module).items() if isinstance(v, type) and v.__module__ == module.__name__]
        hint = did_you_mean(class_name, own) or (f" It has {', '.join(own)}." if own else "")
        raise SixmaxError(f"{file} has no class {class_name!r}.{hint}")
    return found


def require_policy(policy: Any, name: str) -> None:
    """Refuse what would fail on every turn."""
    if isinstance(policy, type):
        raise SixmaxError(f"give an instance of the class: {policy.__name__}()")
    try:
        inspect.signature(policy.decide).bind(None)
    except (AttributeError, TypeError, ValueError):
        raise SixmaxError(f"{name} needs a method `decide(self, snapshot)`") from None
    if inspect.iscoroutinefunction(policy.decide) or inspect.isasyncgenfunction(policy.decide):
        raise SixmaxError(f"{name}: `decide` must not be async; it asks for things with `yield from`")


def _run(source: str, file: str) -> ModuleType:
    module = ModuleType("sixmax_policy_" + hashlib.sha256(source.encode()).hexdigest()[:16])
    # Dataclasses and type hints look their module up by name.
    sys.modules[module.__name__] = module
    # A traceback must quote this text, and not a file of that name as it is now. With no time, it is kept.
    linecache.cache[file] = len(source), None, [line + "\n" for line in source.split("\n")], file
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        place = last_place(error, module.__name__)
        if isinstance(error, SyntaxError) and not place:
            raise SixmaxError(f"{file}:{error.lineno or 1}: {type(error).__name__}: {error.msg}") from None
        raise SixmaxError(f"{place or f'{file}: '}{summary(error)}{_hint(error)}") from None
    return module


def _hint(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) or (isinstance(error, NameError) and error.name == "__file__"):
        return ". A policy travels as the text of one file, so it can use only that and installed packages."
    return ""
