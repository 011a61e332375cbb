"""The file that a command writes, which never takes the place of one that the user would miss."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sixmax_schemas.atomic_write import atomic_write
from sixmax_schemas.errors import SixmaxError


@contextmanager
def output_file(
    path: Path,
    kind: str = "",
    is_kind: Callable[[Path], bool] = lambda _: False,
    *,
    force: bool = False,
    private: bool = False,
) -> Iterator[Path]:
    """Yields a draft to fill, as `atomic_write` does. Enter it before long work, so that a refusal is early.

    Unless forced, it replaces only an empty file or one that `is_kind` accepts: `kind`, such as "a report".
    """

    def check() -> None:
        if not path.exists():
            return
        if not path.is_file():
            raise SixmaxError(f"cannot write {path}: it is {'a folder' if path.is_dir() else 'not a file'}")
        if not force and path.stat().st_size and not is_kind(path):
            what = f" and is not {kind}" if kind else ""
            raise SixmaxError(f"{path} exists{what}, so it is left alone: name another file, or pass --force")

    try:
        check()
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path, private=private) as draft:
            yield draft
            # Another program may have written there meanwhile.
            check()
    except OSError as error:
        raise SixmaxError(f"cannot write {path}: {error.strerror or error}") from None
