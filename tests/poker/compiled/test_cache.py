import os
import pickle
import subprocess
import sys

import pytest

from sixmax_poker.compiled import cache
from sixmax_poker.search import tree

CALLER = """
from sixmax_poker.compiled.jit import kernel
from toy.callee import number

@kernel
def doubled():
    return 2 * number()
"""
CALLEE = """
from sixmax_poker.compiled.jit import inline

@inline
def number():
    return {}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SIXMAX_CACHE_DIR", str(tmp_path / "cache"))
    cache.cache_folder.cache_clear()
    yield tmp_path / "cache"
    cache.cache_folder.cache_clear()


def test_machine_code_is_kept_until_a_function_that_it_calls_changes(tmp_path, folder):
    def answer_and_cache_hits(number):
        (tmp_path / "toy/callee.py").write_text(CALLEE.format(number))
        script = "from toy.caller import doubled; print(doubled(), len(doubled.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path, text=True).split()

    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/caller.py").write_text(CALLER)
    assert [answer_and_cache_hits(number) for number in (1, 1, 2)] == [["2", "0"], ["2", "1"], ["4", "0"]]
    assert sorted(path.name for path in (tmp_path / "toy").iterdir()) == ["callee.py", "caller.py"]


@pytest.mark.parametrize(
    ("edited", "stale"),
    [("cards.evaluator", True), ("model.features", True), ("search.game", True), ("equity.grid", False)],
)
def test_the_searchs_fingerprint_covers_the_poker_that_it_imports(monkeypatch, edited, stale):
    digest, source = cache.source_digest.__wrapped__, cache._source
    before = digest(tree.__name__)
    monkeypatch.setattr(
        cache, "_source", lambda name: source(name) + "#" * (name == f"sixmax_poker.{edited}")
    )
    assert (digest(tree.__name__) != before) == stale


@pytest.mark.parametrize(("xdg", "expected"), [("", ".cache/sixmax"), ("{}/xdg", "xdg/sixmax")])
def test_the_folder_is_the_users(tmp_path, folder, monkeypatch, xdg, expected):
    monkeypatch.delenv("SIXMAX_CACHE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", xdg.format(tmp_path))
    assert cache.cache_folder() == tmp_path / expected


def test_a_damaged_entry_counts_as_missing(folder):
    cache.store("entry", pickle.dumps([1, 2]))
    assert cache.load("entry") == [1, 2]
    (folder / "entry").write_bytes((folder / "entry").read_bytes()[:-1])
    assert cache.load("entry") is None


def test_a_folder_that_anyone_can_write_to_is_not_used(folder):
    folder.mkdir()
    folder.chmod(0o777)
    assert cache.built_once(lambda: 7) == 7
    assert not any(folder.iterdir())


def test_a_folder_that_cannot_be_made_costs_only_time(folder):
    folder.write_text("a file is in the way")
    assert cache.built_once(lambda: 7) == 7


def test_only_entries_that_have_long_gone_unused_are_removed(folder):
    folder.mkdir(mode=0o700)
    for name in ("old.sixmax-cache", "fresh.sixmax-cache", "old-notes.txt"):
        (folder / name).touch()
        if name.startswith("old"):
            os.utime(folder / name, (0, 0))
    cache.store("new", b"")
    assert sorted(path.name for path in folder.iterdir()) == ["fresh.sixmax-cache", "new", "old-notes.txt"]
