import json
import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import sixmax
from sixmax.cli import app
from tests.poker.equity.spots import FLOP, OPENING


def printed(*arguments):
    result = CliRunner().invoke(app, ["equity", *arguments], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def in_a_new_process(*arguments):
    script = "import atexit, sys; from sixmax.cli import main; "
    script += "atexit.register(lambda: print(sorted({'numba', 'ray'} & set(sys.modules)))); main()"
    command = [sys.executable, "-c", script, "equity", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_json_holds_what_the_function_returns():
    options = ["--board", FLOP, "--vs", OPENING, "--vs", "random", "--dead", "3c", "--trials", "5000"]
    shown = json.loads(printed("AhKd", *options, "--seed", "7", "--json"))
    result = sixmax.equity("AhKd", FLOP, [OPENING, "random"], dead="3c", trials=5000, seed=7)
    assert (shown["equity"], shown["trials"], shown["stderr"]) == (result.equity, 5000, result.stderr)
    assert "by_starting_hand" not in shown


def test_the_table_gives_the_spot_the_equity_and_the_method():
    rows = [" ".join(line.split()) for line in printed("a♥ k♦", "--board", "7d 10s 2c").splitlines()]
    assert rows[1:5] == [
        "Opponent 1 random (1,081 combos)",
        "Board 7d Ts 2c",
        "Equity 54.00%",
        "Method exact, over all 1,070,190 showdowns",
    ]


@pytest.mark.parametrize(
    ("option", "method"),
    [("--trials=999", "999 trials"), ("--stderr=0.01", "small enough"), ("--budget=0.01", "time ran out")],
)
def test_a_sample_says_what_stopped_it_and_gives_its_error(option, method):
    shown = printed("AhKd", option)
    assert method in shown
    assert "±" in shown


def test_a_small_error_is_not_shown_as_zero():
    assert re.search(r"± 0\.00[1-9]\d%", printed("AhKd", "--board", "AsAd2c", "--trials", "9000000"))


def test_a_range_gets_a_grid_with_suited_hands_above_the_diagonal():
    lines = printed("AA,AKs,72o", "--board", FLOP, "--vs", OPENING).splitlines()
    top = next(number for number, line in enumerate(lines) if line.split() == list("AKQJT98765432"))
    grid = [line.split()[1:] for line in lines[top + 1 : top + 14]]
    cells = {(row, column): grid[row][column] for row in range(13) for column in range(13)}
    places = {(0, 0): "AA", (0, 1): "AKs", (12, 7): "72o"}
    assert {place: cell for place, cell in cells.items() if cell != "·"} == {
        place: f"{100 * sixmax.equity(hand, FLOP, OPENING).equity:.1f}" for place, hand in places.items()
    }
    assert "·" not in printed("AA,AKs", "--board", FLOP, "--no-grid")


def test_a_multiway_grid_leaves_out_hands_that_cannot_be_dealt():
    cells = json.loads(printed("AA,KK", "--vs", "AA", "--vs", "AA", "--json"))["by_starting_hand"]
    assert cells == {"KK": pytest.approx(sixmax.equity("KK", "", ["AA", "AA"]).equity, abs=0.008)}


def test_a_mistake_gets_one_line_before_numba_loads():
    run = in_a_new_process("AhKd", "--board", "Ah7d2c")
    assert (run.returncode, run.stdout, run.stderr) == (1, "[]\n", "sixmax: the card Ah appears twice\n")


def test_the_command_does_not_load_ray():
    run = in_a_new_process("AhKd", "--board", FLOP, "--json")
    answer, loaded = run.stdout.splitlines()
    assert (round(json.loads(answer)["equity"], 6), loaded, run.stderr) == (0.539973, "['numba']", "")
