"""Firewalls, long waits and a second client: what the bot does about each, and what it says."""

import json

import pytest
from aiohttp import web

from sixmax_actors.connection import rest
from sixmax_actors.connection.effects import Call, Dial, Drop, Reply
from sixmax_actors.connection.rest import RestClient, check_account
from sixmax_actors.fleet.telemetry.status import Activity
from sixmax_schemas.connection import ActiveGame
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.events import IncidentSeen, StateChanged
from tests.actors.connection.bot import KEY, until
from tests.actors.connection.script import Script
from tests.actors.connection.test_limits import run, session_at
from tests.actors.connection.venue import status


def firewall(code):
    return lambda: web.Response(status=code, text="<html>Blocked</html>")


@pytest.mark.parametrize("code", [401, 403])
@pytest.mark.recovery(n=33)
async def test_a_redial_that_a_firewall_refuses_is_tried_again(venue, code):
    bot = await venue.seat_bot()
    venue.upgrade = venue.rest["me"] = status(code, "Forbidden")
    await venue.drop()
    await until(lambda: len(bot.incidents("blocked")) >= 2)
    assert f"firewall seems to block the socket (HTTP {code})" in bot.all(StateChanged)[-1].detail
    venue.upgrade = None
    await venue.expect("resync_request")


@pytest.mark.parametrize(
    ("has_worked", "me"), [(True, status(401, "No")), (False, firewall(403)), (False, {"name": "a"})]
)
@pytest.mark.recovery(n=33)
async def test_a_blocked_start_is_tried_again_unless_the_venue_refuses_a_new_key(venue, has_worked, me):
    venue.upgrade, venue.rest["me"] = firewall(403), me
    venue.start_bot(key_has_worked=has_worked)
    await until(lambda: len(venue.dialled_at) >= 4)
    venue.upgrade = None
    await venue.expect_join()


@pytest.mark.recovery(n=33)
async def test_a_firewall_in_front_of_rest_is_reported_and_costs_no_seat(venue):
    venue.rest = dict.fromkeys(("me", "season/me", "me/active-game"), firewall(403))
    bot = await venue.seat_bot()
    assert bot.incidents("blocked") and bot.all(StateChanged)[-1].state == "playing"
    with pytest.raises(SixmaxError, match="HTTP 403, from a proxy or firewall"):
        await check_account(venue.rest_url, KEY)


@pytest.mark.recovery(n=34)
async def test_an_hour_of_retry_after_is_five_minutes_and_the_state_says_so(venue):
    venue.upgrade = venue.rest["me"] = status(503, Retry_After=3600)
    bot = venue.start_bot(time_scale=1)
    await until(lambda: len(bot.all(StateChanged)) > 1)
    waiting = bot.all(StateChanged)[-1]
    assert "HTTP 503" in waiting.detail and waiting.retry_in_s == pytest.approx(300)
    async with RestClient(venue.rest_url, KEY) as client:
        assert (await client.call("me")).retry_after_s == 300


def test_status_counts_down_and_warns_once_of_each_obstacle(monkeypatch, caplog):
    activity = Activity("ann")
    assert "starting" in activity.now(connection_runs=False).detail
    monkeypatch.setattr("time.monotonic", lambda: 1000)
    for _ in range(3):
        activity.change(StateChanged("connecting", "HTTP 503", 300))
    assert caplog.messages == ["ann is not playing: HTTP 503"]
    monkeypatch.setattr("time.monotonic", lambda: 1100)
    assert activity.now(connection_runs=True) == StateChanged("connecting", "HTTP 503", 200)
    assert "replaced" in activity.now(connection_runs=False).detail


def test_a_seat_at_a_table_that_deals_nothing_says_so():
    session, script = session_at(0), Script()

    def react(effect):
        if isinstance(effect, Dial):
            session.receive(json.dumps(script.joined()))

    states = [effect for _, effect in run(session, 200, react) if isinstance(effect, StateChanged)]
    assert "no hand is dealt" in states[-1].detail and states[-1].retry_in_s == 180
    for frame in script.opening():
        session.receive(json.dumps(frame))
    assert StateChanged("playing") in session.take_effects()


