import json
import os
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from sixmax.cli import app
from sixmax_actors.storage.datadir import DataDir, overflow_of
from sixmax_actors.storage.store import Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_schemas.errors import SixmaxError
from tests.actors.fleet.played import by_key, played_hands, reads_after
from tests.actors.storage.released import copy_of_v1
from tests.actors.storage.test_store import entries


def sixmax(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def everything(path):
    with StoreReader(path, pytest.fail) as store:
        return list(store.hands()), [by_key(store.model_state(bot)) for bot in store.bots()]


@pytest.fixture
def live(tmp_path, monkeypatch):
    """A store that is being played into, with all its hands still in the write-ahead log."""
    monkeypatch.chdir(tmp_path)
    folder, umask = DataDir("data"), os.umask(0)
    with folder.claim(), Store(folder.store) as store:
        store.write(entries(played_hands()[:5]))
        yield store
    os.umask(umask)


def test_a_backup_during_play_is_one_private_file_that_restores_everything(live, tmp_path):
    with Store(overflow_of(live.path)) as overflow:
        overflow.write(entries(played_hands()[5:7]))
    with closing(sqlite3.connect(live.path)) as writer:
        writer.executescript("BEGIN IMMEDIATE; DELETE FROM hands")
        assert sixmax("backup", "safe/copy", "--data-dir", "data")["hands"] == 7
    assert sixmax("restore", "safe/copy", "--data-dir", "new")["bots"] == ["a"]
    hands, reads = everything(tmp_path / "new" / "sixmax.db")
    assert [(s.hand, s.decisions) for s in hands] == [(h.learned.hand, h.records) for h in played_hands()[:7]]
    assert reads == [reads_after(played_hands()[:7])]
    assert [(path.name, path.stat().st_mode & 0o777) for path in tmp_path.glob("safe/*")] == [("copy", 0o600)]
    assert not any(path.stat().st_mode & 0o077 for path in tmp_path.glob("new/*"))


def test_a_backup_replaces_only_an_older_one(live, tmp_path):
    other = copy_of_v1(tmp_path) / "data"
    sixmax("backup", "mine.db", "--data-dir", "data")
    sixmax("backup", "theirs.db", "--data-dir", other)
    live.write(entries(played_hands()[5:6]))
    assert sixmax("backup", "mine.db", "--data-dir", "data")["hands"] == 6
    (tmp_path / "notes").write_text("dear diary")
    for name in ("notes", "theirs.db", other / "sixmax.db"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(SixmaxError, match="left alone"):
            sixmax("backup", name, "--data-dir", "data")
        assert (tmp_path / name).read_bytes() == before
    assert sixmax("backup", "notes", "--data-dir", "data", "--force")["hands"] == 6
    with pytest.raises(SixmaxError, match="is the store itself"):
        sixmax("backup", "data/sixmax.db", "--data-dir", "data", "--force")


def test_a_restore_overwrites_no_hand_unless_forced(live, tmp_path):
    other = copy_of_v1(tmp_path) / "data"
    before = everything(other / "sixmax.db")
    sixmax("backup", "five.db", "--data-dir", "data")
    with pytest.raises(SixmaxError, match="another sixmax"):
        sixmax("restore", "five.db", "--data-dir", "data", "--force")
    with pytest.raises(SixmaxError, match=r"holds 69 hands that five\.db lacks"):
        sixmax("restore", "five.db", "--data-dir", other)
    with pytest.raises(SixmaxError, match="is not a store"):
        sixmax("restore", "v1/my_bot.py", "--data-dir", other, "--force")
    assert everything(other / "sixmax.db") == before
    kept = sixmax("restore", "five.db", "--data-dir", other, "--force")["set_aside"]
    assert (everything(other / kept), everything(other / "sixmax.db")) == (before, everything(live.path))
    live.write(entries(played_hands()[5:6]))
    sixmax("backup", "six.db", "--data-dir", "data")
    assert sixmax("restore", "six.db", "--data-dir", other)["set_aside"] is None
    assert everything(other / "sixmax.db") == everything(live.path)
