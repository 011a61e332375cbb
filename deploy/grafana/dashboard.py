"""The fleet's Grafana dashboard. Run this file to write dashboards/sixmax.json."""

from collections.abc import Mapping
from pathlib import Path

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, statetimeline, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.common import (
    BigValueColorMode,
    BigValueGraphMode,
    BigValueTextMode,
    DataSourceRef,
)

OUTPUT = Path(__file__).parent / "dashboards" / "sixmax.json"
SOURCE = DataSourceRef(type_val="prometheus", uid="${datasource}")
BOT = 'bot=~"$bot"'
BIG_BLIND = 20
# A bot takes about two turns a minute, so a shorter window would often hold none.
WINDOW = "10m"

STATE_NAMES = {0: ("Stopped", "red"), 1: ("Failed", "red"), 2: ("Waiting", "yellow"), 3: ("Playing", "green")}
STATE = (
    f'max by (bot) (sixmax_bot_state{{{BOT},state="failed"}}'
    f' or 2 * sixmax_bot_state{{{BOT},state=~"connecting|lobby|rebuying|leaving"}}'
    f' or 3 * sixmax_bot_state{{{BOT},state="playing"}})'
)
ALERTS = (
    'sum by (alertname, bot) (ALERTS{alertstate="firing"})'
    ' or on () label_replace(vector(0), "alertname", "No alerts", "", "")'
)


def count(counter: str, by: str = "bot", window: str = WINDOW, where: str = BOT) -> str:
    return f"sum by ({by}) (increase(sixmax_{counter}{{{where}}}[{window}]))"


def profit(window: str) -> str:
    return f"({count('chips_won_total', window=window)} - {count('chips_lost_total', window=window)})"


def quantile(share: float, histogram: str, by: str = "bot, le", where: str = BOT) -> str:
    return f"histogram_quantile({share}, {count(f'{histogram}_bucket', by, where=where)})"


def steps(first: str, *later: tuple[float, str]) -> dashboard.ThresholdsConfig:
    colors = [model.Threshold(color=first), *(model.Threshold(value=at, color=color) for at, color in later)]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(colors)


def state_names() -> list[model.ValueMapping]:
    names = {str(code): model.ValueMappingResult(*name) for code, name in STATE_NAMES.items()}
    return [model.ValueMap(options=names)]


def figure(title: str, about: str, query: str, legend: str = "{{bot}}", unit: str = "none") -> stat.Panel:
    return (
        stat.Panel()
        .title(title)
        .description(about)
        .datasource(SOURCE)
        .with_target(prometheus.Dataquery().ref_id("A").expr(query).legend_format(legend).instant())
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .text_mode(BigValueTextMode.VALUE_AND_NAME)
        .graph_mode(BigValueGraphMode.NONE)
        .color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.THRESHOLDS))
        .thresholds(steps("text"))
        .unit(unit)
        .decimals(0)
        .span(6)
        .height(5)
    )


def graph(title: str, about: str, queries: Mapping[str, str], unit: str = "short") -> timeseries.Panel:
    """`queries` maps each legend to its query."""
    panel = timeseries.Panel().title(title).description(about).datasource(SOURCE).unit(unit).span(8).height(8)
    for letter, (legend, query) in zip("ABCDEF", queries.items(), strict=False):
        panel.with_target(prometheus.Dataquery().ref_id(letter).expr(query).legend_format(legend).range())
    return panel.legend(common.VizLegendOptions().show_legend(True))


def at_a_glance() -> list[stat.Panel]:
    gain = steps("red", (0, "green"))
    hands = count("hands_total", window="$__range")
    priced = f"({hands} - {count('unpriced_hands_total', window='$__range')})"
    idle = f"time() - sixmax_last_hand_timestamp_seconds{{{BOT}}}"
    busy = f"rate(sixmax_equity_busy_seconds_total[{WINDOW}]) / sixmax_equity_workers"
    return [
        figure("State", "Waiting covers the lobby, a rebuy and a reconnect.", STATE)
        .mappings(state_names())
        .color_mode(BigValueColorMode.BACKGROUND)
        .no_value("sixmax is down"),
        figure("Last hand", "How long ago a hand ended.", idle, unit="s").thresholds(
            steps("green", (300, "yellow"), (900, "red"))
        ),
        figure("Profit", "Chips won in the time shown.", profit("$__range")).thresholds(gain),
        figure("Alerts", "Rules that fire now.", ALERTS, "{{alertname}} {{bot}}")
        .text_mode(BigValueTextMode.NAME)
        .color_mode(BigValueColorMode.BACKGROUND)
        .thresholds(steps("green", (1, "red"))),
        figure("Hands", "Finished in the time shown.", hands),
        figure(
            "Win rate, bb/100",
            "Mostly luck under some thousands of hands. `sixmax report` gives the interval.",
            f"100 / {BIG_BLIND} * {profit('$__range')} / ({priced} > 0)",
        ).thresholds(gain),
        figure("Rank", "The first 30 are paid.", f"sixmax_rank{{{BOT}}}").thresholds(
            steps("green", (31, "yellow"))
        ),
        figure("Pool busy", "Above 70%, add workers with `sixmax scale`.", busy, "workers", "percentunit")
        .text_mode(BigValueTextMode.VALUE)
        .thresholds(steps("green", (0.7, "yellow"), (0.9, "red"))),
    ]


