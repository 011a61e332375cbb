"""Each numbered row of docs/protocol.md has a test, and the rows leave out nothing that the venue names."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PAGE = (HERE.parents[2] / "docs" / "protocol.md").read_text()


def rows_under(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return {int(number): row for number, row in re.findall(r"^\| (\d+) \|(.*)", section, re.MULTILINE)}


def marked(mark):
    """Each row's number, with the source of the tests that carry its mark."""
    tests = {}
    for path in HERE.rglob("test_*.py"):
        for test in path.read_text().split("\n\n\n"):
            for number in re.findall(rf"^@pytest\.mark\.{mark}\(n=(\d+)\)", test, re.MULTILINE):
                tests[int(number)] = tests.get(int(number), "") + test
    return tests


@pytest.mark.parametrize(("heading", "mark"), [("Pitfalls", "pitfall"), ("Recovery", "recovery")])
def test_each_row_has_a_test(heading, mark):
    assert marked(mark).keys() == rows_under(heading).keys() != set()


def test_there_is_a_row_for_each_pitfall_that_other_clients_met(shared):
    listed = re.findall(r"^### (\d+)\.", (shared / "openpoker" / "pitfalls.md").read_text(), re.MULTILINE)
    assert list(rows_under("Pitfalls")) == [int(number) for number in listed]


def test_each_of_the_venues_codes_has_a_row_whose_tests_send_it(shared):
    section = (shared / "openpoker" / "protocol.md").read_text().split("## 7. Codes")[1].split("## 8.")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    codes = set(re.findall(r"`(\w+)`", first_cells)) - {"error", "action_rejected"}
    rows, tests = rows_under("Recovery"), marked("recovery")
    untested = {c for c in codes if not any(f"`{c}`" in rows[n] and f'"{c}"' in tests[n] for n in rows)}
    assert codes and not untested
