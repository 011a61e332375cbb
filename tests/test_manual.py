"""The manual's examples. A page runs from top to bottom, in a folder with `init`'s files and the fixtures.

Python blocks run, and a first line `# name.py` or `# name.toml` saves a block as that file. TOML blocks must
load. Every `sixmax` command is parsed, and those that need no server are run. Above a fence, `<!-- exact -->`
also compares the output shown (in a text block, that of the Python before it), and `<!-- not run -->` only
parses.
"""

import io
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from contextlib import redirect_stdout, suppress
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from sixmax import SixmaxError
from sixmax.cli import app
from sixmax_actors.fleet.config import load_config
from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.config import DEMO_DATA_DIR
from tests import manual
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUICK = ("init", "equity", "replay", "solve", "hands", "opponents", "spot")
SLOW = ("demo", "duel", "tune", "field", "stats", "export", "report", "leaks", "season")
MADE_BY = {DEMO_DATA_DIR: "demo", "duel-hands": "duel"}
FEWER_HANDS = {"demo": 10, "duel": 60, "tune": 30, "field": 500}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch):
    for name in ("OPENPOKER_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_KEY", "SIXMAX_ADVISER_MODEL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "fixtures", "fixtures")
    CliRunner().invoke(app, ["init"], catch_exceptions=False)


def follow(page, commands):
    printed = ""
    for block in manual.blocks(page):
        try:
            if block.language == "python":
                printed = run_python(block)
            elif block.language == "toml":
                load_toml(block)
            elif block.language == "text" and block.mark == "exact":
                assert manual.matches(block.text, printed), f"it prints:\n{printed}"
            for line, shown in block.commands():
                run_line(line, shown if block.mark == "exact" else None, block.mark != "not run" and commands)
        except Exception as error:
            error.add_note(f"in the example at {block.place}")
            raise


def saved(block, unnamed):
    path = Path(block.file_name or unnamed)
    path.write_text(block.text, encoding="utf-8")
    return path


def run_python(block):
    compile(block.text, block.place, "exec")
    with redirect_stdout(io.StringIO()) as printed:
        if block.mark != "not run":
            runpy.run_path(str(saved(block, "example.py")), run_name="__main__")
    return printed.getvalue()


def load_toml(block):
    table = tomllib.loads(block.text)
    if block.mark != "not run":
        path = saved(block, "example.toml")
        resolve_policy(str(path)) if "policy" in table else load_config(path)


def run_line(line, shown, commands):
    for program, *words in manual.programs(line):
        for script in (word for word in (program, *words) if re.fullmatch(r"benchmarks/\w+\.py", word)):
            assert (ROOT / script).is_file(), f"there is no {script}"
        if program == "sixmax":
            parse(words)
            if commands and can_run(words, commands):
                printed = run(words)
                if shown is not None and words[0] not in FEWER_HANDS:
                    assert manual.matches(shown, printed), f"`{line}` prints:\n{printed}"


def parse(words):
    command, rest = typer.main.get_command(app), list(words)
    while rest and rest[0] in getattr(command, "commands", ()):
        command = command.commands[rest.pop(0)]
    if hasattr(command, "commands"):
        assert rest in ([], ["--help"], ["--version"]), f"there is no command {rest[0]!r}"
    if rest or not hasattr(command, "commands"):
        with suppress(typer.Exit):
            command.make_context("sixmax", rest)


def can_run(words, commands):
    line = " ".join(words)
    lacks_its_input = any(folder in line and maker not in commands for folder, maker in MADE_BY.items())
    return bool(words) and words[0] in commands and "--ray-address" not in line and not lacks_its_input


def run(words):
    words = [str(path) for word in words for path in ("*" in word and sorted(Path().glob(word))) or [word]]
    if words[0] in FEWER_HANDS:
        words += ["--hands", str(FEWER_HANDS[words[0]])]
    if words[0] in ("duel", "tune"):
        words += ["--workers", "1"]
    if words[0] == "season":
        words += ["--days", "0.02", "--seasons", "2", "--workers", "1"]
    if words[0] != "demo":
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output
    done = subprocess.run([sys.executable, "-m", "sixmax", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@each_page
def test_the_quick_examples_run(page):
    follow(page, QUICK)


@pytest.mark.slow
@pytest.mark.timeout(900)
@each_page
def test_the_demos_and_duels_run_too(page):
    follow(page, QUICK + SLOW)


@pytest.mark.parametrize("page", ["measuring", "results", "seasons"])
def test_the_duel_and_report_examples_run(page):
    follow(ROOT / "docs" / f"{page}.md", QUICK + SLOW)


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in manual.links(page):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in manual.anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert {f"docs/{page.name}" for page in pages} <= set(manual.links(readme))


@pytest.mark.parametrize(
    ("example", "complaint"),
    [
        ("```python\nimport sixmax\nsixmax.Motor()\n```", "Motor"),
        ("```python\nprint(1)\n```\n<!-- exact -->\n```text\n2\n```", "it prints"),
        ("```toml\nequity_worker = 2\n```", "unknown setting"),
        ("```console\n$ KEY=1 scripts/run sixmax play --hand 3 | less\n```", "--hand"),
        ("```sh\ncd here && sixmax release launch\n```", "no command"),
        ("```console\n$ sixmax replay lost.jsonl\n```", "lost.jsonl"),
        ("```console\n$ python benchmarks/lost.py\n```", "lost.py"),
        ("<!-- exact -->\n```console\n$ sixmax init\nwrote sixmax.toml\n...\n```", "prints"),
    ],
)
def test_a_wrong_example_is_caught(example, complaint):
    Path("page.md").write_text(example + "\n")
    with pytest.raises((AssertionError, AttributeError, SixmaxError, typer.TyperException), match=complaint):
        follow(Path("page.md"), QUICK)
