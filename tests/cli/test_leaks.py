"""`leaks`, on a policy that calls everything."""

import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

import sixmax
from sixmax.cli.output import out
from sixmax.lab.report.leaks import latest_leaks
from sixmax.lab.report.selection import EVERYTHING
from sixmax.lab.study.leaks.pricing import OWN, Kind, price_hands, price_turn, sampling_for
from sixmax_actors.policy.local import LocalAnswers
from sixmax_actors.storage.datadir import DataDir
from sixmax_actors.storage.store_reader import StoreReader
from tests.conftest import ROOT
from tests.lab.played import START, Gambler, TapedEngine, entries, run, simulate, write_store

KEYS = {"street", "action", "situation", "hands", "cost_bb_per_100", "ci95", "hand_ids"}


class Station:
    def decide(self, snapshot):
        return sixmax.check_or_call(snapshot)


@pytest.fixture(scope="module")
def taped():
    engine = TapedEngine(Station())
    return simulate(300, engine=engine), "\n".join(engine.lines) + "\n"


@pytest.fixture(scope="module")
def folder(taped, tmp_path_factory):
    return write_store(tmp_path_factory.mktemp("data"), entries(taped[0]))


@pytest.fixture(scope="module")
def found(folder):
    return json.loads(run("leaks", folder, "--json").stdout)


def test_a_station_is_told_to_fold_rivers_and_shown_where(found, folder):
    costs = [leak["cost_bb_per_100"] for leak in found]
    assert costs == sorted(costs, reverse=True)
    assert all(
        leak.keys() >= KEYS and leak["ci95"][0] < leak["cost_bb_per_100"] < leak["ci95"][1] for leak in found
    )
    leak = next(leak for leak in found if (leak["street"], leak["action"]) == ("river", "call"))
    assert "fold more often" in leak["advice"].lower()
    for hand_id in leak["hand_ids"]:
        opened = json.loads(run("hands", hand_id, "--data-dir", folder, "--json").stdout)
        assert ("river", "call") in [
            (each["snapshot"]["street"], each["action"]) for each in opened["decisions"]
        ]


def test_with_no_source_it_reads_the_data_folder(folder, found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sixmax-data").symlink_to(folder)
    assert json.loads(run("leaks", "--json").stdout) == found
    assert json.loads(run("leaks", "--data-dir", folder, "--json").stdout) == found


def test_bare_frames_on_side_a_of_a_duel_give_what_the_store_does(taped, found, tmp_path, monkeypatch):
    for side, text in ("a", taped[1]), ("b", (ROOT / "fixtures/heads_up.jsonl").read_text()):
        (tmp_path / side).mkdir()
        (tmp_path / side / "frames.jsonl").write_text(text)
    monkeypatch.setattr(out, "_width", 80)
    result = run("leaks", tmp_path)
    assert "side A" in " ".join(result.stderr.split())
    assert "300 hands" in result.stdout
    assert max(map(len, result.stdout.splitlines()[:-1])) <= 80
    for leak in found:
        assert f"Costs {leak['cost_bb_per_100']:,.1f} bb/100" in result.stdout
        assert leak["hand_ids"][0] in result.stdout


def test_a_few_hands_show_no_leak_and_versions_can_be_picked():
    data = ROOT / "fixtures/v1/data"
    result = run("leaks", ROOT / "fixtures/heads_up.jsonl", "--json")
    assert json.loads(result.stdout) == []
    with pytest.raises(sixmax.SixmaxError, match=r"begins 'nope'; the versions are default@"):
        run("leaks", data, "--policy", "nope")
    with pytest.raises(sixmax.SixmaxError, match="no bot is named"):
        run("leaks", data, "--bot", "nobody")


def test_hand_histories_are_refused_with_the_reason(tmp_path):
    run("export", ROOT / "fixtures/heads_up.jsonl", "--out", tmp_path / "hands.phhs")
    with pytest.raises(sixmax.SixmaxError, match="PHH"):
        run("leaks", tmp_path / "hands.phhs")


def test_every_size_is_priced_and_a_hand_with_missed_moves_is_left_out():
    played = [(each.seen, each.records) for each in simulate(30, engine=sixmax.Engine(Gambler()))]
    played[0] = replace(played[0][0], whole=False), played[0][1]
    priced = price_hands(played)
    assert (priced.hands, len(priced.turns)) == (29, sum(len(records) for _, records in played[1:]))
    assert {Kind.RAISE, Kind.HUGE_BET} <= set(priced.turns["kind"])
    assert (priced.turns["price_bb"][:, OWN] > -1e6).all()


def test_a_sample_keeps_the_large_pots_and_stands_for_the_rest(taped):
    played = [(each.seen, each.records) for each in taped[0]]
    sample = price_hands(played, sampling_for((hand for hand, _ in played), 400))
    assert sample.hands == 300
    assert 300 < len(sample.turns) < 560
    pots = [record.snapshot.winnable_pot / 20 for _, records in played for record in records]
    assert sample.turns["weight"] @ sample.turns["pot_bb"] == pytest.approx(sum(pots), rel=0.15)
    assert sample.turns["pot_bb"].max() == pytest.approx(max(pots))


def test_the_report_lists_the_leaks_of_its_selection(found, folder, tmp_path):
    run("report", "--data-dir", folder, "--out", page := tmp_path / "report.html")
    section = page.read_text().split("<h2>Leaks</h2>")[1].split("</section>")[0]
    assert all(leak["advice"] in section and leak["hand_ids"][0] in section for leak in found)
    assert page.read_text().count('href="#leaks"') == page.read_text().count('id="leaks"') == 1
    later = datetime.fromtimestamp(START + 3600, UTC).strftime("%Y-%m-%dT%H:%M")
    run("report", "--data-dir", folder, "--out", page, "--since", later)
    assert "<h2>Leaks</h2>" not in page.read_text()


def test_the_report_prices_only_the_latest_hands(taped, folder, monkeypatch):
    monkeypatch.setattr("sixmax.lab.report.leaks._LEAST_HANDS", 1)
    monkeypatch.setattr("sixmax.lab.report.leaks._MOST_HANDS", 80)
    with StoreReader(DataDir(folder).store) as store:
        latest = latest_leaks(store, EVERYTHING)
    assert latest.hands == 80
    assert set(latest.rows[0].hand_ids) <= {each.seen.hand_id for each in taped[0][-80:]}


def test_a_misplayed_heads_up_river_is_solved():
    """The nuts, facing a bet of 100 into 110: calling wins the 210 whatever the opponent holds."""
    turn = sixmax.spot("AsKs", "BTN", "BTN raise 50, BB call / / / BB bet 100", "QsJsTs2d3c")
    record = replace(sixmax.Engine(Station()).decide(turn), action="fold")
    priced = price_turn(record, LocalAnswers(None, None).answer)
    assert next(o.value_bb for o in priced.solved if o.action == "call") == pytest.approx(10.5, abs=0.01)