def play() -> list[timeseries.Panel | statetimeline.Panel | stat.Panel]:
    return [
        graph(
            "Score",
            "Balance plus chips at the table.",
            {
                "{{bot}}": f"sixmax_score_chips{{{BOT}}}",
                "30th place": "max(sixmax_thirtieth_score_chips)",
            },
        ),
        graph("Profit, last 6 hours", "In chips.", {"{{bot}}": profit("6h")}),
        graph("Hands an hour", "The venue deals 60 to 140.", {"{{bot}}": count("hands_total", window="1h")}),
        statetimeline.Panel()
        .title("State over time")
        .description("A gap means that sixmax was not running.")
        .datasource(SOURCE)
        .with_target(prometheus.Dataquery().ref_id("A").expr(STATE).legend_format("{{bot}}").range())
        .mappings(state_names())
        .merge_values(True)
        .row_height(0.9)
        .fill_opacity(70)
        .span(16)
        .height(5),
        figure("Policy", "The version in play.", f"sixmax_policy_info{{{BOT}}}", "{{bot}}: {{version}}")
        .text_mode(BigValueTextMode.NAME)
        .span(8),
    ]


def time_and_pool() -> list[timeseries.Panel]:
    turns = f"scalar({count('decision_seconds_count', by='')})"
    wait = "equity_wait_seconds"
    return [
        graph(
            "Decision time",
            "From the prompt to the action. The venue allows 45 s.",
            {
                "{{bot}} median": quantile(0.5, "decision_seconds"),
                "{{bot}} p99": quantile(0.99, "decision_seconds"),
            },
            "s",
        ).span(12),
        graph(
            "Where the time goes",
            "Mean for a turn. `policy` includes reads, equity, search and advice.",
            {"{{stage}}": f"{count('stage_seconds_sum', 'stage')} / {turns}"},
            "s",
        ).span(12),
        graph(
            "Workers",
            "The pool needs more when the busy line nears the total.",
            {
                "total": "sixmax_equity_workers",
                "busy": f"rate(sixmax_equity_busy_seconds_total[{WINDOW}])",
                "queued": "sixmax_equity_queue_depth",
            },
        ),
        graph(
            "Wait for a worker",
            "Time that more workers would save.",
            {"median": quantile(0.5, wait, "le", ""), "p99": quantile(0.99, wait, "le", "")},
            "s",
        ),
        graph("Jobs", f"In {WINDOW}.", {"{{outcome}}": count("equity_jobs_total", "outcome", where="")}),
    ]


def trouble() -> list[timeseries.Panel]:
    def counted(title: str, about: str, counter: str, by: str, where: str = BOT) -> timeseries.Panel:
        query = count(counter, by, where=where)
        return graph(title, f"{about}, in {WINDOW}.", {"{{" + by + "}}": query}).min(0)

    return [
        counted("Violations", "Corrections by the guard", "policy_violations_total", "kind"),
        counted("Fallbacks", "Turns that a lower rung played", "fallbacks_total", "rung"),
        counted("Incidents", "Reconnects, missed deadlines and bad frames", "incidents_total", "kind"),
        counted("Actor restarts", "Actors that died or hung", "actor_restarts_total", "kind", where=""),
        counted("Shadow", "Its choices against the real ones", "shadow_decisions_total", "outcome"),
        graph(
            "Disk",
            "The limit covers all but the store.",
            {"{{kind}}": "sixmax_disk_used_bytes", "limit": "sixmax_disk_limit_bytes"},
            "bytes",
        ),
    ]


def render() -> str:
    bots = (
        dashboard.QueryVariable("bot")
        .label("Bot")
        .datasource(SOURCE)
        .query("label_values(sixmax_hands_total, bot)")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .multi(True)
        .include_all(True)
        .all_value(".+")
        .current(model.VariableOption(text="All", value="$__all"))
    )
    board = (
        dashboard.Dashboard("sixmax")
        .uid("sixmax")
        .time("now-24h", "now")
        .refresh("30s")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .with_variable(dashboard.DatasourceVariable("datasource").label("Source").type("prometheus"))
        .with_variable(bots)
    )
    rows = {"At a glance": at_a_glance, "Play": play, "Time and the pool": time_and_pool, "Trouble": trouble}
    for title, panels in rows.items():
        board.with_row(dashboard.Row(title))
        for panel in panels():
            board.with_panel(panel)
    built = board.build()
    for number, placed in enumerate(built.panels or (), 1):
        placed.id_val = number
    return JSONEncoder(indent=2, sort_keys=True).encode(built) + "\n"


if __name__ == "__main__":
    OUTPUT.write_text(render())
