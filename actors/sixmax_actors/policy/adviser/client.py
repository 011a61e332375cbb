"""Puts a question to an OpenAI-compatible endpoint, within a deadline, a size and a spending cap."""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import httpx
import msgspec
from msgspec.structs import replace

from sixmax_actors.policy.adviser.ledger import TokenLedger
from sixmax_actors.support.network import http_client, retry_after_s, why_unreachable
from sixmax_actors.support.secrets import Secrets
from sixmax_schemas.advice import Advice, AdviceRequest
from sixmax_schemas.config import AdviserConfig
from sixmax_schemas.errors import SixmaxError

log = logging.getLogger(__name__)

MAX_RESPONSE_BYTES = 512 * 1024
MAX_TEXT_CHARACTERS = 4000
_DEFAULT_PAUSE_S = 10.0
_REPLY_LIMIT, _NEWER_REPLY_LIMIT = "max_tokens", "max_completion_tokens"
_FREE_OUTCOMES = ("rate_limited", "http_error", "unreachable")

_Tokens = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class _Usage(msgspec.Struct):
    prompt_tokens: _Tokens = 0
    completion_tokens: _Tokens = 0
    total_tokens: _Tokens | None = None

    @property
    def reply_tokens(self) -> int:
        """Thought included, which Gemini counts only in the total."""
        return max(self.completion_tokens, (self.total_tokens or 0) - self.prompt_tokens)


class _Said(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Said
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


class AdviceClient:
    """Sets the most that a call can cost aside before making it, so that a crash cannot hide a charge."""

    def __init__(self, settings: AdviserConfig, key: str | None, ledger: TokenLedger) -> None:
        self._settings = settings
        self._ledger = ledger
        self._secrets = Secrets({}, others=[key or ""])
        # A compressed reply could be far larger than the size limit once unpacked.
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        self._reply_limit = _REPLY_LIMIT
        self._paused_until = 0.0
        self._last_outcome = "answered"

    async def ask(self, request: AdviceRequest, budget_s: float | None = None) -> Advice:
        """Every failure comes back as an outcome."""
        started = time.monotonic()
        timeout_s = self._settings.timeout_s if budget_s is None else min(budget_s, self._settings.timeout_s)
        try:
            advice = await self._ask_within_cap(self._body(request), timeout_s)
        except SixmaxError as error:
            log.warning("%s", error)
            advice = Advice(outcome="over_budget", detail="spending cannot be counted")
        self._log_change(advice)
        return replace(advice, prompt_version=request.prompt_version, elapsed_s=time.monotonic() - started)

    def ask_blocking(self, request: AdviceRequest) -> Advice:
        """`ask` for a caller that cannot await. In a thread, since a notebook already runs a loop."""
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, self.ask(request, request.budget_s)).result()

    async def _ask_within_cap(self, body: bytes, timeout_s: float) -> Advice:
        if time.monotonic() < self._paused_until:
            return Advice(outcome="paused", detail="after HTTP 429")
        if timeout_s <= 0:
            return Advice(outcome="timeout")
        # No token is shorter than a byte.
        most = len(body) + self._settings.max_reply_tokens
        if self._ledger.spend(0) + most > self._settings.max_tokens_per_day:
            return Advice(outcome="over_budget")
        self._ledger.spend(most)
        advice = await self._call(body, timeout_s)
        # A call whose cost is unknown keeps the whole charge.
        if advice.prompt_tokens or advice.outcome in _FREE_OUTCOMES:
            self._ledger.spend(advice.prompt_tokens + advice.reply_tokens - most)
        return advice

    def _body(self, request: AdviceRequest) -> bytes:
        schema = {"name": "action", "strict": True, "schema": msgspec.Raw(request.reply_schema)}
        effort = self._settings.reasoning_effort
        return msgspec.json.encode(
            {
                "model": self._settings.model,
                "messages": [
                    {"role": "system", "content": request.system},
                    {"role": "user", "content": request.prompt},
                ],
                "response_format": {"type": "json_schema", "json_schema": schema},
                self._reply_limit: self._settings.max_reply_tokens,
                **({"reasoning_effort": effort} if effort else {}),
            }
        )

    async def _call(self, body: bytes, timeout_s: float) -> Advice:
        url = f"{self._settings.base_url}/chat/completions"
        try:
            async with (
                asyncio.timeout(timeout_s),
                http_client(url) as http,
                http.stream("POST", url, content=body, headers=self._headers) as response,
            ):
                data = bytearray()
                async for chunk in response.aiter_raw():
                    data += chunk
                    if len(data) > MAX_RESPONSE_BYTES:
                        return Advice(outcome="oversized")
        except TimeoutError:
            return Advice(outcome="timeout")
        except (httpx.RemoteProtocolError, httpx.ReadError):
            return Advice(outcome="cut_off")
        except Exception as error:  # a bad port or proxy raises more kinds than `httpx.HTTPError`
            return Advice(outcome="unreachable", detail=why_unreachable(error))
        return self._read(data) if response.is_success else self._read_failure(response, data)

    def _read(self, data: bytearray) -> Advice:
        try:
            completion = msgspec.json.decode(data, type=_Completion)
        except (ValueError, RecursionError):
            return Advice(outcome="malformed")
        choice, usage = completion.choices[0], completion.usage or _Usage()
        text = choice.message.content or ""
        if choice.message.refusal or choice.finish_reason == "content_filter":
            outcome = "refused"
        elif choice.finish_reason == "length":
            outcome = "cut_off"
        else:
            outcome = "answered" if len(text) <= MAX_TEXT_CHARACTERS else "oversized"
        return Advice(
            outcome=outcome,
            text=self._secrets.scrub(text) if outcome == "answered" else "",
            prompt_tokens=usage.prompt_tokens,
            reply_tokens=usage.reply_tokens,
        )

    def _read_failure(self, response: httpx.Response, data: bytearray) -> Advice:
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            pause_s = retry_after_s(response.headers)
            self._paused_until = time.monotonic() + (_DEFAULT_PAUSE_S if pause_s is None else pause_s)
            return Advice(outcome="rate_limited")
        # Some models refuse the older name, and some servers ignore the newer one.
        if response.status_code == httpx.codes.BAD_REQUEST and _NEWER_REPLY_LIMIT.encode() in data:
            self._reply_limit = _NEWER_REPLY_LIMIT
        if response.status_code == httpx.codes.UNAUTHORIZED and "Authorization" not in self._headers:
            return Advice(outcome="http_error", detail="HTTP 401, with no key sent: see adviser.key_env")
        return Advice(outcome="http_error", detail=f"HTTP {response.status_code}")

    def _log_change(self, advice: Advice) -> None:
        if advice.outcome not in (self._last_outcome, "answered"):
            log.warning("no advice, so `default` decides: %s", f"{advice.outcome} {advice.detail}".strip())
        self._last_outcome = advice.outcome
