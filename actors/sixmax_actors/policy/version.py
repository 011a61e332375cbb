"""A digest of the code and data that decide a policy's play, for its version.

It errs on the side of changing: a needless new version costs a few replayed sittings, while a missed one
passes off one policy's results as another's.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import msgspec

# What stands between the server's frames and the action of any policy, by package and path.
_DECIDING = {
    "sixmax": ("calculator.py", "solver.py"),
    "sixmax_actors": (
        "policy",
        "equity/jobs.py",
        "connection/table",
        "connection/ladder.py",
        "connection/guard.py",
    ),
    "sixmax_poker": ("",),
    "sixmax_schemas": ("decision.py", "equity.py", "reads.py", "search.py", "solve.py"),
}
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}

_last_seen: dict[str, str] = {}


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:8]


@cache
def sixmax_digest() -> str:
    """Of `default`, the opponent model, the search, and the rest of sixmax that decides."""
    return digest(
        [
            _contents(root / part)
            for package, parts in _DECIDING.items()
            for root in _locations(package)
            for part in parts
        ]
    )


def dependency_digest(source: str, params: Iterable[object]) -> str:
    """Of what an owner's policy uses: its imports, the files that it names, and `default`, its fallback.

    If an import has been edited since the last call, Python is made to load it again.
    """
    imports, names = _mentions(source)
    data = _named_files([*names, *(value for value in params if isinstance(value, str))], Path())
    packages: dict[str, str] = {}
    editable = set()
    while imports := imports - packages.keys() - _DECIDING.keys() - sys.stdlib_module_names:
        package = imports.pop()
        found: list[object] = []
        for location in _locations(package):
            found.append(_contents(location))
            if _INSTALL_FOLDERS.intersection(location.parts) and (releases := _releases_behind(package)):
                found.append(releases)
                continue
            editable.add(package)
            for file in _files(location):
                if file.suffix == ".py":
                    more, names = _mentions(file.read_bytes())
                    imports |= more
                    found += _named_files(names, file.parent) + _named_files(names, Path())
        packages[package] = digest(found)
    if any(_last_seen.get(package, packages[package]) != packages[package] for package in editable):
        for module in [name for name in sys.modules if name.partition(".")[0] in editable]:
            del sys.modules[module]
    _last_seen.update(packages)
    return digest([sixmax_digest(), packages, data])


def edition(version: str) -> str:
    """The part of a version that only its owner changes: name, own source and parameters."""
    return re.sub(r"(?:(:\w+@\w+)|@\w+)(?:\.\w+)?(?=(?:\+\w+)*$)", r"\1", version)


def _mentions(source: str | bytes) -> tuple[set[str], list[str]]:
    """The top-level packages that the code imports anywhere, and its string constants."""
    imports, strings = set(), []
    with suppress(SyntaxError, ValueError, RecursionError):  # loading the policy reports these
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Import(names):
                    imports |= {alias.name for alias in names}
                case ast.ImportFrom(module=str(module), level=0):
                    imports.add(module)
                case ast.Call(
                    ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
                    [ast.Constant(str(module)), *_],
                ):
                    imports.add(module)
                case ast.Constant(str(text)):
                    strings.append(text)
    return {name.partition(".")[0] for name in imports} - {""}, strings


def _locations(package: str) -> list[Path]:
    """A top-level package's folders, or a module's file, found without running it."""
    with suppress(ImportError, ValueError):
        if spec := find_spec(package):
            return [Path(place) for place in spec.submodule_search_locations or filter(None, [spec.origin])]
    return []


def _files(location: Path) -> Iterator[Path]:
    for path in sorted(location.rglob("*")) if location.is_dir() else [location]:
        hidden = any(part.startswith((".", "__pycache__")) for part in path.relative_to(location).parts)
        if path.is_file() and not hidden:
            yield path


def _contents(location: Path) -> dict[str, str]:
    return {file.relative_to(location).as_posix(): _file_digest(file) for file in _files(location)}


def _file_digest(path: Path) -> str:
    """Empty for a file that cannot be read, which the policy cannot read either."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _named_files(names: Iterable[str], folder: Path) -> list[str]:
    """The digests of those strings that are a file's path."""
    found = []
    for name in names:
        with suppress(OSError, ValueError, RuntimeError):
            path = folder / Path(name).expanduser()
            # The system's endless files, such as those in /proc, have no size.
            if path.is_file() and path.stat().st_size:
                found.append(_file_digest(path))
    return found


def _releases_behind(package: str) -> dict[str, str]:
    """The version of the distribution that installed a package, and of all that it requires."""
    versions: dict[str, str] = {}
    waiting = set(_distributions().get(package, ()))
    while waiting := waiting - versions.keys():
        name = waiting.pop()
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
            required = (
                line for line in metadata.requires(name) or () if "extra" not in line.partition(";")[2]
            )
            waiting |= {re.split(r"[^\w.-]", line)[0] for line in required}
    return versions


_distributions = cache(metadata.packages_distributions)
