"""The venue's limits, on the core alone and with a made-up clock, so that the counts are exact."""

import json

import pytest

from sixmax_actors.connection.effects import Call, Dial, Reply, Send
from sixmax_actors.connection.session import Session
from sixmax_schemas.connection import ConnectionSetup, SeasonEntry
from tests.actors.connection.script import Script, error


def session_at(now, **setup):
    return Session(ConnectionSetup(url="", rest_url="", **setup), now)


def run(session, until_s, react):
    """Every effect with its time, up to `until_s`. `react` plays the server."""
    seen = []
    while session.agenda.now < until_s:
        effects = session.take_effects()
        for effect in effects:
            seen.append((session.agenda.now, effect))
            react(effect)
        if not effects:
            session.advance(session.agenda.next_due())
    return seen


def peak(seen, kind, span_s):
    times = sorted(at for at, effect in seen if isinstance(effect, kind))
    return max(sum(start <= at <= start + span_s for at in times) for start in times)


def drops_at_once(session):
    def react(effect):
        if isinstance(effect, Dial):
            session.link.greeted()
            session.link.proved_healthy()
            session.link.closed("dropped")

    return react


@pytest.mark.parametrize("bots", [1, 2, 3, 5])
@pytest.mark.parametrize("time_scale", [1, 0.01])
def test_a_fleet_keeps_to_ten_connection_attempts_a_minute(bots, time_scale):
    sessions = [session_at(0, bots=bots, time_scale=time_scale) for _ in range(bots)]
    seen = [item for session in sessions for item in run(session, 600 * time_scale, drops_at_once(session))]
    assert 9 <= peak(seen, Dial, 60 * time_scale) <= 10


def test_a_replaced_actor_counts_the_attempts_of_the_one_before():
    session = session_at(100, bots=5, dialled_ago_s=(1, 30, 500))
    seen = run(session, 140, drops_at_once(session))
    assert 130 <= next(at for at, effect in seen if isinstance(effect, Dial)) <= 135


def test_a_server_that_prompts_without_pause_gets_under_twenty_messages_a_second():
    session, script, tokens = session_at(0), Script(), iter(range(10**6))

    def react(effect):
        if isinstance(effect, Dial):
            for frame in (script.joined(), *script.opening(hole=("??",))[:2]):
                session.receive(json.dumps(frame))
        if isinstance(effect, Dial | Send):
            session.receive(json.dumps(script.prompt(str(next(tokens)))))

    assert 10 < peak(run(session, 5, react), Send, 0.999) < 20


@pytest.mark.parametrize(
    "code",
    ["already_seated", "insufficient_funds", "not_registered_for_season", "not_at_table", "cannot_rebuy"],
)
@pytest.mark.pitfall(n=10)
def test_a_server_that_refuses_everything_starts_no_storm(code):
    session = session_at(0)

    def react(effect):
        if isinstance(effect, Dial):
            session.receive('{"type": "connected"}')
        elif isinstance(effect, Send):
            session.receive(json.dumps(error(code, table_id="t1")))
        elif isinstance(effect, Call):
            reply = Reply(200, SeasonEntry(5000)) if effect.endpoint == "entry" else Reply(500)
            session.calls.answer(effect, reply)

    seen = run(session, 3600, react)
    assert peak(seen, Send, 60) <= 25
    assert peak(seen, Call, 60) <= 25
    assert any(at > 3400 and isinstance(effect, Send) for at, effect in seen)
