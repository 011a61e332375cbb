import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sixmax_actors.storage import store as store_module
from sixmax_actors.storage import store_format
from sixmax_actors.storage.backlog import Backlog
from sixmax_actors.storage.store import Entry, KeptEvent, Store
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import HandLearned, IncidentSeen, ShadowDecided, Standing
from sixmax_schemas.message import pack
from sixmax_schemas.reads import ModelRow, ModelUpdate
from tests.actors.fleet.played import by_key, played_hands, reads_after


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
        with pytest.raises(sqlite3.Error):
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


def test_a_migration_runs_whole_or_not_at_all_and_an_older_release_then_refuses(path, monkeypatch):
    with Store(path) as store:
        store.write(entries(played_hands()[:2]))
    released = store_format.MIGRATIONS
    monkeypatch.setattr(store_format, "MIGRATIONS", (*released, "CREATE TABLE notes (text); nonsense"))
    with pytest.raises(SixmaxError):
        Store(path)
    monkeypatch.setattr(store_format, "MIGRATIONS", (*released, "CREATE TABLE notes (text)"))
    with Store(path) as store:
        assert store.count_hands() == 2
    monkeypatch.undo()
    for kind in (Store, StoreReader):
        with pytest.raises(SixmaxError, match=rf"version {len(released) + 1} store.*upgrade"):
            kind(path)


def test_other_files_are_refused_and_left_alone(path):
    with pytest.raises(SixmaxError, match="there is no store"):
        StoreReader(path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE recipes (name)")
    for content, message in ((path.read_bytes(), "not a sixmax store"), (b"text" * 99, "not a database")):
        path.write_bytes(content)
        with pytest.raises(SixmaxError, match=message):
            Store(path)
        assert path.read_bytes() == content


class Unreliable(Store):
    full = False

    def write(self, *arguments):
        if self.full:
            raise sqlite3.OperationalError("database or disk is full")
        super().write(*arguments)


keys = st.frozensets(st.sampled_from("abcd"))


@given(st.lists(st.tuples(keys, keys, st.booleans()), max_size=12))
def test_reads_stay_whole_through_any_outage(steps):
    hand = played_hands()[0].learned.hand
    with Unreliable(":memory:") as store:
        backlog, truth = Backlog(store, limit=2), {}
        for number, (changed, dropped, store.full) in enumerate(steps, 1):
            rows = {key: bytes([number]) for key in changed}
            truth = {key: data for key, data in truth.items() if key not in dropped} | rows
            update = ModelUpdate(number, tuple(ModelRow(*row) for row in rows.items()), tuple(dropped))
            backlog.add("a", HandLearned(replace(hand, hand_id=str(number)), update))
            backlog.commit()
            assert by_key(backlog.model_state("a")) == (number, truth)
            assert backlog.latest_hand_ids("a", 1) == (str(number),)
            assert len(backlog) <= 2
        store.full = False
        backlog.commit()
        assert by_key(store.model_state("a")) == (len(steps), truth)
