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
BUSY_WINDOW = "10m"
# Grafana spaces a graph's points by the time shown: 30 minutes apart in a season. `$__rate_interval` is
# max(that step + the query's min step, 4 x the min step), so the windows overlap and no event falls between
# them, as long as Prometheus scrapes at least once in a min step. Its default is once a minute.
WINDOW = "$__rate_interval"
MIN_STEP = "1m"
# For quantiles and means: a window of 10 minutes or more.
SMOOTH_MIN_STEP = "150s"

# The worse the state, the lower its code. Each has its name, colour and values of the `state` label.
DOWN = 0
STATES = {
    1: ("Failed", "red", "failed"),
    2: ("Stopped", "red", "stopped"),
    3: ("Key in use", "orange", "standby"),
    4: ("Waiting", "yellow", "connecting|lobby|rebuying|leaving"),
    5: ("Playing", "green", "playing"),
}


def labelled(query: str, label: str, value: str) -> str:
    return f'label_replace({query}, "{label}", "{value}", "", "")'


def worst_state(series: str = "{}") -> str:
    """Each bot's lowest code. `series` wraps the gauge, for a look at more than one moment."""
    gauges = {code: f'sixmax_bot_state{{{BOT},state=~"{values}"}}' for code, (*_, values) in STATES.items()}
    # `or` matches on labels, so `state` must survive until the last step.
    coded = " or ".join(f"{code} * ({series.format(gauge)} == 1)" for code, gauge in gauges.items())
    return f"min by (bot) ({coded})"


def alerts() -> str:
    """0 is green, 1 orange and 2 red. Green needs proof that the rules are loaded."""
    firing = 'ALERTS{alertstate="firing",service="sixmax"}'
    failed = labelled('sixmax_bot_state{state="failed"} == 1', "alertname", "BotDown")
    unloaded = labelled("absent(sixmax:rules_loaded)", "alertname", "Alert rules are not loaded")
    quiet = labelled("vector(0)", "alertname", "No alerts")
    return f"2 * max by (alertname, bot) ({firing} or {failed}) or {unloaded} or on () {quiet}"


def count(counter: str, by: str = "bot", window: str = WINDOW, where: str = BOT) -> str:
    return f"sum by ({by}) (increase(sixmax_{counter}{{{where}}}[{window}]))"


def profit(window: str, chips: str = "chips") -> str:
    return f"({count(f'{chips}_won_total', window=window)} - {count(f'{chips}_lost_total', window=window)})"


def quantile(share: float, histogram: str, by: str = "bot, le", where: str = BOT) -> str:
    return f"histogram_quantile({share}, {count(f'{histogram}_bucket', by, where=where)})"


def steps(first: str, *later: tuple[float, str]) -> dashboard.ThresholdsConfig:
    colors = [model.Threshold(color=first), *(model.Threshold(value=at, color=color) for at, color in later)]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(colors)


def state_names() -> list[model.ValueMapping]:
    names = {str(code): model.ValueMappingResult(name, color) for code, (name, color, _) in STATES.items()}
    return [model.ValueMap(options={str(DOWN): model.ValueMappingResult("Down", "red"), **names})]


def over_time(letter: str, query: str, legend: str, min_step: str = MIN_STEP) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(letter).expr(query).legend_format(legend).interval(min_step).range()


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


def graph(
    title: str, about: str, queries: Mapping[str, str], unit: str = "short", min_step: str = MIN_STEP
) -> timeseries.Panel:
    """`queries` maps each legend to its query."""
    panel = timeseries.Panel().title(title).description(about).datasource(SOURCE).unit(unit).span(8).height(8)
    for letter, (legend, query) in zip("ABCDEF", queries.items(), strict=False):
        panel.with_target(over_time(letter, query, legend, min_step))
    return panel.legend(common.VizLegendOptions().show_legend(True))


