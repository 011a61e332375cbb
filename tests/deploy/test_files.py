import json
import os
import re
import runpy
import sys
from pathlib import Path

import jsonschema
import pytest
import typer
import yaml

from sixmax.cli import app
from sixmax_actors.fleet.config import load_config
from sixmax_actors.fleet.telemetry.metrics import Metrics
from sixmax_schemas.config import MetricsConfig
from sixmax_schemas.events import StateChanged
from tests.actors.fleet.telemetry.test_metrics import RACE
from tests.deploy.tools import DASHBOARD, DEPLOY, dashboard_queries, panels, run

PROMETHEUS = DEPLOY / "prometheus"


def load(path):
    return yaml.safe_load(path.read_text())


def alert_rules():
    groups = load(PROMETHEUS / "alerts.yml")["groups"]
    return [rule for group in groups for rule in group["rules"] if "alert" in rule]


def assert_play_accepts(arguments):
    assert arguments[0] == "play"
    typer.main.get_command(app).commands["play"].make_context("play", arguments[1:])


def test_promtool_accepts_the_config_and_its_rules():
    run("promtool", "check", "config", PROMETHEUS / "prometheus.yml")
    assert load(PROMETHEUS / "targets.yml") == [{"targets": [f"127.0.0.1:{MetricsConfig().port}"]}]


def test_every_alert_is_seen_both_quiet_and_firing():
    run("promtool", "test", "rules", PROMETHEUS / "alerts.test.yml")
    cases = [
        case for test in load(PROMETHEUS / "alerts.test.yml")["tests"] for case in test["alert_rule_test"]
    ]
    tested = {(case["alertname"], bool(case["exp_alerts"])) for case in cases}
    assert tested == {(rule["alert"], firing) for rule in alert_rules() for firing in (True, False)}


def test_every_alert_has_the_label_by_which_the_dashboard_knows_it():
    assert [rule["alert"] for rule in alert_rules() if rule["labels"].get("service") != "sixmax"] == []


def test_alerts_and_panels_ask_only_for_series_that_exist():
    metrics = Metrics(["a"])
    metrics.set_policy("a", "v")
    metrics.observe("a", StateChanged("lobby"))
    metrics.observe("a", RACE)
    samples = [sample for family in metrics.registry.collect() for sample in family.samples]
    for query in [rule["expr"] for rule in alert_rules()] + [query for _, query in dashboard_queries()]:
        for name, selector in re.findall(r"(sixmax_\w+)(?:\{(.*?)\})?", query):
            labels = [sample.labels for sample in samples if sample.name == name]
            assert labels, name
            for label, patterns in re.findall(r'(\w+)[=!]~?"(.*?)"', selector):
                for pattern in patterns.split("|"):
                    assert any(re.fullmatch(pattern, known[label]) for known in labels), query


# The classic format is the one that every Grafana can provision from a file.
@pytest.mark.filterwarnings("ignore:Prefer using dashboardv2")
def test_the_committed_dashboard_is_current():
    render = runpy.run_path(DEPLOY / "grafana" / "dashboard.py")["render"]
    assert DASHBOARD.read_text() == render(), "run `python deploy/grafana/dashboard.py`"


def test_the_dashboard_fits_grafanas_schema(shared):
    schema = json.loads((shared / "grafana" / "dashboard.jsonschema.json").read_text())
    dashboard = json.loads(DASHBOARD.read_text())
    jsonschema.validate(dashboard, schema)
    assert (
        dashboard["schemaVersion"]
        == schema["definitions"]["Dashboard"]["properties"]["schemaVersion"]["default"]
    )


def test_an_imported_dashboard_takes_the_default_data_source():
    source = json.loads(DASHBOARD.read_text())["templating"]["list"][0]
    assert (source["type"], source["current"]) == ("datasource", {"text": "default", "value": "default"})


def test_panels_are_built_in_and_do_not_overlap():
    assert {panel["type"] for panel in panels()} <= {"stat", "timeseries", "state-timeline"}
    assert len({panel["id"] for panel in panels()}) == len(panels())
    cells = [
        (x, y)
        for place in (panel["gridPos"] for panel in panels())
        for x in range(place["x"], place["x"] + place["w"])
        for y in range(place["y"], place["y"] + place["h"])
    ]
    assert len(cells) == len(set(cells))
    assert max(x for x, _ in cells) == 23


@pytest.fixture(scope="module")
def services():
    arguments = ("-f", DEPLOY / "compose.yaml", "config", "--format", "json")
    return json.loads(run("docker-compose", *arguments, env={"PATH": os.environ["PATH"]}).stdout)["services"]


def test_compose_publishes_only_on_loopback(services):
    ports = {name: [port["host_ip"] for port in s.get("ports", [])] for name, s in services.items()}
    assert ports == {"sixmax": [], "prometheus": ["127.0.0.1"], "grafana": ["127.0.0.1"]}


def test_grafana_downloads_no_plugins(services):
    assert services["grafana"]["environment"]["GF_PLUGINS_PREINSTALL_DISABLED"] == "true"


def test_the_compose_services_find_each_other(services):
    mounts = {
        v["target"]: Path(v["source"]) for s in services.values() for v in s["volumes"] if v["type"] == "bind"
    }
    assert all(source.exists() for source in mounts.values())
    assert_play_accepts(services["sixmax"]["command"])
    metrics = load_config(mounts["/config"] / "sixmax.toml").metrics
    assert metrics.host == "0.0.0.0"
    assert load(mounts["/etc/prometheus/targets.yml"]) == [{"targets": [f"sixmax:{metrics.port}"]}]
    provisioning = mounts["/etc/grafana/provisioning"]
    (source,) = load(provisioning / "datasources" / "prometheus.yml")["datasources"]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    (provider,) = load(provisioning / "dashboards" / "sixmax.yml")["providers"]
    assert mounts[provider["options"]["path"]] == DASHBOARD.parent


def test_the_image_copies_only_what_exists_and_is_sent():
    copied = re.findall(r"(?m)^COPY (?!--)(.*) \S+$", (DEPLOY / "Dockerfile").read_text())
    sent = re.findall(r"(?m)^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text())
    assert sorted(" ".join(copied).split()) == sorted(sent)
    assert [name for name in sent if not (DEPLOY.parent / name).exists()] == []


def test_systemd_accepts_the_unit(tmp_path):
    text = (DEPLOY / "sixmax.service").read_text()
    installed, *arguments = re.search(r"(?m)^ExecStart=(.*)", text)[1].split()
    assert_play_accepts(arguments)
    # The check wants a program that is there.
    unit = tmp_path / "sixmax.service"
    unit.write_text(text.replace(installed, sys.executable))
    assert "sixmax" not in run("systemd-analyze", "verify", unit).stderr
