import json
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import sixmax
from sixmax import SixmaxError
from sixmax.cli import app

SPOT = ["solve", "--board", "Ks7d2c9h4s", "--oop", "AA,65o", "--ip", "QQ", "--pot", "100", "--stack", "100"]


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def printed(*options, typed=None):
    result = CliRunner().invoke(app, [*SPOT, *options], input=typed, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_json_holds_what_the_function_returns():
    shown = json.loads(
        printed("--bets", "river=25%,.5", "--bets", "2", "--raises", "", "--line", "b25", "--json")
    )
    solution = sixmax.solve("Ks7d2c9h4s", "AA,65o", "QQ", 100, 100, sizes={"river": {"bets": [0.25, 0.5]}})
    for name in "value_oop", "value_ip", "exploitability_percent", "iterations", "stopped_by":
        assert shown[name] == getattr(solution, name)
    node = shown["nodes"]["b25"]
    assert node["strategy"] == solution.strategy("b25")
    assert node["hands"]["QhQd"]["values"] == pytest.approx(solution.values("b25", "QhQd"), abs=1e-4)


def test_the_chart_reads_without_colour_in_eighty_columns():
    lines = printed("--bets", "", "--target", "0.01", "--lock", "b100=AA,65o:0.4").splitlines()
    cells = [line.split() for line in lines]
    assert max(map(len, lines)) <= 80
    assert ["+++", "bet", "100", "b100", "60.0%"] in cells
    aces = cells.index(["A", "+++++", *"·" * 12])
    assert cells[aces + 1] == ["200"]
    assert ["5", *"·" * 8, "xxx++", *"·" * 4] in cells
    assert "Worst case" in lines[2]


def test_exploring_charts_more_lines_and_survives_a_mistake():
    assert "IP acts after b100" in printed("--explore", typed="b7\nb100\n")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--bets", "half"], "cannot read --bets"),
        (["--raises", "preflop=1"], "cannot read --raises"),
        (["--bets", "50,100"], "did you mean 100%"),
        (["--bets", "-1"], "bets"),
        (["--line", "b60"], "the actions there are x, b75, b100"),
        (["--lock", "AA"], "cannot read --lock"),
        (["--lock", "x=AA"], "the rest checks or folds"),
        (["--explore", "--json"], "cannot go with --json"),
    ],
)
def test_a_mistake_is_named(options, complaint):
    with pytest.raises(SixmaxError, match=complaint):
        printed(*options)


def test_ctrl_c_prints_what_it_has():
    spot = [
        "--board",
        "Td9d6hQh",
        "--oop",
        "20%",
        "--ip",
        "20%",
        "--pot",
        "100",
        "--stack",
        "900",
        "--threads",
        "1",
    ]
    command = [sys.executable, "-m", "sixmax", "solve", *spot, "--iterations", "100000", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as solving:
        assert "exploitability" in solving.stderr.readline()
        solving.send_signal(signal.SIGINT)
        shown = json.loads(solving.communicate()[0])
    assert (solving.returncode, shown["stopped_by"]) == (0, "interrupt")
    assert (
        shown["iterations"] < 100_000 and shown["exploitability_percent"] < 50 and shown["nodes"][""]["hands"]
    )


def test_help_and_mistakes_load_no_compiler():
    script = "import atexit, sys; from sixmax.cli import main; "
    script += "atexit.register(lambda: print('numba' in sys.modules)); main()"
    for options in ["--help"], [*SPOT[1:], "--line", "c"]:
        done = subprocess.run(
            [sys.executable, "-c", script, "solve", *options], capture_output=True, text=True
        )
        assert done.stdout.endswith("False\n")
