"""A real Prometheus on loopback, scraping a running demo."""

import math
import re
import shutil
import signal
import sys
import time
from contextlib import suppress

import httpx
import pytest

from tests.deploy.tools import DEPLOY, dashboard_queries, free_ports, program, run, running

# The first demo on a machine compiles the kernels.
PATIENCE_S = 200


def prometheus_command(folder, port, target_port):
    """The shipped files, with the target's port changed and every wait cut to a second."""
    shutil.copytree(DEPLOY / "prometheus", folder)
    for name, old, new in (
        ("prometheus.yml", r"15s", "1s"),
        ("alerts.yml", r"for: [12]m", "for: 1s"),
        ("targets.yml", r":\d+", f":{target_port}"),
    ):
        (folder / name).write_text(re.sub(old, new, (folder / name).read_text()))
    return [
        program("prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address=127.0.0.1:{port}",
    ]


def wait_until_empty(missing, process, log):
    deadline = time.monotonic() + PATIENCE_S
    while (left := missing()) and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.5)
    assert not left, log.read_text()


@pytest.mark.timeout(3 * PATIENCE_S)
def test_every_panel_has_data_and_a_stopped_bot_fires_its_alert(tmp_path):
    port, metrics_port = free_ports()
    watch = prometheus_command(tmp_path / "prometheus", port, metrics_port)
    play = [sys.executable, "-m", "sixmax", "demo", "--bots=2", "--hands=100000", "--policy=street-sizing"]
    play += [f"--metrics-port={metrics_port}", f"--data-dir={tmp_path / 'data'}"]
    watch_log, play_log = tmp_path / "prometheus.log", tmp_path / "demo.log"

    def ask(query):
        with suppress(httpx.TransportError):
            reply = web.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": query})
            if reply.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                series = reply.raise_for_status().json()["data"]["result"]
                return [one["metric"] for one in series if math.isfinite(float(one["value"][1]))]
        return []

    def firing():
        return {
            (a["alertname"], a.get("bot")) for a in ask('ALERTS{alertstate="firing",severity="critical"}')
        }

    with (
        httpx.Client(trust_env=False, timeout=30) as web,
        running(watch, watch_log) as prometheus,
        running(play, play_log) as demo,
    ):
        wait_until_empty(lambda: len(ask("sixmax_hands_total > 5")) != 2, demo, play_log)
        # One query has data only once sixmax has been down.
        queries = [(title, query) for title, query in dashboard_queries() if "up{" not in query]
        wait_until_empty(lambda: [title for title, query in queries if not ask(query)], demo, play_log)
        wait_until_empty(lambda: not ask("sixmax:rules_loaded"), prometheus, watch_log)
        run("promtool", "check", "metrics", input=web.get(f"http://127.0.0.1:{metrics_port}/metrics").text)
        wait_until_empty(firing, demo, play_log)

        expected = {("SixmaxDown", None), *(("BotDown", s["bot"]) for s in ask("sixmax_hands_total"))}
        demo.send_signal(signal.SIGINT)
        wait_until_empty(lambda: expected ^ firing(), prometheus, watch_log)
