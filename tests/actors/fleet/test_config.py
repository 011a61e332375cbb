import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sixmax_actors.fleet.config import config_template, load_config, setting_names
from sixmax_actors.support.secrets import Secrets, read_secrets
from sixmax_schemas.config import VENUE_REST_URL, Config
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import Batch, FrameSeen, IncidentSeen

KEY = "-x7Qp/Zk2vN8sLw0TgHbY4mRc6dEaUfJ"
TWO_BOTS = '[[bots]]\nname = "a"\nkey_env = "A"\n[[bots]]\nname = "b"\nkey_env = "B"\n'


@pytest.fixture
def load(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")

    def load(text, encoding="utf-8", **options):
        path = tmp_path / "fleet.toml"
        path.write_bytes(text.encode(encoding))
        return load_config(path, **options)

    return load


def test_one_bot_needs_only_its_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = load_config(None)
    assert config == replace(Config(), rest_url=VENUE_REST_URL, data_dir=str(tmp_path / "sixmax-data"))
    assert read_secrets(config, {"OPENPOKER_API_KEY": f'"{KEY}"\r'}).keys == {"bot": KEY}
    (tmp_path / "sixmax.toml").write_text("seed = 7")
    assert load_config(None).seed == 7


def test_the_template_shows_every_setting_and_the_true_defaults(load):
    template = config_template()
    assert load(template) == load("") == load(re.sub(r"(?m)^#(\w)", r"\1", template))
    for setting in setting_names():
        assert re.search(rf"(?m)^#? ?{setting.rpartition('.')[2]} = ", template), setting
    examples = load(re.sub(r"(?m)^# (\w+ = |\[\[)", r"\1", template))
    assert [bot.name for bot in examples.bots] == ["bot", "second"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_windows_editor_changes_nothing(load, encoding):
    text = '# Réglages\ndata_dir = "données"\n[[bots]]\nname = "zoé"\n'
    assert load(text.replace("\n", "\r\n"), encoding) == load(text)
    assert load(text.replace("zoé", "zoe\u0301")) == load(text)


def test_paths_follow_the_file_and_options_the_shell(load, tmp_path):
    text = 'data_dir = "d"\n[[bots]]\npolicy = "mine.py:Mine"\nshadow = "tuned.toml"'
    config = load(text)
    assert config.data_dir == str(tmp_path / "d")
    assert config.bots[0].policy == f"{tmp_path}/mine.py:Mine"
    assert config.bots[0].shadow == f"{tmp_path}/tuned.toml"
    config = load(text, data_dir="d", policy="x.py:X", metrics_port=0, equity_workers=3)
    assert (config.data_dir, config.bots[0].policy) == (f"{tmp_path}/here/d", f"{tmp_path}/here/x.py:X")
    assert (config.metrics.port, config.equity_workers) == (0, 3)


def test_a_key_for_one_server_never_reaches_another(load):
    config = load(f'rest_url = "{VENUE_REST_URL}"', url="ws://127.0.0.1:9/ws")
    assert config.rest_url == "http://127.0.0.1:9/api"
    assert load('url = "wss://poker.example/ws"').rest_url == "https://poker.example/api"
    assert load('url = "ws://[::1]:9/ws"').rest_url == "http://[::1]:9/api"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("equity_worker = 2", "unknown setting `equity_worker`; the nearest is `equity_workers`"),
        ("Data-Dir = 'x'", "the nearest is `data_dir`"),
        ("[[bot]]\nname = 'a'", "the nearest is `bots`"),
        ("[[bots]]\npolcy = 'math'", "the nearest is `bots.policy`"),
        ("[[bots]]\nseed = 2", "`seed` belongs at the top"),
        ("metrics_port = 1", "`port` belongs under [metrics]"),
        ("[bots]\nname = 'a'", "start each bot with [[bots]]"),
        ("[[bots]]\nbuy_in = 50", "bots[0].buy_in: expected int >= 1000"),
        ("seed = '7'", "seed: expected int, got str"),
        ("decision_budget_s = nan", "decision_budget_s: expected float"),
        ("bots = []", "expected 1 to 50 bots"),
        ("[[bots]]\nname = '../x'", "bots[0].name"),
        ("[[bots]]\nname = 'a'\n[[bots]]\nname = 'A'", "have one name"),
        ("[[bots]]\nname = 'a'\n[[bots]]\nname = 'b'", "a and b have one key"),
        ("version = 2\nnew_setting = 1", "its version is 2"),
        ("time_scale = 0.1", "time_scale is for local arenas"),
        ("ray_address = '10.0.0.2:6379'", "needs ray_token_file"),
        ("url = 'ws://poker.example/ws'", "would send a key unencrypted"),
        ("url = 'ws://127.0.0.1.example/ws'", "would send a key unencrypted"),
        ("rest_url = 'http://10.0.0.2/api'", "rest_url would send a key unencrypted"),
        ("url = 'https://poker.example'", "must start with wss://"),
        ("url = '127.0.0.1:8000'", "not a whole URL"),
        ('data_dir = "C:\\Users\\me"', "write a path with /"),
        ("data_dir = \u201cx\u201d", "straight quotes"),
        ("seed =\u00a01", "no-break space"),
        ("```toml\nseed = 1\n```", "remove the lines of backticks"),
        ("\nurl = wss://x", "line 2"),
        pytest.param("seed = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 2**21, "larger than the limit", id="huge"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(SixmaxError, match=re.escape(message)):
        load(text)


@pytest.mark.parametrize(
    "text",
    [
        'api_key = "{}"',
        'OPENPOKER_API_KEY = "{}"',
        "OPENPOKER_API_KEY={}",
        '[[bots]]\nkey = "{}"',
        '[[bots]]\nkey_env = "{}"',
        '[[bots]]\npolicy = "{}"',
        '[adviser]\nkey_env = "{}"',
        'heartbeat_url = "https://ping.example/{}"',
        'url = "wss://poker.example/ws?token={}"',
        'seed = "{}"',
        '"{}" = 1',
        '["{0}"]\n["{0}"]',
    ],
)
def test_a_pasted_key_is_refused_and_not_repeated(load, text):
    with pytest.raises(SixmaxError) as refusal:
        read_secrets(load(text.format(KEY)), {"OPENPOKER_API_KEY": KEY})
    assert KEY[6:14] not in str(refusal.value)


@pytest.mark.parametrize(
    ("environ", "message"),
    [
        ({"A": KEY}, "the environment variable B is not set"),
        ({"A": KEY, "B": KEY}, "a and b have one key"),
        ({"A": KEY, "B": f"Bearer {KEY}"}, "B holds a space"),
        ({"A": "a", "B": "b", "SIXMAX_HEARTBEAT_URL": f"http://ping.example/{KEY}"}, "unencrypted"),
    ],
)
def test_a_mistake_in_the_environment_is_named(load, environ, message):
    with pytest.raises(SixmaxError, match=message) as refusal:
        read_secrets(load(TWO_BOTS), environ)
    assert KEY[6:14] not in str(refusal.value)


@given(st.text(max_size=40), st.text(max_size=40))
def test_scrubbing_takes_out_the_key_and_nothing_else(before, after):
    secrets = Secrets({"a": KEY, "b": "call"})
    batch = Batch(1, (FrameSeen(before + KEY + after), IncidentSeen("resync", "call")))
    masked = before + "*" * len(KEY) + after
    assert secrets.scrub_message(batch) == Batch(1, (FrameSeen(masked), IncidentSeen("resync", "call")))
    assert secrets.scrub(before + KEY + after) == masked
    assert KEY not in repr(secrets)


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("", False),
        ('url = "ws://127.0.0.1:1/ws"', False),
        ("seed = 0", False),
        ('url = "ws://127.0.0.1:1/ws"\nseed = 0', True),
        ("seed = 7", True),
    ],
)
def test_the_seed_is_drawn_unless_the_owner_chose_one(load, text, repeats):
    config, one_run, another = load(text), Secrets({}), Secrets({})
    assert one_run.seed(config) == one_run.seed(config)
    assert (one_run.seed(config) == another.seed(config) == config.seed) == repeats
    assert repeats or one_run.seed(config) != another.seed(config)
