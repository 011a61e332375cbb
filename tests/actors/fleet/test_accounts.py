from types import SimpleNamespace

import pytest

from sixmax_actors.fleet import accounts
from sixmax_actors.fleet.journal import open_journal
from sixmax_actors.fleet.plan import make_plan
from sixmax_actors.fleet.supervisor import Fleet
from sixmax_actors.storage.store_reader import StoreReader
from sixmax_actors.support.secrets import Secrets
from sixmax_schemas.config import Config, MetricsConfig
from sixmax_schemas.connection import Me
from sixmax_schemas.control import RELEASE_KEY, ReleaseState
from tests.actors.fleet.harness import KEYS, open_test_arena
from tests.actors.storage.released import copy_of_v1

ANN, BOB, OTHER, NEW_FOR_ANN, UNANSWERED = (f"a-long-key-{n}" for n in range(5))
VENUE = {ANN: Me("bot_1", "1"), NEW_FOR_ANN: Me("bot_1", "1"), BOB: Me("bot_2", "2"), OTHER: Me("bot_3", "3")}


@pytest.fixture
def start(tmp_path):
    """Starts on version 1's folder, and gives the hands that each name then has, and what was said."""
    data = copy_of_v1(tmp_path) / "data"
    config = Config(url="ws://127.0.0.1:9/ws", data_dir=str(data), metrics=MetricsConfig(port=0))

    def start(rest_url="http://127.0.0.1:9", **keys):
        said = []
        with open_journal(config, Secrets(keys), said.append) as journal:
            accounts.follow_accounts(journal, keys, rest_url)
            start.release = journal.load_state(RELEASE_KEY, ReleaseState)
        with StoreReader(data / "sixmax.db", pytest.fail) as store:
            hands = {bot: store.count_hands(bot) for bot in store.bots()}
            assert hands == {bot: store.model_state(bot).hands_seen for bot in hands}
            assert sum(len(stored.decisions) for stored in store.hands()) == 227
        return hands, " ".join(said)

    start.data = data
    return start


@pytest.fixture
def venue(monkeypatch):
    async def ask(keys, _):
        return {bot: VENUE[key] for bot, key in keys.items() if key in VENUE}

    monkeypatch.setattr(accounts, "_ask_venue", ask)


@pytest.mark.parametrize(
    ("keys", "hands", "said"),
    [
        ({"ann": ANN}, {"ann": 61, "bob": 8}, ""),
        ({"eve": ANN}, {"eve": 61, "bob": 8}, "eve has the account that was called ann"),
        ({"ann": BOB, "bob": ANN}, {"ann": 8, "bob": 61}, "ann has the account that was called bob"),
        ({"ann": NEW_FOR_ANN}, {"ann": 61, "bob": 8}, ""),
        ({"eve": NEW_FOR_ANN}, {"eve": 61, "bob": 8}, "was called ann"),
        ({"ann": OTHER}, {"ann.old1": 61, "bob": 8}, "kept as ann.old1"),
        ({"ann": OTHER, "eve": ANN}, {"eve": 61, "bob": 8}, "was called ann"),
        ({"bob": ANN}, {"bob": 61, "bob.old1": 8}, "kept as bob.old1"),
        ({"ann": UNANSWERED}, {"ann": 61, "bob": 8}, "ann has a new key, and keeps its history"),
    ],
)
def test_history_follows_the_account_and_comes_back_with_its_key(start, venue, keys, hands, said):
    assert start(ann=ANN, bob=BOB) == ({"ann": 61, "bob": 8}, "")
    found, text = start(**keys)
    assert (found, said in text, bool(text)) == (hands, True, bool(said))
    assert start(**keys) == (hands, "")
    assert start(ann=ANN, bob=BOB)[0] == {"ann": 61, "bob": 8}


def test_a_rename_at_the_upgrade_takes_the_canary_and_the_allowance_along(start, venue):
    (start.data / "adviser-bob.json").write_text("spent")
    assert start(ann=ANN, eve=BOB)[0] == {"ann": 61, "eve": 8}
    assert (start.release.canary.bot, set(start.release.pins)) == ("eve", {"ann", "eve"})
    assert (start.data / "adviser-eve.json").read_text() == "spent"


def test_the_venue_tells_accounts_apart_and_no_key_is_stored(start):
    with open_test_arena() as arena:
        start(arena.rest_url, ann=KEYS["ann"])
        assert start(arena.rest_url, ann=KEYS["bob"])[0] == {"ann.old1": 61, "bob": 8}
    with StoreReader(start.data / "sixmax.db") as store:
        kept = repr(store.state("accounts", accounts.Accounts))
    assert "ann.old1" in kept
    assert not any(key[-12:] in kept for key in KEYS.values())


def test_a_key_that_has_worked_is_remembered_before_its_first_hand(tmp_path, venue, monkeypatch):
    local = {"url": "ws://127.0.0.1:9/ws", "rest_url": "http://127.0.0.1:9/api"}
    config = Config(data_dir=str(tmp_path), metrics=MetricsConfig(port=0), **local)

    def has_worked(key):
        plan = make_plan(config, Secrets({config.bots[0].name: key}))
        with open_journal(config, plan.secrets) as journal:
            accounts.follow_accounts(journal, plan.secrets.keys, config.rest_url)
            [bot] = Fleet(plan, SimpleNamespace(), journal, lambda *_: None).bots.values()
            return bot._setup(hands_seen=0).key_has_worked

    assert has_worked(ANN)
    monkeypatch.delitem(VENUE, ANN)
    assert has_worked(ANN)
    assert not has_worked(UNANSWERED)
