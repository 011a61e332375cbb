"""A user's policy class, from the text of their file."""

import hashlib
import inspect
import sys
from types import ModuleType
from typing import Any

from sixmax_actors.policy.faults import last_place, summary
from sixmax_actors.policy.params import did_you_mean
from sixmax_schemas.errors import SixmaxError


def load_class(source: str, file: str, class_name: str) -> type[Any]:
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
