import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sixmax_actors.storage import store as store_module
from sixmax_actors.storage import tables
from sixmax_actors.storage.backlog import Backlog
from sixmax_actors.storage.store import Entry, KeptEvent, Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import HandLearned, IncidentSeen, ShadowDecided, Standing
from sixmax_schemas.message import pack
from sixmax_schemas.reads import ModelRow, ModelUpdate
from tests.actors.fleet.played import by_key, played_hands, reads_after
from tests.actors.storage.released import copy_of_v1


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% name.db"


def entries(hands, bot="a"):
    events = [event for hand in hands for event in (*hand.seen, hand.learned)]
    return [Entry(bot, 1.0, event) for event in events if isinstance(event, KeptEvent)]


def test_what_is_written_twice_is_read_once(path):
    hands = played_hands()
    with Store(path) as store:
        store.write(entries(hands) + entries(hands[:3], "b"))
        store.write(entries(hands[:10]))
    with StoreReader(path) as store:
        assert (store.bots(), store.count_hands(), store.count_hands("b")) == (["a", "b"], 43, 3)
        stored = [(s.hand, s.decisions) for s in store.hands("a")]
        assert stored == [(hand.learned.hand, hand.records) for hand in hands]
        assert by_key(store.model_state("a")) == reads_after(hands)
        assert by_key(store.model_state("b")) == reads_after(hands[:3])
        assert list(store.unfinished_hands()) == []


def test_a_hand_and_its_reads_commit_together(path):
    learned = played_hands()[0].learned
    broken = replace(learned, update=ModelUpdate(1, (ModelRow("ann", object()),)))
    with Store(path) as store:
        with pytest.raises(TypeError):
            store.write([Entry("a", 1.0, broken)])
        assert (store.count_hands(), store.hands_seen("a")) == (0, 0)


def test_a_hand_with_no_end_stays_as_unfinished(path):
    first, second = played_hands()[:2]
    with Store(path) as store:
        store.write(Entry("a", 1.0, event) for event in (first.seen[0], second.learned, second.seen[0]))
        assert [stored.event for stored in store.unfinished_hands()] == [first.seen[0]]


def test_shadows_events_and_state(path):
    record = next(record for hand in played_hands() for record in hand.records)
    shadow = ShadowDecided(record.snapshot.hand_id, record.snapshot.turn_token, "math@1", None)
    lone = replace(shadow, turn_token="'; DROP TABLE hands; --")
    with Store(path) as store:
        events = (shadow, lone, Standing(rank=3), IncidentSeen("resync"))
        store.write([*(Entry("a", 2.0, e) for e in events), *entries(played_hands())], [("k", Standing())])
        assert [(s.shadow, s.real) for s in store.shadows("a")] == [(shadow, record), (lone, None)]
        assert list(store.events(Standing)) == [("a", 2.0, Standing(rank=3))]
        assert (store.state("k", Standing), store.state("other", Standing)) == (Standing(), None)


def test_only_the_latest_incidents_are_kept(path, monkeypatch):
    monkeypatch.setattr(store_module, "INCIDENTS_KEPT", 10)
    with Store(path) as store:
        store.write([Entry("a", 0, Standing()), *(Entry("a", n, IncidentSeen("resync")) for n in range(999))])
        assert [stored.at for stored in store.events(IncidentSeen)] == list(range(989, 999))
        assert len(list(store.events(Standing))) == 1


def test_a_reader_neither_blocks_the_writer_nor_sees_it_move(path):
    hands = played_hands()
    with Store(path) as store:
        store.write(entries(hands[:5]))
        with StoreReader(path) as reader:
            stream = reader.hands()
            next(stream)
            store.write(entries(hands[5:]))
            assert (len(list(stream)), reader.count_hands(), store.count_hands()) == (4, 5, 40)


