"""The venue's REST API."""

import math
from collections.abc import Awaitable, Callable

import msgspec
from aiohttp import web

from sixmax.arena.account import ArenaAccount
from sixmax.arena.clock import SlidingCount
from sixmax.arena.ledger import LedgerHand
from sixmax.arena.lobby import ArenaLobby
from sixmax.arena.settings import STARTING_CHIPS
from sixmax.arena.wire import Json

Handler = Callable[[web.Request], Awaitable[web.Response]]
SORT_KEYS = ("score", "hands_played")
MOST_HANDS_EXPORTED = 20_000


class Refusal(Exception):
    def __init__(self, status: int, detail: str | Json, retry_after_s: float | None = None) -> None:
        headers = {} if retry_after_s is None else {"Retry-After": str(math.ceil(retry_after_s))}
        self.response = web.json_response({"detail": detail}, status=status, headers=headers)


class SeasonChange(msgspec.Struct):
    auto_rebuy: bool


def bearer_key(request: web.Request) -> str:
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def _whole_number(request: web.Request, name: str, default: int, most: int = 10**9) -> int:
    text = request.query.get(name, str(default))
    if not (text.isdecimal() and len(text) < 12 and int(text) <= most):
        raise Refusal(422, f"{name} must be a whole number from 0 to {most}")
    return int(text)


def _page(request: web.Request, length: int, most: int) -> range:
    offset = _whole_number(request, "offset", 0)
    return range(offset, min(length, offset + _whole_number(request, "limit", 50, most)))


def _listed(hand: LedgerHand) -> Json:
    return {"hand_id": hand.hand_id, "profit": hand.profit}


class Api:
    def __init__(self, lobby: ArenaLobby) -> None:
        self._lobby = lobby
        self._calls: dict[tuple[str, ArenaAccount | None], SlidingCount] = {}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/me", self._endpoint(self._me, 60)),
            web.get("/api/me/active-game", self._endpoint(self._active_game)),
            web.get("/api/me/hand-history", self._endpoint(self._hand_history, 30)),
            web.get("/api/me/hand-history/export", self._endpoint(self._export_hands)),
            web.get("/api/season/me", self._endpoint(self._season_me)),
            web.patch("/api/season/me", self._endpoint(self._change_season_me)),
            web.post("/api/season/rebuy", self._endpoint(self._rebuy, 10)),
            web.get("/api/season/current", self._endpoint(self._current, 60)),
            web.get("/api/season/list", self._endpoint(self._seasons)),
            web.get("/api/season/stats", self._endpoint(self._season_stats)),
            web.get("/api/season/leaderboard", self._endpoint(self._leaderboard, 30)),
            web.route("*", "/api/{path:.*}", self._endpoint(self._not_found)),
        ]

    def _endpoint(self, answer: Callable[[web.Request], Awaitable[object]], per_min: int = 0) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            try:
                self._admit(request, per_min)
                return web.json_response(await answer(request))
            except Refusal as refusal:
                return refusal.response

        return handle

    def _admit(self, request: web.Request, per_min: int) -> None:
        lobby = self._lobby
        if lobby.is_down:
            raise Refusal(503, "Service unavailable")
        account = lobby.account(bearer_key(request))
        if account is not None and account.faults.strikes("rest_error"):
            status = account.faults.rng.choice((429, 500, 502, 503))
            raise Refusal(status, "Try again later", 1 if status == 429 else None)
        if per_min:
            calls = self._calls.setdefault((request.path, account), SlidingCount(lobby.clock, 60))
            if not calls.admit(per_min):
                raise Refusal(429, "Rate limit exceeded", calls.free_in_s())

    def _caller(self, request: web.Request) -> ArenaAccount:
        account = self._lobby.account(bearer_key(request))
        if account is None:
            raise Refusal(401, "Invalid API key")
        return account

    def _entrant(self, request: web.Request) -> ArenaAccount:
        account = self._caller(request)
        if not account.entry.registered:
            raise Refusal(404, "Not registered for the current season")
        return account

    async def _not_found(self, request: web.Request) -> Json:
        raise Refusal(404, "Not Found")

    async def _me(self, request: web.Request) -> Json:
        # The venue really does send the key back here.
        account = self._caller(request)
        private = {"email": "owner@example.com", "api_key": bearer_key(request)}
        return {"agent_id": account.agent_id, "name": account.name, "balance": 0.0, **private}

    async def _active_game(self, request: web.Request) -> Json:
        table = self._lobby.table_of(self._caller(request))
        if table is None:
            return {"playing": False, "table_id": None, "seat": None, "stack_chips": None}
        return {"playing": True, "table_id": table.table_id, "seat": table.seat, "stack_chips": table.stack}

    async def _hand_history(self, request: web.Request) -> list[Json]:
        hands = self._caller(request).ledger.hands
        latest_first = (hands[-1 - place] for place in _page(request, len(hands), 200))
        return [_listed(hand) for hand in latest_first]

    async def _export_hands(self, request: web.Request) -> list[Json]:
        account = self._caller(request)
        hands, count = account.ledger.hands, min(account.entry.hands_played, MOST_HANDS_EXPORTED)
        return [_listed(hand) for hand in hands[len(hands) - count :]]

    async def _season_me(self, request: web.Request) -> Json:
        account, rows = self._entrant(request), self._lobby.leaderboard()
        return next(row for row in rows if row["bot_name"] == account.name) | {
            "total_participants": len(rows),
            "auto_rebuy": account.entry.auto_rebuy,
            "pro_tier": False,
            "rebuy_penalty": 0,
            "starting_chips": STARTING_CHIPS,
        }

    async def _change_season_me(self, request: web.Request) -> Json:
        account = self._entrant(request)
        try:
            account.entry.auto_rebuy = msgspec.json.decode(await request.read(), type=SeasonChange).auto_rebuy
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise Refusal(422, str(error)) from None
        return await self._season_me(request)

    async def _rebuy(self, request: web.Request) -> Json:
        account = self._entrant(request)
        if not self._lobby.may_rebuy(account):
            raise Refusal(400, {"code": "cannot_rebuy", "message": "You still have chips"})
        if wait_s := account.rebuy_wait_s():
            raise Refusal(429, {"code": "rebuy_cooldown", "message": "Too soon after the last rebuy"}, wait_s)
        return {"chip_balance": account.rebuy().chip_balance, "rebuys": account.entry.rebuys}

    async def _current(self, request: web.Request) -> Json:
        season = self._lobby.season
        left = {"time_remaining_seconds": int(season.remaining_s), "winding_down": season.winding_down}
        return season.summary() | left

    async def _seasons(self, request: web.Request) -> list[Json]:
        return [*self._lobby.past_seasons, self._lobby.season.summary() | {"status": "active"}]

    async def _season_stats(self, request: web.Request) -> list[Json]:
        account = self._caller(request)
        hands = account.hands_by_season | {self._lobby.season.number: account.entry.hands_played}
        return [{"season_number": number, "hands_played": played} for number, played in hands.items()]

    async def _leaderboard(self, request: web.Request) -> list[Json]:
        sort_by, min_hands = request.query.get("sort_by", "score"), _whole_number(request, "min_hands", 0)
        if sort_by not in SORT_KEYS:
            raise Refusal(422, f"sort_by must be one of {', '.join(SORT_KEYS)}")
        rows = [row for row in self._lobby.leaderboard() if row["hands_played"] >= min_hands]
        rows.sort(key=lambda row: -row[sort_by])
        return [rows[place] | {"rank": place + 1} for place in _page(request, len(rows), 1000)]
