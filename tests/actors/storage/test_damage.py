"""A store is damaged at seeded places, one at a time."""

import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from random import Random
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from typer.main import get_command

from sixmax.cli import app
from sixmax_actors.storage.store import Entry, Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.storage.tables import PAGE_BYTES, VERSION
from sixmax_poker.model.opponent_model import OpponentModel
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import IncidentSeen, Standing
from tests.actors.fleet.played import played_hands
from tests.actors.storage.released import V1
from tests.actors.storage.test_store import entries


class Sample:
    """A store's bytes, what it reads as, and which pages hold what."""

    def __init__(self, path):
        self.bytes = path.read_bytes()
        self.contents = contents(path, pytest.fail)
        with closing(sqlite3.connect(path)) as db:
            try:
                pages = db.execute(
                    "SELECT pageno, name, pagetype, ncell FROM dbstat ORDER BY path"
                ).fetchall()
            except sqlite3.OperationalError:
                pytest.skip("this SQLite has no dbstat")
        self.kinds = {number: (name, kind) for number, name, kind, _ in pages}
        hand_ids = iter(self.contents["hands"])
        self.hands_on = {
            number: {next(hand_ids) for _ in range(cells)}
            for number, name, kind, cells in pages
            if (name, kind) == ("hands", "leaf")
        }
        assert ("hands", "internal") in self.kinds.values()

    def damaged(self, count, seed):
        """The page and the file. Each kind of page has its turn, and hands and the first page have more."""
        random, kinds = Random(seed), sorted(set(self.kinds.values()))
        kinds += [("hands", "leaf")] * 8 + [("hands", "internal"), ("decisions", "leaf"), self.kinds[1]] * 3
        for index in range(count):
            page = random.choice([n for n, kind in self.kinds.items() if kind == kinds[index % len(kinds)]])
            data, start = bytearray(self.bytes), (page - 1) * PAGE_BYTES
            way = random.choice(["zeroed", "garbage", "run", "header", "header", "byte", "bit", "bit"])
            if way in ("zeroed", "garbage"):
                data[start : start + PAGE_BYTES] = (
                    random.randbytes(PAGE_BYTES) if way == "garbage" else bytes(PAGE_BYTES)
                )
            elif way == "run":
                at = start + random.randrange(100, PAGE_BYTES - 64)
                data[at : at + 64] = random.randbytes(64)
            else:
                span = (120 if page == 1 else 20) if way == "header" else PAGE_BYTES
                used = [at for at in range(start, start + span) if data[at] or way == "header"]
                at = random.choice(used)
                data[at] ^= 0xFF if way == "byte" else 1 << random.randrange(8)
            yield page, bytes(data)


def contents(path, on_problem, opener=StoreReader):
    with opener(path, on_problem) as store:
        hands = list(store.hands())
        return {
            "hands": {s.hand.hand_id: (s.bot, s.hand) for s in hands},
            "times": {s.hand.hand_id: s.at for s in hands},
            "decisions": {r.snapshot.turn_token: r for s in hands for r in s.decisions},
            "events": {
                (s.bot, s.at): s.event for kind in (Standing, IncidentSeen) for s in store.events(kind)
            },
            "lost": store.lost_hands(),
        }


def write_sample(path, hand_count):
    hands = played_hands()[:hand_count]
    with Store(path) as store:
        store.write(entry._replace(at=1.79e9 + n / 7) for n, entry in enumerate(entries(hands, "ann")))
        store.write(Entry("ann", 1.79e9 + n, IncidentSeen("resync", str(n))) for n in range(9))


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    write_sample(path := tmp_path_factory.mktemp("sample") / "sixmax.db", 16)
    return Sample(path)


def lay(data, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "sixmax.db").write_bytes(data)
    return folder / "sixmax.db"


