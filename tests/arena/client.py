"""A client that knows only JSON and websockets, as a stranger's would."""

import asyncio
import json
import uuid
from contextlib import asynccontextmanager

import httpx
import websockets

from sixmax.arena.server import open_arena
from sixmax.arena.settings import ArenaSettings

KEY = "-a-made-up-key"


class Client:
    def __init__(self, arena, key=KEY):
        self.arena = arena
        self.headers = {"Authorization": f"Bearer {key}"}
        self.key = key
        self.socket = None
        self.seen = []

    @property
    def ledger(self):
        return self.arena.ledger(self.key)

    def inject(self, fault):
        self.arena.inject(self.key, fault)

    async def connect(self, query=""):
        self.socket = await websockets.connect(
            self.arena.url + query,
            additional_headers=self.headers,
            proxy=None,
            max_queue=None,
            close_timeout=0.1,
        )
        return await self.receive()

    async def rest(self, method, path, **options):
        # Loopback needs no certificates, and loading them is slow.
        async with httpx.AsyncClient(trust_env=False, verify=False, headers=self.headers) as http:
            return await http.request(method, self.arena.rest_url + path, **options)

    async def send(self, kind, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def receive(self):
        self.seen.append(json.loads(await asyncio.wait_for(self.socket.recv(), 60)))
        return self.seen[-1]

    async def until(self, *kinds):
        while (frame := await self.receive())["type"] not in kinds:
            pass
        return frame

    async def refusal(self):
        return (await self.until("error", "action_rejected"))["code"]

    async def sit(self, buy_in=2000):
        """Connect, join, and return the first prompt."""
        await self.connect()
        await self.send("join_lobby", buy_in=buy_in)
        return await self.until("your_turn")

    async def act(self, prompt, action="fold", **fields):
        ids = {
            "hand_id": prompt["hand_id"],
            "turn_token": prompt["turn_token"],
            "client_action_id": str(uuid.uuid4()),
        }
        await self.send("action", **{**ids, "action": action, **fields})

    async def play_until(self, *kinds, choose=lambda prompt: "fold"):
        while (frame := await self.until("your_turn", *kinds))["type"] not in kinds:
            await self.act(frame, choose(frame))
        return frame

    async def resync(self, table_id, last_table_seq=0):
        await self.send("resync_request", table_id=table_id, last_table_seq=last_table_seq)
        return await self.until("resync_response", "error")

    def of_type(self, kind):
        return [frame for frame in self.seen if frame["type"] == kind]


def prompt_in(response):
    snapshot = response["snapshot"]
    return {"hand_id": snapshot["hand_id"], **snapshot["hero"]}


def check_or_call(prompt):
    return prompt["valid_actions"][1]["action"]


@asynccontextmanager
async def arena_client(**settings):
    async with open_arena(ArenaSettings(**settings)) as arena:
        yield Client(arena)
