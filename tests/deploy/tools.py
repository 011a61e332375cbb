"""Outside programs, and the dashboard as Grafana would load it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"
DASHBOARD = DEPLOY / "grafana" / "dashboards" / "sixmax.json"


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def run(name, *arguments, **options):
    """What the program printed, after it succeeded."""
    done = subprocess.run([program(name), *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def panels():
    return [panel for panel in json.loads(DASHBOARD.read_text())["panels"] if panel["type"] != "row"]


def dashboard_queries():
    """Each with its panel's title, and with Grafana's variables filled in."""
    return [
        (panel["title"], target["expr"].replace("$bot", ".+").replace("$__range", "86400s"))
        for panel in panels()
        for target in panel["targets"]
    ]