class SharedKey:
    """Clients on one key, on a made-up clock. As at the venue, a new socket replaces the old one."""

    def __init__(self, bots):
        self.bots, self.now, self.sessions, self.seen = bots, 0, [], []
        self.holder, self.seat_held_until = None, 0

    def add_client(self):
        self.sessions.append(session_at(self.now, bots=self.bots))
        return self.sessions[-1]

    def close_socket(self):
        if self.holder:
            self.holder.dropped(Drop("closed", "closed_by_server"))
        self.holder, self.seat_held_until = None, self.now + 120

    def run(self, seconds):
        for _ in range(seconds):
            self.now += 1
            for session in self.sessions:
                session.advance(self.now)
            for session in self.sessions:
                for effect in session.take_effects():
                    self.seen.append((session, effect))
                    self.react(session, effect)

    def react(self, session, effect):
        if isinstance(effect, Dial):
            self.close_socket()
            self.holder = session
            session.link.greeted()
        elif isinstance(effect, Call) and effect.endpoint == "active_game" and session is not self.holder:
            playing = self.holder is not None or self.now < self.seat_held_until
            session.calls.answer(effect, Reply(200, ActiveGame(playing)))

    def dials(self):
        return sum(isinstance(effect, Dial) for _, effect in self.seen)


@pytest.mark.parametrize("bots", [1, 5])
@pytest.mark.recovery(n=35)
def test_of_two_clients_on_one_key_the_first_stands_by_until_the_second_is_gone(bots):
    key = SharedKey(bots)
    first = key.add_client()
    key.run(100)
    second = key.add_client()
    key.run(3600)
    assert key.dials() == 6 and key.holder is second
    assert first.agenda.state.state == "standby" and "another client" in first.agenda.state.detail
    alerted = {who for who, e in key.seen if isinstance(e, IncidentSeen) and e.incident == "key_in_use"}
    assert alerted == {first, second}
    key.sessions.remove(second)
    key.close_socket()
    key.run(241)
    assert key.holder is first


@pytest.mark.recovery(n=35)
def test_a_proxy_that_closes_each_socket_after_a_minute_costs_few_minutes():
    key, connected = SharedKey(1), 0
    key.add_client()
    for _ in range(60):
        key.run(60)
        if key.holder:
            connected += 1
            key.close_socket()
    assert connected >= 56


@pytest.mark.parametrize(("code", "stands_by"), [(1000, True), (4000, True), (1012, False)])
@pytest.mark.recovery(n=35)
async def test_only_a_deliberate_close_is_taken_for_a_second_client_and_a_stop_still_works(
    venue, code, stands_by
):
    bot = await venue.prompt_bot(time_scale=0.05)
    for closed in range(1, 4):
        await venue.socket.close(code=code)
        if closed < 3 or not stands_by:
            await until(lambda closed=closed: len(bot.incidents("reconnect")) == closed)
    if stands_by:
        await until(lambda: bot.all(StateChanged)[-1].state == "standby")
        bot.runner.leave()
        assert (await bot.ended()).state == "stopped"
    assert bool(bot.incidents("key_in_use")) == stands_by


async def test_the_leaderboard_is_read_page_by_page_whatever_overlaps_or_fails(venue, monkeypatch):
    monkeypatch.setattr(rest, "LEADERBOARD_PAGE_ROWS", 2)

    async def read(*pages):
        answers = iter(pages)
        venue.rest["season/leaderboard"] = lambda: next(answers)()
        async with RestClient(venue.rest_url, KEY) as client:
            reply = await client.call("leaderboard")
        return "".join(row.bot_name for row in reply.body.rows if row.score == 9), reply.retry_after_s

    def page(names):
        return lambda: web.json_response([{"bot_name": name, "score": 9} for name in names])

    assert await read(page("ab"), page("bc"), page("d")) == ("abcd", None)
    assert await read(page("ab"), status(429, Retry_After=5)) == ("ab", 5)
