import json

import msgspec
import pytest
from msgspec.structs import replace

from sixmax.lab.duel.pairing import Duel, sitting_sizes
from sixmax.lab.duel.simulation import Simulation
from sixmax.lab.duel.verdict import Limits
from sixmax.lab.parallel import LocalRunner
from sixmax_actors.policy.loader import resolve_policy
from sixmax_schemas.errors import SixmaxError
from tests.lab.planted import planted

MATH, VALUE = resolve_policy("math"), resolve_policy("value")
CALLERS = {"field": "always-call-heads-up", "hands": 900}


def failed(verdict):
    return {gate.name: gate.reason for gate in verdict.gates if not gate.passed}


def untimed(duel):
    return [(sitting, *(replace(tally, latencies={}) for tally in pair)) for sitting, *pair in duel.played()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("planted")


@pytest.fixture(scope="module")
def winning(folder):
    duel = Duel(planted(folder, "HighCards"), planted(folder, "Folds"), **CALLERS)
    duel.run(1)
    return duel


@pytest.mark.parametrize(("name", "field"), [("default", "league"), ("street-sizing", "hostile")])
def test_a_policy_against_itself_gives_exactly_zero(name, field):
    verdict = Duel(resolve_policy(name), resolve_policy(name), field=field, hands=90).run(1)
    assert (verdict.diff_bb_per_100, verdict.ci95, verdict.promote) == (0, (0, 0), False)
    assert verdict.a.raw_chips == verdict.b.raw_chips != 0
    assert {part.diff.bb_per_100 for part in verdict.by_position + verdict.by_opponent} == {0}


def test_swapping_the_sides_changes_only_the_sign():
    one, other = (Duel(a, b, hands=150).run(1) for a, b in ((MATH, VALUE), (VALUE, MATH)))
    assert one.diff_bb_per_100 == -other.diff_bb_per_100 != 0
    assert one.ci95 == (-other.ci95[1], -other.ci95[0])


def test_the_parts_add_up_to_the_whole():
    verdict = Duel(MATH, VALUE, hands=300).run(1)
    by_position = sum(part.diff.bb_per_100 * part.hands for part in verdict.by_position) / verdict.hands
    assert by_position == pytest.approx(verdict.diff_bb_per_100)
    assert sum(part.diff.bb_per_100 for part in verdict.by_opponent) == pytest.approx(verdict.diff_bb_per_100)
    assert verdict.a.raw.bb_per_100 == pytest.approx(100 * verdict.a.raw_chips / 20 / 300)


def test_a_clear_winner_is_promoted(winning):
    verdict = winning.verdict(Limits(latency_s=60))
    assert (verdict.promote, verdict.hands, verdict.sittings) == (True, 900, 30)


def test_a_slow_winner_is_refused(winning):
    verdict = winning.verdict(Limits(latency_s=1e-7))
    assert not verdict.promote and set(failed(verdict)) == {"latency"}


def test_a_planted_leak_is_refused_and_found(folder):
    verdict = Duel(planted(folder, "Leaks"), planted(folder, "HighCards"), **CALLERS).run(1)
    assert not verdict.promote and verdict.ci95[1] < 0
    assert [part.name for part in verdict.by_position if part.diff.bb_per_100] == ["BB"]


def test_a_winner_that_leaks_in_one_position_is_refused(folder):
    a, b = planted(folder, "LeaksALittle"), planted(folder, "Folds")
    verdict = Duel(a, b, field="always-call-heads-up", hands=1500).run(1)
    assert not verdict.promote and set(failed(verdict)) == {"no loss"}
    low, high = next(part.diff.ci95 for part in verdict.by_position if part.name == "SB")
    assert failed(verdict)["no loss"].endswith("from SB") and -200 < low < -150 < high < -100


@pytest.mark.parametrize(("name", "reason"), [("Illegal", "not_offered violations"), ("Crashes", "planted")])
def test_a_winner_with_a_planted_fault_is_refused(folder, name, reason):
    verdict = Duel(planted(folder, name), planted(folder, "Folds"), **CALLERS).run(1)
    assert not verdict.promote and set(failed(verdict)) == {"correct"}
    assert reason in failed(verdict)["correct"]


def test_a_loss_in_a_guard_field_is_refused(folder):
    duel = Duel(MATH, planted(folder, "Folds"), field="top-5-heads-up", hands=600, guards=["league"])
    verdict = duel.run(1)
    assert [guard.field for guard in verdict.guards] == ["league"]
    assert "in league" in failed(verdict)["no loss"]
    assert "no loss" not in failed(duel.verdict(Limits(loss_bb_per_100=10**6)))


def test_the_result_depends_on_the_seed_and_not_on_the_workers():
    alone, shared, other = (Duel(VALUE, MATH, field="hostile", hands=150, seed=seed) for seed in (3, 3, 4))
    alone.run(1), shared.run(3), other.run(1)
    assert untimed(alone) == untimed(shared)
    assert alone.verdict().diff_bb_per_100 != other.verdict().diff_bb_per_100


def test_a_ray_cluster_gives_the_same_result(cluster, folder):
    from sixmax.lab.cluster import ClusterRunner

    here, there = (Duel(VALUE, planted(folder, "HighCards"), hands=150, seed=3) for _ in range(2))
    here.run(1)
    there.play(Simulation(ClusterRunner()))
    assert untimed(here) == untimed(there) and len(there.played()) == 30


def test_a_field_file_travels_to_a_ray_cluster_with_its_policies(cluster, tmp_path):
    from sixmax.lab.cluster import ClusterRunner

    rival = {"bot": "policy", "name": "rival", "policy": "math"}
    path = tmp_path / "mine.json"
    path.write_text(json.dumps({"sixmax_field": 1, "seats": 1, "opponents": [rival]}))
    here, there = (Duel(VALUE, MATH, field=str(path), hands=60) for _ in range(2))
    path.unlink()
    here.run(1)
    there.play(Simulation(ClusterRunner()))
    assert untimed(here) == untimed(there)


def test_a_field_sets_the_length_of_its_sittings():
    duel = Duel(VALUE, MATH, field="readers", hands=80_000, guards=["league"])
    assert {(a.field.name, a.hands) for a, _ in duel._pairs} == {("readers", 2000), ("league", 1000)}


def test_a_stopped_duel_reports_whole_pairs_and_promotes_nobody(folder):
    duel = Duel(planted(folder, "HighCards"), planted(folder, "Folds"), sittings=40, **CALLERS)

    def stop(stage, done, planned):
        if done > 70:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        duel.play(Simulation(LocalRunner(1), on_progress=stop))
    verdict = duel.verdict()
    assert (verdict.sittings, verdict.complete, set(failed(verdict))) == (35, False, {"sample"})


def test_a_duel_with_nothing_played_still_gives_a_verdict():
    verdict = msgspec.to_builtins(Duel(MATH, VALUE).verdict())
    assert (verdict["hands"], verdict["ci95"], verdict["promote"]) == (0, None, False)


def test_a_worker_that_dies_is_reported(folder):
    with pytest.raises(SixmaxError, match="a worker died"):
        Duel(planted(folder, "Dies"), MATH, hands=300).run(2)


@pytest.mark.parametrize(("hands", "count"), [(30, 30), (1001, 30), (30_999, 30), (250_007, 250)])
def test_sittings_share_the_hands_evenly(hands, count):
    sizes = sitting_sizes(hands)
    assert (sum(sizes), len(sizes)) == (hands, count) and max(sizes) - min(sizes) <= 1


@pytest.mark.parametrize(("hands", "sittings"), [(29, None), (-5, None), (999, 29), (999, 0), (10**12, None)])
def test_too_few_or_too_many_sittings_are_refused(hands, sittings):
    with pytest.raises(SixmaxError, match="sittings"):
        sitting_sizes(hands, sittings)
