import gc

import pytest

from sixmax import Engine
from sixmax.lab.duel.pairing import Duel
from sixmax_actors.policy.loader import resolve_policy


def test_a_finished_sitting_is_freed_without_the_cycle_collector():
    def engines():
        return sum(issubclass(type(each), Engine) for each in gc.get_objects())

    duel = Duel(resolve_policy("value"), resolve_policy("math"), hands=30)
    duel.run(workers=1)
    gc.disable()
    try:
        before = engines()
        duel.run(workers=1)
        assert engines() == before
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("field", "hands", "warns"),
    [("readers", 30_000, True), ("readers", 60_000, False), ("sound", 300, False)],
)
def test_a_duel_says_when_the_readers_have_too_little_time(field, hands, warns, caplog):
    Duel(resolve_policy("value"), resolve_policy("math"), field=field, hands=hands)
    assert ("play 60,000 hands" in caplog.text) == warns