def at_a_glance() -> list[stat.Panel]:
    gain = steps("red", (0, "green"))
    hands = count("hands_total", window="$__range")
    priced = f"({hands} - {count('unpriced_hands_total', window='$__range')})"
    idle = f"time() - sixmax_last_hand_timestamp_seconds{{{BOT}}}"
    busy = f"rate(sixmax_equity_busy_seconds_total[{BUSY_WINDOW}]) / sixmax_equity_workers"
    # A stat's text for no data cannot be coloured, so no data is made a value.
    state = f"{worst_state()} or on () {labelled(f'vector({DOWN})', 'bot', 'sixmax')}"
    return [
        figure("State", "Waiting covers the lobby, a rebuy and a reconnect.", state)
        .mappings(state_names())
        .color_mode(BigValueColorMode.BACKGROUND),
        figure("Last hand", "How long ago a hand ended.", idle, unit="s").thresholds(
            steps("green", (300, "yellow"), (900, "red"))
        ),
        figure("Profit", "Chips won in the time shown.", profit("$__range")).thresholds(gain),
        figure("Alerts", "Those of sixmax that fire now.", alerts(), "{{alertname}} {{bot}}")
        .text_mode(BigValueTextMode.NAME)
        .color_mode(BigValueColorMode.BACKGROUND)
        .thresholds(steps("green", (1, "orange"), (2, "red"))),
        figure("Hands", "Finished in the time shown.", hands).span(4),
        figure(
            "Profit, all-ins at EV",
            "With each all-in at its expected value, and not as the cards fell.",
            profit("$__range", "adjusted_chips"),
        )
        .thresholds(gain)
        .span(5),
        figure("Stack", "Chips at the table, between hands.", f"sixmax_stack_chips{{{BOT}}}").span(5),
        figure(
            "Win rate, bb/100",
            "Mostly luck under some thousands of hands. `sixmax report` gives the interval.",
            f"100 / {BIG_BLIND} * {profit('$__range')} / ({priced} > 0)",
        )
        .thresholds(gain)
        .span(5),
        figure("Pool busy", "Above 70%, add workers with `sixmax scale`.", busy, "workers", "percentunit")
        .text_mode(BigValueTextMode.VALUE)
        .thresholds(steps("green", (0.7, "yellow"), (0.9, "red")))
        .span(5),
    ]


def the_race() -> list[stat.Panel]:
    def gap(place: str, metric: str) -> stat.Panel:
        query = f"sixmax_score_chips{{{BOT}}} - sixmax_{metric}_score_chips{{{BOT}}}"
        about = f"The score less that of {place} place, in chips."
        return figure(f"Gap to {place}", about, query).thresholds(steps("yellow", (0, "green")))

    def catch_up(place: str) -> stat.Panel:
        about = f"Closes the gap in the hands that are left, on top of what {place} place wins meanwhile."
        return figure(
            f"bb/100 to reach {place}", about, f'sixmax_catch_up_bb_per_100{{{BOT},place="{place}"}}'
        )

    days = f"clamp_min(max(sixmax_season_end_timestamp_seconds{{{BOT}}}) - time(), 0) / 86400"
    panels = [
        figure("Rank", "The first 30 are paid.", f"sixmax_rank{{{BOT}}}").thresholds(
            steps("green", (31, "yellow"))
        ),
        figure("Days left", "In this season.", days, "days").text_mode(BigValueTextMode.VALUE).decimals(1),
        gap("first", "first"),
        catch_up("first"),
        gap("30th", "thirtieth"),
        catch_up("30th"),
    ]
    return [panel.span(4) for panel in panels]


