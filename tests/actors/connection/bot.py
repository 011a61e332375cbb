"""A Runner with no Ray under it, and all that it emitted."""

import asyncio
import random

from sixmax_actors.connection.runner import Runner
from sixmax_schemas.connection import ConnectionSetup
from sixmax_schemas.decision import DecisionIntent
from sixmax_schemas.events import ActionSent, FrameSeen, HandFinished, IncidentSeen
from sixmax_schemas.requests import Decided

KEY = "-op_live_0123456789abcdef"


def answer(request, action, amount=None):
    snapshot = request.snapshot
    intent = DecisionIntent(action, amount)
    return Decided(
        hand_id=snapshot.hand_id, turn_token=snapshot.turn_token, policy_version="t@1", intent=intent
    )


async def calls(request):
    return answer(request, "call" if "call" in request.snapshot.legal else "check")


async def wanders(request):
    snapshot = request.snapshot
    weights = {"fold": 3, "check": 9, "call": 6, "raise": 2, "all_in": 0.3}
    [action] = random.Random(snapshot.seed).choices(snapshot.legal, [weights[a] for a in snapshot.legal])
    return answer(request, action, snapshot.min_raise if action == "raise" else None)


async def until(condition, timeout_s=20):
    async with asyncio.timeout(timeout_s):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)


class Bot:
    def __init__(self, server, decide=calls, *, key=KEY, chooser=None, **setup):
        self.events, self.asked = [], []
        setup = {"url": server.url, "rest_url": server.rest_url, "time_scale": 0.005, **setup}

        async def ask(request):
            self.asked.append(request.snapshot)
            return await decide(request)

        self.runner = Runner(ConnectionSetup(**setup), key, ask, self.events.append, chooser)
        self.task = asyncio.create_task(self.runner.run())

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def hands(self):
        return [event.hand for event in self.all(HandFinished)]

    @property
    def played(self):
        return [hand for hand in self.hands if hand.hero_seat is not None]

    @property
    def records(self):
        return [event.record for event in self.all(ActionSent)]

    @property
    def frames(self):
        return [event.text for event in self.all(FrameSeen)]

    def incidents(self, kind):
        return [event for event in self.all(IncidentSeen) if event.incident == kind]

    async def ended(self, timeout_s=20):
        return await asyncio.wait_for(self.task, timeout_s)

    async def kill(self):
        self.task.cancel()
        await asyncio.wait([self.task])
        if not self.task.cancelled():
            self.task.result()
