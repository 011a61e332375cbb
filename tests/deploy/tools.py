"""Outside programs, and the dashboard as Grafana would load it."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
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


def panel(title):
    return next(panel for panel in panels() if panel["title"] == title)


def release_markers():
    (markers,) = json.loads(DASHBOARD.read_text())["annotations"]["list"]
    return markers


def as_grafana_asks(target, step_s=15):
    """A query with its variables filled in, and its step. `step_s` is the time shown for each pixel."""
    min_step = target.get("interval", "15s")
    min_step_s = int(min_step[:-1]) * {"s": 1, "m": 60}[min_step[-1]]
    # Grafana's documentation gives this formula, with a query's min step in place of the scrape interval.
    window_s = max(step_s + min_step_s, 4 * min_step_s)
    query = target["expr"].replace("$bot", ".+").replace("$__range", "86400s")
    return query.replace("$__rate_interval", f"{window_s}s"), max(step_s, min_step_s)


def dashboard_queries():
    """Each with its panel's title."""
    targets = [(panel["title"], target) for panel in panels() for target in panel["targets"]]
    targets.append(("Releases", release_markers()["target"]))
    return [(title, as_grafana_asks(target)[0]) for title, target in targets]


@contextmanager
def running(command, log):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(60)
            process.kill()


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]
