"""The dashboard's queries, put as Grafana would put them to a real Prometheus that holds a made-up season."""

import re
import time
from bisect import bisect_right
from contextlib import suppress

import httpx
import pytest
from prometheus_client import generate_latest

from sixmax_actors.fleet.telemetry.metrics import Metrics
from tests.actors.fleet.telemetry.test_metrics import RACE
from tests.deploy.tools import as_grafana_asks, free_ports, panel, program, release_markers, run, running

DAY_S = 86_400
START = 1_700_006_400
END = START + 14 * DAY_S
# The least that the dashboard supports, and Prometheus's default.
SCRAPES = range(START + 7, END, 60)
# One in each minute of the half hour.
EVENTS = [START + (n + 1) * 21 * 1800 + n * 60 + 30 for n in range(30)]
COUNTERS = {
    "Violations": 'sixmax_policy_violations_total{bot="a",kind="clamped"}',
    "Fallbacks": 'sixmax_fallbacks_total{bot="a",rung="rule"}',
    "Incidents": 'sixmax_incidents_total{bot="a",kind="reconnect"}',
    "Actor restarts": 'sixmax_actor_restarts_total{bot="a",kind="policy"}',
    "Shadow": 'sixmax_shadow_decisions_total{bot="a",outcome="failed"}',
}
# Spells of five minutes.
FAILED, DOWN, CANARY, OTHERS_ALERT, OUR_ALERT, NO_RULES = (START + day * DAY_S + 400 for day in range(1, 7))
# The time shown, and the step that Grafana takes for a panel of ordinary or of narrow width.
ZOOMS = [(14 * DAY_S, 1800), (14 * DAY_S, 7200), (DAY_S, 120), (3600, 15), (300, 15)]


def during(spell, at):
    return spell <= at < spell + 300


def race_series():
    metrics = Metrics(["a"])
    metrics.observe("a", RACE)
    lines = (line.rsplit(" ", 1) for line in generate_latest(metrics.registry).decode().splitlines())
    wanted = re.compile(r"sixmax_(\w*score_chips|rank|catch_up\w+)\{")
    ends = {'sixmax_season_end_timestamp_seconds{bot="a"}': END}
    return {series: value for series, value in lines if wanted.match(series)} | ends


def season():
    """Each series' value at a time, or None where it has no sample."""

    def spell(start, value=1):
        return lambda at: value if during(start, at) else None

    def unless_down(value):
        return lambda at: None if DOWN - 300 <= at < DOWN + 300 else value(at)

    return {
        **{series: lambda at: bisect_right(EVENTS, at) for series in COUNTERS.values()},
        'sixmax_bot_state{bot="a",state="playing"}': unless_down(lambda at: int(not during(FAILED, at))),
        'sixmax_bot_state{bot="a",state="failed"}': unless_down(lambda at: int(during(FAILED, at))),
        **{series: lambda at, value=value: value for series, value in race_series().items()},
        'up{job="sixmax"}': lambda at: int(not during(DOWN, at)),
        'sixmax_policy_start_timestamp_seconds{bot="a",version="new"}': spell(CANARY, CANARY),
        'ALERTS{alertname="DiskLow",alertstate="firing"}': spell(OTHERS_ALERT),
        'ALERTS{alertname="Blocked",alertstate="firing",service="sixmax"}': spell(OUR_ALERT),
        "sixmax:rules_loaded": lambda at: None if NO_RULES - 300 <= at < NO_RULES + 300 else 1,
    }


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder, (port, _) = tmp_path_factory.mktemp("season"), free_ports()
    samples = ((name, value(at), at) for name, value in season().items() for at in SCRAPES)
    text = "".join(f"{name} {value} {at}\n" for name, value, at in samples if value is not None)
    (folder / "season.txt").write_text(f"{text}# EOF\n")
    (folder / "prometheus.yml").write_text("")
    load = ["tsdb", "create-blocks-from", "--max-block-duration=2000h", "openmetrics"]
    run("promtool", *load, folder / "season.txt", folder / "data")
    command = [program("prometheus"), f"--config.file={folder / 'prometheus.yml'}"]
    command += [f"--storage.tsdb.path={folder / 'data'}", "--storage.tsdb.retention.time=50y"]
    with (
        running([*command, f"--web.listen-address=127.0.0.1:{port}"], folder / "log") as prometheus,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as web,
    ):
        while prometheus.poll() is None:
            with suppress(httpx.TransportError):
                if web.get("/-/ready").is_success:
                    break
            time.sleep(0.05)

        def ask(target, start, end, step_s=15):
            """The labels, time and value of every point. Grafana rounds both ends down to a whole step."""
            query, step_s = as_grafana_asks(target, step_s)
            if start < end:
                start, end = start // step_s * step_s, end // step_s * step_s
            params = {"query": query, "start": start, "end": end, "step": step_s}
            found = web.get("/api/v1/query_range", params=params).raise_for_status().json()["data"]["result"]
            return [(one["metric"], at, float(value)) for one in found for at, value in one["values"]]

        yield ask


