"""An exception in a policy, as one line that names the author's file and line."""

import traceback
from pathlib import PurePath
from types import GeneratorType

from sixmax_actors.policy.checks import Nonsense
from sixmax_actors.support.text import printable

_MAX_CHARACTERS = 400


def describe_fault(error: BaseException, policy_class: type) -> str:
    """Where the policy's own module last ran; failing that, where its `decide` begins."""
    place = last_place(error, policy_class.__module__)
    code = getattr(getattr(policy_class, "decide", None), "__code__", None)
    if not place and code is not None:
        place = _place(code.co_filename, code.co_firstlineno)
    return place + summary(error)


def last_place(error: BaseException, module_name: str) -> str:
    """`file.py:12: ` for the module's deepest line in the traceback, or nothing."""
    places = [
        _place(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == module_name
    ]
    return places[-1] if places else ""


def summary(error: BaseException) -> str:
    try:
        message = printable(str(error)[:_MAX_CHARACTERS])
    except Exception:
        message = ""
    if isinstance(error, Nonsense):
        return message
    if isinstance(error, AttributeError) and isinstance(error.obj, GeneratorType):
        message += "; is a `yield from` missing?"
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _place(file: str, line: int) -> str:
    return f"{printable(PurePath(file).name)}:{line}: "
