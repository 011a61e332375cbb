from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from sixmax_actors.fleet.releases import Releases
from sixmax_actors.policy.loader import as_installed, resolve_policy
from sixmax_schemas.config import ReleaseLimits
from sixmax_schemas.control import ReleaseState
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.message import pack, unpack
from sixmax_schemas.requests import PolicySpec

MATH, MARGIN = resolve_policy("math"), resolve_policy("margin")


def mine(edition):
    return as_installed(PolicySpec(name="mine.py:Mine", version="", source=f"# {edition}"))


def fleet(configured=MATH, saved=None, shadow=None):
    saved = saved and unpack(pack(saved.state), ReleaseState)
    shadows = {"a": shadow} if shadow else {}
    return Releases(
        {"a": configured, "b": configured}, shadows, ReleaseLimits(hands=5), saved, lambda *_: None
    )


def trying(policy=MARGIN, configured=MATH, promote=False):
    releases = fleet(configured)
    releases.start_canary(policy, "a", promote)
    return releases


def playing(releases):
    return releases.policy("a"), releases.policy("b")


def decision(policy=MARGIN, **facts):
    sound = {"violations": (), "rung": "policy", "elapsed_s": 0.01}
    return SimpleNamespace(policy_version=policy.version, **sound | facts)


def test_promoting_the_canary_alone_ends_its_trial_and_leaves_the_others():
    releases = trying()
    assert (releases.standby("a"), releases.standby("b")) == (MATH, None)
    releases.promote("a")
    assert (playing(releases), releases.state.canary, releases.standby("a")) == ((MARGIN, MATH), None, None)
    assert playing(fleet(saved=releases)) == (MARGIN, MATH)


def test_promoting_another_bot_keeps_the_trial_whose_failure_takes_both_back():
    releases = trying()
    releases.promote("b")
    assert playing(releases) == (MARGIN, MARGIN)
    releases.count_decision("a", decision(violations=("amount",)))
    assert playing(releases) == (MATH, MATH)


def test_a_canary_moves_one_bot_and_promotion_the_rest():
    releases = trying()
    assert playing(releases) == (MARGIN, MATH)
    releases.promote()
    assert playing(releases) == (MARGIN, MARGIN)
    releases.roll_back("asked")
    assert playing(releases) == (MATH, MATH)


@pytest.mark.parametrize(
    ("facts", "tolerated", "named"),
    [
        ({"violations": ("clamped",)}, 0, "violation"),
        ({"rung": "rule"}, 2, "fallbacks"),
        ({"elapsed_s": 2.5}, 5, "took over 2 s"),
    ],
)
def test_a_canary_rolls_itself_back(facts, tolerated, named):
    releases = trying()
    for _ in range(tolerated):
        releases.count_decision("a", decision(**facts))
    assert playing(releases) == (MARGIN, MATH)
    releases.count_decision("a", decision(**facts))
    assert playing(releases) == (MATH, MATH)
    assert named in releases.state.last


def test_a_canary_is_not_blamed_for_another_bot_or_for_the_hand_before_its_own():
    releases = trying()
    releases.count_decision("b", decision(violations=("clamped",)))
    releases.count_decision("a", decision(MATH, violations=("clamped",)))
    assert releases.state.canary.decisions == 0


@pytest.mark.parametrize("promote", [False, True])
def test_a_passed_trial_promotes_only_if_asked_to(promote):
    releases = trying(promote=promote)
    for _ in range(5):
        assert releases.policy("b") == MATH
        releases.count_hand("a", SimpleNamespace(policy_version=MARGIN.version))
    assert releases.policy("b") == (MARGIN if promote else MATH)


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (lambda: fleet().promote(), "no canary"),
        (lambda: fleet().roll_back("asked"), "no release"),
        (lambda: trying(MATH), "already plays"),
        (lambda: fleet().set_shadow(MATH, ["a"]), "already in play"),
        (lambda: trying().start_canary(mine(1), "b", False), "promote it or roll it back"),
    ],
)
def test_orders_that_make_no_sense_are_refused(order, message):
    with pytest.raises(SixmaxError, match=message):
        order()


def test_a_trial_goes_on_after_a_restart():
    releases = trying()
    releases.count_hand("a", SimpleNamespace(policy_version=MARGIN.version))
    restarted = fleet(saved=releases)
    assert playing(restarted) == (MARGIN, MATH)
    assert restarted.state.canary.hands == 1
    restarted.roll_back("asked")
    assert playing(restarted) == (MATH, MATH)


def test_naming_another_policy_in_the_config_overrules_a_release():
    releases = trying()
    releases.promote()
    assert playing(fleet(mine(1), saved=releases)) == (mine(1), mine(1))


def test_a_restart_does_not_bring_back_an_edit_that_was_rolled_back():
    releases = trying(mine(2), configured=mine(1))
    releases.roll_back("asked")
    assert playing(fleet(mine(2), saved=releases)) == (mine(1), mine(1))
    assert playing(fleet(mine(3), saved=releases)) == (mine(3), mine(3))


def test_a_restart_does_not_spread_an_edit_that_is_on_trial():
    releases = trying(mine(2), configured=mine(1))
    assert playing(fleet(mine(2), saved=releases)) == (mine(2), mine(1))


def test_a_pinned_built_in_takes_the_version_that_is_installed():
    releases = trying(PolicySpec(name="margin", version="margin@0"))
    assert fleet(saved=releases).policy("a") == MARGIN


@pytest.mark.parametrize("chosen", [None, MARGIN])
def test_a_shadow_outlasts_a_restart_until_the_config_names_another(chosen):
    releases = fleet(shadow=mine(1))
    releases.set_shadow(chosen, ["a"])
    assert fleet(saved=releases, shadow=mine(1)).shadow("a") == chosen
    assert fleet(saved=releases, shadow=mine(2)).shadow("a") == mine(2)


def test_a_shadow_rests_while_its_policy_is_the_one_in_play():
    releases = fleet(shadow=MARGIN)
    releases.set_shadow(MARGIN, ["b"])
    releases.start_canary(MARGIN, "a", False)
    assert (releases.shadow("a"), releases.shadow("b")) == (None, MARGIN)
    releases.promote()
    restarted = fleet(saved=releases, shadow=MARGIN)
    assert (restarted.shadow("a"), restarted.shadow("b")) == (None, None)
    restarted.roll_back("asked")
    assert (restarted.shadow("a"), restarted.shadow("b")) == (MARGIN, MARGIN)


def test_an_upgrade_does_not_bring_back_an_edit_that_was_rolled_back():
    def first_format(policy):
        return replace(policy, version=policy.version.rpartition(".")[0])

    releases = trying(first_format(mine(2)), configured=first_format(mine(1)))
    releases.roll_back("asked")
    assert playing(fleet(mine(2), saved=releases)) == (mine(1), mine(1))


def test_an_edited_import_relabels_one_bots_policy_and_starts_its_trial_again():
    edited = replace(mine(1), version=mine(1).version + "0")
    releases = fleet(mine(1))
    releases.relabel("a", mine(1).version, edited)
    assert playing(releases) == (edited, mine(1))
    releases = trying(mine(1))
    releases.count_hand("a", SimpleNamespace(policy_version=mine(1).version))
    releases.relabel("a", mine(1).version, edited)
    assert playing(releases) == (edited, MATH)
    assert (releases.state.canary.policy, releases.state.canary.hands) == (edited.version, 0)


def test_the_command_lines_policy_ends_a_release_for_good():
    releases = trying()
    releases.promote()
    releases.overrule()
    assert playing(releases) == playing(fleet(saved=releases)) == (MATH, MATH)