def assert_nothing_is_wrong(found, sample, page, problems, exact=("hands", "times", "decisions", "events")):
    whole = sample.contents
    assert found["hands"].keys() >= whole["hands"].keys() - sample.hands_on.get(page, set())
    for part in exact:
        assert all(whole[part].get(key) == value for key, value in found[part].items()), part
        assert problems or found[part] == whole[part], part
    assert sum(found["lost"].values()) == len(whole["hands"]) - len(found["hands"])


def drawn_as_text(draw, *_):
    draw(axes := Mock(**{"get_ylim.return_value": (0, 1)}))
    return re.sub(r"0x\w+|id='\d+'", "", str(axes.plot.call_args_list))


def test_at_200_places_each_command_names_the_damage_and_uses_the_rest(sample, tmp_path, monkeypatch, capsys):
    # Matplotlib would take most of the time, so a chart is drawn as the list of what it was told to draw.
    monkeypatch.setattr("sixmax.lab.report.charts._svg", drawn_as_text)
    monkeypatch.setattr("sixmax.cli.results.time", SimpleNamespace(time=lambda: 1.79e9 + 60))
    folder, seen = tmp_path / "data", Counter()

    sixmax, hands, page_file = get_command(app), tmp_path / "out.phhs", tmp_path / "out.html"

    def run(*arguments):
        assert not sixmax.main(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr()

    def commands():
        runs = (
            run("stats", folder, "--json"),
            run("export", "--data-dir", folder, "--out", hands, "--force"),
            run("report", "--data-dir", folder, "--out", page_file, "--force"),
        )
        figures = json.loads(runs[0].out), hands.read_text(), runs[2].out + page_file.read_text()
        reported = int(re.search(r"after (\d+) hands", runs[2].out)[1])
        return figures, ["is damaged" in each.err for each in runs], reported

    lay(sample.bytes, folder)
    clean, *_ = commands()
    for page, data in sample.damaged(200, seed=1):
        path, problems = lay(data, folder), []
        found = contents(path, problems.append)
        assert_nothing_is_wrong(found, sample, page, problems)
        figures, named, reported = commands()
        assert all(said or figure == right for figure, right, said in zip(figures, clean, named, strict=True))
        counted = max(player["hands"] for player in figures[0].values())
        assert counted == reported == figures[1].count("variant =") == len(found["hands"])
        assert path.read_bytes() == data
        seen.update(named=named[2], lost=bool(found["lost"]))
    assert seen["named"] > 100
    assert seen["lost"] > 20


def test_play_sets_a_damaged_store_aside_and_goes_on(sample, tmp_path):
    later = played_hands()[16:17]
    for page, data in sample.damaged(40, seed=2):
        path, problems = lay(data, tmp_path / "data"), []
        assert_nothing_is_wrong(contents(path, problems.append, Store), sample, page, problems)
        assert [aside.read_bytes() for aside in path.parent.glob("*.damaged-*.db")] == [data] * len(problems)
        with Store(path, pytest.fail) as store:
            assert OpponentModel(store.model_state("ann")).hands_seen == 16
            store.write(entries(later, "ann"))
            assert store.has_hand("ann", later[0].learned.hand.hand_id)


def test_rows_of_version_1_are_checked_without_checksums(tmp_path):
    sample = Sample(lay((V1 / "data" / "sixmax.db").read_bytes(), tmp_path / "data"))
    for page, data in sample.damaged(40, seed=3):
        problems = []
        found = contents(lay(data, tmp_path / "data"), problems.append)
        assert_nothing_is_wrong(found, sample, page, problems, exact=("hands", "decisions"))
        assert all(abs(at - sample.contents["times"][key]) <= 3601 for key, at in found["times"].items())


@pytest.mark.parametrize("column", ["bot", "hand_id", "profit", "data"])
def test_a_flipped_bit_in_a_hand_of_version_1_is_not_believed(tmp_path, column):
    data = bytearray((V1 / "data" / "sixmax.db").read_bytes())
    with closing(sqlite3.connect(lay(data, tmp_path / "data"))) as db:
        hand_id, blob = db.execute(
            "SELECT hand_id, data FROM hands WHERE profit < -1 AND bot = 'ann'"
        ).fetchone()
    blob_at, problems = data.rindex(blob), []
    id_at = data.rindex(hand_id.encode(), 0, blob_at)
    data[{"bot": id_at - 1, "hand_id": id_at, "profit": blob_at - 1, "data": blob_at + 99}[column]] ^= 1
    found = contents(lay(data, tmp_path / "data"), problems.append)
    assert (len(found["hands"]), found["lost"], len(problems)) == (68, {"ann": 1}, 1)


@pytest.mark.parametrize("at", [0, 16, 18, 19, 28, 60, 68, 100])
def test_play_goes_on_past_a_damaged_header(sample, tmp_path, at):
    data = bytearray(sample.bytes)
    data[at] ^= 0x40
    with Store(lay(data, tmp_path / "data"), lambda _: None) as store:
        store.write(entries(played_hands()[16:17], "ann"))
        assert store.count_hands() == 17


@pytest.mark.parametrize("opener", [Store, StoreReader])
def test_every_flipped_bit_of_the_version_is_survived_or_refused_with_its_cause(sample, tmp_path, opener):
    """A somewhat larger version cannot be told from a later release's, which must be left as it is."""
    for bit in range(32):
        version = VERSION ^ 1 << bit
        data = sample.bytes[:60] + version.to_bytes(4) + sample.bytes[64:]
        path = lay(data, tmp_path / "data")
        if VERSION < version < 2**16:
            with pytest.raises(SixmaxError, match="its header is damaged"):
                opener(path)
            assert path.read_bytes() == data
        else:
            assert contents(path, lambda _: None, opener) == sample.contents


def test_a_damaged_read_of_version_1_costs_one_opponent(tmp_path):
    data = bytearray((V1 / "data" / "sixmax.db").read_bytes())
    with StoreReader(lay(data, tmp_path / "data")) as store:
        first, *others = store.model_state("bob").rows
    data[data.rindex(first.data[:200]) + 100] ^= 1
    with Store(lay(data, tmp_path / "data"), lambda _: None) as store:
        assert (store.model_state("bob").rows, store.count_hands()) == (tuple(others), 69)


def test_a_store_cut_short_and_one_with_a_log(sample, tmp_path):
    problems = []
    found = contents(lay(sample.bytes[: len(sample.bytes) // 2 + 7], tmp_path / "cut"), problems.append)
    kept = [ids for page, ids in sample.hands_on.items() if page * PAGE_BYTES <= len(sample.bytes) // 2]
    assert (found["hands"].keys(), len(problems)) == (set().union(*kept), 1)
    path = lay(sample.bytes, tmp_path / "live")
    with Store(path) as store:
        store.write(entries(played_hands()[16:20], "ann"))
        killed = shutil.copytree(path.parent, tmp_path / "killed") / "sixmax.db"
    with killed.open("r+b") as file:
        file.seek((min(sample.hands_on) - 1) * PAGE_BYTES)
        file.write(bytes(PAGE_BYTES))
    for opener in (StoreReader, Store):
        assert len(contents(killed, problems.append, opener)["hands"]) == 20 - len(
            sample.hands_on[min(sample.hands_on)]
        )


def test_damage_during_play_is_mended_at_the_next_write(sample, tmp_path):
    path, problems = lay(sample.bytes, tmp_path / "data"), []
    root = next(page for page, kind in sample.kinds.items() if kind == ("hands", "internal"))
    with Store(path, problems.append) as store:
        with path.open("r+b") as file:
            file.seek((root - 1) * PAGE_BYTES)
            file.write(bytes(PAGE_BYTES))
        store._db.execute("PRAGMA shrink_memory")
        with pytest.raises(SixmaxError):
            store.write(entries(played_hands()[16:17], "ann"))
        store.write(entries(played_hands()[16:17], "ann"))
        assert (store.count_hands(), len(problems)) == (17, 1)
