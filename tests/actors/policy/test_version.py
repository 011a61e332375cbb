import shutil
import sys

import pytest

from sixmax.lab.duel.checkpoint import Checkpoint
from sixmax.lab.duel.pairing import Duel
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.parallel import LocalRunner
from sixmax_actors.policy import version
from sixmax_actors.policy.loader import BUILT_IN, resolve_policy
from tests.actors.policy.stand_in import responds

FILES = {
    "mine.py": """
import importlib, sixmax, own_top

class Mine:
    def __init__(self, weights=""):
        pass

    def decide(self, snapshot):
        from own_lazy import CALLS
        return (sixmax.check_or_call if CALLS else sixmax.check_or_fold)(snapshot)

    def unused(self):
        importlib.import_module("own_dynamic"), open("table.csv")
""",
    "mine.toml": 'policy = "mine.py:Mine"\nparams.weights = "weights.bin"\n',
    "lib/own_top.py": "import own_package\nBESIDE = 'beside.json'\n",
    "lib/own_lazy.py": "CALLS = True\n",
    "lib/own_dynamic.py": "",
    "lib/own_package/__init__.py": "from . import inner\n",
    "lib/own_package/inner.py": "def late():\n    import own_deep\n",
    "lib/own_package/data/ranges.txt": "AA",
    "lib/own_deep.py": "",
    "lib/beside.json": "1",
    "table.csv": "1",
    "weights.bin": "1",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path / "lib")
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for name in [name for name in sys.modules if name.startswith("own_")]:
        del sys.modules[name]


@pytest.mark.parametrize("edited", [name for name in FILES if not name.startswith("mine.")])
def test_a_version_names_every_module_and_file_that_a_policy_uses(project, edited):
    before = resolve_policy("mine.toml").version
    (project / "lib/unrelated.py").write_text("x = 1")
    assert resolve_policy("mine.toml").version == before
    (project / edited).write_text(FILES[edited] + "# edited")
    after = resolve_policy("mine.toml").version
    assert after != before
    assert version.edition(after) == version.edition(before)


def test_an_installed_package_counts_with_what_it_requires(monkeypatch):
    before = version.dependency_digest("import jinja2", ())
    real = version.metadata.version
    monkeypatch.setattr(version.metadata, "version", lambda name: real(name) + "1" * (name == "MarkupSafe"))
    assert version.dependency_digest("import jinja2", ()) != before


def checkpointed_duel(policy, path, hands):
    duel = Duel(resolve_policy(policy), resolve_policy("math"), field="always-call", hands=hands)
    duel.play(Simulation(LocalRunner(1), Checkpoint(path, pytest.fail)))
    return duel.verdict()


def test_a_duel_rerun_after_an_edit_to_an_import_gives_the_fresh_result(project):
    first = checkpointed_duel("mine.py:Mine", project / "kept.jsonl", 60)
    (project / "lib/own_lazy.py").write_text("CALLS = False\n")
    again = checkpointed_duel("mine.py:Mine", project / "kept.jsonl", 60)
    fresh = checkpointed_duel("mine.py:Mine", project / "fresh.jsonl", 60)
    assert first.diff_bb_per_100 != again.diff_bb_per_100 == fresh.diff_bb_per_100


def test_an_adviser_that_never_answers_is_not_promoted_nor_kept(server, tmp_path):
    server.respond = responds(b"{}", 500)
    verdict = checkpointed_duel("adviser", tmp_path / "kept.jsonl", 30)
    assert verdict.a.fallbacks == {"default": len(server.requests)} and server.requests
    assert not verdict.promote and "HTTP 500" in verdict.a.first_error
    assert '"default"' not in (tmp_path / "kept.jsonl").read_text()


def test_an_edit_to_the_poker_changes_every_version_but_the_frozen_baselines(project, monkeypatch):
    names = [*BUILT_IN, "mine.py:Mine"]
    before = {name: resolve_policy(name).version for name in names}
    located = version._locations
    copy = shutil.copytree(located("sixmax_poker")[0], project / "copy")
    monkeypatch.setattr(
        version, "_locations", lambda name: [copy] if name == "sixmax_poker" else located(name)
    )
    assert version.sixmax_digest.__wrapped__() == version.sixmax_digest()
    with (copy / "cards" / "deck.py").open("a") as file:
        file.write("# edited")
    version.sixmax_digest.cache_clear()
    try:
        same = {before[name] for name in names if resolve_policy(name).version == before[name]}
    finally:
        version.sixmax_digest.cache_clear()
    assert same == {"math@1", "value@2", "street-sizing@2", "min-raise@2", "pot-size@2"}


def test_every_path_that_is_said_to_decide_exists():
    for package, parts in version._DECIDING.items():
        assert all((version._locations(package)[0] / part).exists() for part in parts)