def around(moment, shown_s):
    return (START, END) if shown_s == END - START else (moment - shown_s // 2, moment + shown_s // 2)


def events_shown(ask, target, shown_s, step_s):
    points = [
        point for view in {around(at, shown_s) for at in EVENTS} for point in ask(target, *view, step_s)
    ]
    return len({bisect_right(EVENTS, at) for _, at, value in points if value >= 0.99})


@pytest.mark.parametrize(("shown_s", "step_s"), ZOOMS)
def test_every_event_shows_at_every_zoom(ask, shown_s, step_s):
    shown = {title: events_shown(ask, panel(title)["targets"][0], shown_s, step_s) for title in COUNTERS}
    assert shown == dict.fromkeys(COUNTERS, 30)


def test_a_fixed_window_would_hide_most_of_them(ask):
    assert events_shown(ask, {"expr": "increase(sixmax_incidents_total[10m])"}, *ZOOMS[0]) <= 10


@pytest.mark.parametrize(("shown_s", "step_s"), ZOOMS[:4])
def test_a_short_failure_outage_or_release_shows_at_every_zoom(ask, shown_s, step_s):
    timeline = panel("State over time")
    for target, moment, name in zip(timeline["targets"], (FAILED, DOWN), ("Failed", "Down"), strict=True):
        values = {value for *_, value in ask(target, *around(moment, shown_s), step_s)}
        assert (name, "red") in {mapped(timeline, value) for value in values}
    marks = ask(release_markers()["target"], *around(CANARY, shown_s), step_s)
    assert release_markers()["useValueForTime"]
    assert {(labels["version"], value) for labels, _, value in marks} == {("new", 1000 * CANARY)}


def mapped(tile, value):
    result = tile["fieldConfig"]["defaults"]["mappings"][0]["options"][f"{value:.0f}"]
    return result["text"], result["color"]


def now(ask, tile, spell):
    return ask(tile["targets"][0], spell + 200, spell + 200)


@pytest.mark.parametrize(
    ("spell", "shown"),
    [
        (CANARY, ("a", "Playing", "green")),
        (FAILED, ("a", "Failed", "red")),
        (DOWN, ("sixmax", "Down", "red")),
    ],
)
def test_the_state_tile_is_red_when_sixmax_is_down(ask, spell, shown):
    tile = panel("State")
    assert [(labels["bot"], *mapped(tile, value)) for labels, _, value in now(ask, tile, spell)] == [shown]


@pytest.mark.parametrize(
    ("spell", "shown"),
    [
        (OTHERS_ALERT, ("No alerts", "green")),
        (OUR_ALERT, ("Blocked", "red")),
        (FAILED, ("BotDown", "red")),
        (NO_RULES, ("Alert rules are not loaded", "orange")),
    ],
)
def test_the_alerts_tile_is_green_only_when_our_rules_are_loaded_and_quiet(ask, spell, shown):
    tile = panel("Alerts")
    steps = tile["fieldConfig"]["defaults"]["thresholds"]["steps"]
    ((labels, _, value),) = now(ask, tile, spell)
    assert (labels["alertname"], [s["color"] for s in steps if (s["value"] or 0) <= value][-1]) == shown


def test_the_race_tiles_show_the_standing(ask):
    shown = {
        "Rank": 41,
        "Days left": 5.5,
        "Gap to first": -600_000,
        "bb/100 to reach first": 300,
        "Gap to 30th": -30_000,
        "bb/100 to reach 30th": 15,
    }
    for title, value in shown.items():
        assert [point[-1] for point in now(ask, panel(title), END - 5.5 * DAY_S - 200)] == [value], title