def play() -> list[timeseries.Panel | statetimeline.Panel | stat.Panel]:
    return [
        graph(
            "Score",
            "Balance plus chips at the table.",
            {
                "{{bot}}": f"sixmax_score_chips{{{BOT}}}",
                "first place": "max(sixmax_first_score_chips)",
                "30th place": "max(sixmax_thirtieth_score_chips)",
            },
        ),
        graph(
            "Profit, last 6 hours",
            "In chips. The gap between a bot's two lines is its luck in all-ins.",
            {"{{bot}}": profit("6h"), "{{bot}}, all-ins at EV": profit("6h", "adjusted_chips")},
        ),
        graph("Table stack", "In chips; 0 with no seat.", {"{{bot}}": f"sixmax_stack_chips{{{BOT}}}"}).min(0),
        graph(
            "Hands an hour", "The venue deals 60 to 140.", {"{{bot}}": count("hands_total", window="1h")}
        ).span(6),
        statetimeline.Panel()
        .title("State over time")
        .description("The worst state around each point, so that a short stop shows in a long view.")
        .datasource(SOURCE)
        .with_target(over_time("A", worst_state("max_over_time({}[" + WINDOW + "])"), "{{bot}}"))
        .with_target(over_time("B", f'min(min_over_time(up{{job="sixmax"}}[{WINDOW}])) == {DOWN}', "sixmax"))
        .mappings(state_names())
        .merge_values(True)
        .row_height(0.9)
        .fill_opacity(70)
        .span(12)
        .height(8),
        figure("Policy", "The version in play.", f"sixmax_policy_info{{{BOT}}}", "{{bot}}: {{version}}")
        .text_mode(BigValueTextMode.NAME)
        .span(6)
        .height(8),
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
            SMOOTH_MIN_STEP,
        ).span(12),
        graph(
            "Where the time goes",
            "Mean for a turn. `policy` includes reads, equity, search and advice.",
            {"{{stage}}": f"{count('stage_seconds_sum', 'stage')} / {turns}"},
            "s",
            SMOOTH_MIN_STEP,
        ).span(12),
        graph(
            "Workers",
            "The pool needs more when the busy line nears the total.",
            {
                "total": "sixmax_equity_workers",
                "busy": f"rate(sixmax_equity_busy_seconds_total[{WINDOW}])",
                "most queued": f"max_over_time(sixmax_equity_queue_depth[{WINDOW}])",
            },
        ),
        graph(
            "Wait for a worker",
            "Time that more workers would save.",
            {"median": quantile(0.5, wait, "le", ""), "p99": quantile(0.99, wait, "le", "")},
            "s",
            SMOOTH_MIN_STEP,
        ),
        graph(
            "Jobs a minute",
            "By how they ended.",
            {"{{outcome}}": f"60 * sum by (outcome) (rate(sixmax_equity_jobs_total[{WINDOW}]))"},
        ),
    ]


def trouble() -> list[timeseries.Panel]:
    def counted(title: str, about: str, counter: str, by: str, where: str = BOT) -> timeseries.Panel:
        query = count(counter, by, where=where)
        return graph(
            title,
            f"{about}, in the step before each point, or in 4 minutes if that is longer.",
            {"{{" + by + "}}": query},
        ).min(0)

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


def release_markers() -> dashboard.AnnotationQuery:
    """The value is the marker's time, in milliseconds, so it is exact at every zoom."""
    started = f"max_over_time(sixmax_policy_start_timestamp_seconds{{{BOT}}}[{WINDOW}])"
    return (
        dashboard.AnnotationQuery()
        .name("Releases")
        .datasource(SOURCE)
        .enable(True)
        .icon_color("purple")
        .target(over_time("Anno", f"1000 * {started}", ""))
        .use_value_for_time(True)
        .title_format("{{bot}} starts on {{version}}")
        .tag_keys("bot")
    )


def render() -> str:
    # Without this choice, an imported dashboard takes the first Prometheus in Grafana's list.
    default = model.VariableOption(text="default", value="default")
    source = dashboard.DatasourceVariable("datasource").label("Source").type("prometheus").current(default)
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
        .with_variable(source)
        .with_variable(bots)
        .annotation(release_markers())
    )
    rows = {
        "At a glance": at_a_glance,
        "The race": the_race,
        "Play": play,
        "Time and the pool": time_and_pool,
        "Trouble": trouble,
    }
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