def test_hands_take_under_half_their_packed_size(path):
    with Store(path) as store:
        store.write(entries(played_hands()))
    with closing(sqlite3.connect(path)) as db:
        (stored,) = db.execute("SELECT sum(length(data)) FROM hands").fetchone()
    assert stored < sum(len(pack(hand.learned.hand)) for hand in played_hands()) / 2


def test_a_migration_runs_whole_or_not_at_all(path, monkeypatch):
    Store(path).close()
    monkeypatch.setattr(tables, "MIGRATIONS", (*tables.MIGRATIONS, "CREATE TABLE notes (text); nonsense"))
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        with pytest.raises(sqlite3.Error):
            tables.migrate(db, tables.VERSION)
        assert db.execute("PRAGMA user_version").fetchone() == (tables.VERSION,)
        assert tables.columns_in(db, "notes") == []


@pytest.mark.parametrize("opener", [Store, StoreReader])
def test_a_newer_store_is_refused(path, opener):
    Store(path).close()
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {tables.VERSION + 1}")
    with pytest.raises(SixmaxError, match=rf"version {tables.VERSION + 1} store.*upgrade"):
        opener(path)


@pytest.mark.parametrize("opener", [StoreReader, Store])
def test_hands_are_found_by_id_bot_date_and_opponent(tmp_path, opener):
    with opener(copy_of_v1(tmp_path) / "data" / "sixmax.db") as store:
        every = list(store.hands())
        one = every[30]
        name = next(p.name for p in one.hand.players if p.seat != one.hand.hero_seat)
        against = [s for s in every if any(p.name == name for p in s.hand.players)]
        assert list(store.hands(hand_id=one.hand.hand_id)) == [one]
        assert list(store.hands("ann", since=one.at)) == [s for s in every[30:] if s.bot == "ann"]
        assert list(store.hands(opponent=name)) == against != every


def test_other_files_are_refused_and_left_alone(path):
    with pytest.raises(SixmaxError, match="there is no store"):
        StoreReader(path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE hands (name)")
    content = path.read_bytes()
    with pytest.raises(SixmaxError, match="not a sixmax store"):
        Store(path)
    assert path.read_bytes() == content
    path.write_bytes(b"text" * 9999)
    with pytest.raises(SixmaxError, match="is not a store, or nothing is left of it"):
        StoreReader(path)


keys = st.frozensets(st.sampled_from("abcd"))


@settings(max_examples=25)
@given(st.lists(st.tuples(keys, keys, st.sampled_from(["fine", "locked", "disk full"])), max_size=12))
def test_reads_stay_whole_through_any_outage_and_each_lost_hand_is_counted(steps):
    hand, write, outage = played_hands()[0].learned.hand, Store.write, "fine"

    def unreliable(self, *arguments):
        if outage == "disk full" or (outage == "locked" and self is store):
            raise SixmaxError(outage)
        write(self, *arguments)

    with (
        TemporaryDirectory() as folder,
        Store(Path(folder, "sixmax.db")) as store,
        patch.object(Store, "write", unreliable),
    ):
        backlog, truth, lost = Backlog(store, limit=2), {}, 0
        for number, (changed, dropped, outage) in enumerate(steps, 1):  # noqa: B007
            rows = {key: bytes([number]) for key in changed}
            truth = {key: data for key, data in truth.items() if key not in dropped} | rows
            update = ModelUpdate(number, tuple(ModelRow(*row) for row in rows.items()), tuple(dropped))
            lost += backlog.add("a", HandLearned(replace(hand, hand_id=str(number)), update))
            backlog.commit()
            assert by_key(backlog.model_state("a")) == (number, truth)
            assert backlog.latest_hand_ids("a", 1) == (str(number),)
            assert (backlog.hands_in_memory <= 2, backlog.hands_lost) == (True, lost)
        outage = "fine"
        backlog.commit()
        assert by_key(store.model_state("a")) == (len(steps), truth)
        assert (store.count_hands(), backlog.hands_lost) == (len(steps) - lost, lost)
