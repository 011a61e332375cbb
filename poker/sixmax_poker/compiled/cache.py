"""Keeps compiled code and tables between runs, in a folder of the user's and never in the install.

An entry is named after everything that it was made from, so it is never stale and never rewritten.
Any entry may be deleted at any time. With no writable folder, each process builds its own.
"""

import hashlib
import os
import pickle
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from platformdirs.unix import Unix

T = TypeVar("T")

KEEP_UNUSED_S = 30 * 24 * 3600
_SUFFIX = ".sixmax-cache"
_IMPORT = re.compile(r"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


def _candidate_folders() -> Iterator[Path]:
    if chosen := os.environ.get("SIXMAX_CACHE_DIR"):
        yield Path(chosen).absolute()
        return
    # The XDG folder, on macOS too. It is relative if the user has no home.
    with suppress(RuntimeError):
        if (folder := Unix("sixmax").user_cache_path).is_absolute():
            yield folder
    with suppress(OSError):
        yield Path(tempfile.gettempdir()) / f"sixmax-cache-{os.getuid()}"


@cache
def cache_folder() -> Path | None:
    for folder in _candidate_folders():
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Entries are code, so a folder that someone else made or can write to will not do.
            status = folder.stat()
            if status.st_uid == os.getuid() and not status.st_mode & 0o002 and os.access(folder, os.W_OK):
                return folder
    return None


def entry_name(function: Callable[..., Any], *inputs: object) -> str:
    made_from = repr((source_digest(function.__module__), sys.version, inputs))
    return f"{function.__name__}-{hashlib.sha256(made_from.encode()).hexdigest()[:32]}{_SUFFIX}"


def load(name: str) -> Any:
    """The entry, or None if it is missing or damaged."""
    folder = cache_folder()
    if folder is None:
        return None
    try:
        stored = (folder / name).read_bytes()
        os.utime(folder / name)
    except OSError:
        return None
    checksum, data = stored[:32], stored[32:]
    return pickle.loads(data) if hashlib.sha256(data).digest() == checksum else None


def store(name: str, data: bytes) -> None:
    """Keep pickled data. An entry that is half written fails its checksum, and so counts as missing."""
    folder = cache_folder()
    if folder is None:
        return
    _prune(folder)
    with suppress(OSError):
        (folder / name).write_bytes(hashlib.sha256(data).digest() + data)


def built_once(build: Callable[..., T], *arguments: object) -> T:
    """The result of `build(*arguments)`, kept until they or its source change."""
    name = entry_name(build, sys.modules["numpy"].__version__, pickle.dumps(arguments))
    value = load(name)
    if value is None:
        value = build(*arguments)
        store(name, pickle.dumps(value))
    return cast(T, value)


@cache
def _prune(folder: Path) -> None:
    for entry in folder.glob(f"*{_SUFFIX}"):
        with suppress(OSError):
            if entry.stat().st_mtime < time.time() - KEEP_UNUSED_S:
                entry.unlink()


@cache
def source_digest(module: str) -> str:
    """A hash of a module's source and that of every module of ours that it imports, at any depth."""
    prefixes = ("sixmax", module.partition(".")[0])
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources and name.startswith(prefixes):
            sources[name] = _source(name)
            waiting.extend(_imports(name))
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()


@cache
def _source(module: str) -> str:
    """Empty for a name that is no loaded module."""
    path = getattr(sys.modules.get(module), "__file__", None)
    return Path(path).read_text("utf-8") if path and Path(path).is_file() else ""


@cache
def _imports(module: str) -> list[str]:
    found = []
    for origin, names, plain in _IMPORT.findall(_source(module)):
        if origin.startswith("."):
            relative = origin.lstrip(".")
            package = (sys.modules[module].__package__ or "").rsplit(".", len(origin) - len(relative) - 1)[0]
            origin = f"{package}.{relative}".rstrip(".")
        found.append(plain or origin)
        found.extend(sub for name in re.findall(r"\w+", names) if (sub := f"{origin}.{name}") in sys.modules)
    return found
