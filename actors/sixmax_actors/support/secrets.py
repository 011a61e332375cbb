"""Keys, read from the environment and kept out of everything that is written."""

import json
import os
from collections.abc import Iterable, Mapping
from secrets import randbits
from typing import TypeVar
from urllib.parse import quote, urlsplit

import msgspec

from sixmax_actors.support.urls import is_loopback, require_encrypted
from sixmax_schemas.config import Config
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.message import Message, pack, unpack

M = TypeVar("M", bound=Message)

OPENAI_KEY_VARIABLE = "OPENAI_API_KEY"
# A local arena takes any key. Masking one like "a" or "call" would wreck every frame.
_SHORTEST_SECRET = 8


class Secrets:
    def __init__(
        self, keys: Mapping[str, str], heartbeat_url: str | None = None, others: Iterable[str] = ()
    ) -> None:
        self.keys = dict(keys)
        """By the bot's name."""
        self.heartbeat_url = heartbeat_url
        spellings = {
            spelling.encode(errors="replace")
            for secret in (*keys.values(), heartbeat_url or "", *others)
            if len(secret) >= _SHORTEST_SECRET
            for spelling in _spellings(secret)
        }
        self._spellings = sorted(spellings, key=len, reverse=True)
        self._drawn_seed = randbits(63)

    def seed(self, config: Config) -> int:
        """The run's seed. Hand ids are public, so whoever knows it can compute every random choice.

        Configs of version 1 show 0 as the default, which makes it no secret: it counts only on this machine.
        """
        if config.seed is None or (config.seed == 0 and not is_loopback(config.url)):
            return self._drawn_seed
        return config.seed

    def scrub(self, text: str) -> str:
        return self._masked(text.encode(errors="backslashreplace")).decode()

    def scrub_message(self, message: M) -> M:
        packed = pack(message)
        masked = self._masked(packed)
        return message if masked == packed else unpack(masked, type(message))

    def _masked(self, data: bytes) -> bytes:
        # A mask of the same length keeps MessagePack valid.
        for spelling in self._spellings:
            data = data.replace(spelling, b"*" * len(spelling))
        return data


def read_secrets(config: Config, environ: Mapping[str, str] = os.environ) -> Secrets:
    keys: dict[str, str] = {}
    for index, bot in enumerate(config.bots):
        key = read_variable(environ, bot.key_env)
        if not key:
            named = f"bots[{index}].key_env" if _may_be_a_key(bot.key_env) else bot.key_env
            raise SixmaxError(f"no API key: the environment variable {named} is not set")
        if not (key.isascii() and key.isprintable()) or " " in key:
            raise SixmaxError(f"{bot.key_env} holds a space or a character that no key has: copy it again")
        for other, other_key in keys.items():
            if key == other_key:
                raise SixmaxError(f"{other} and {bot.name} have one key, and would evict each other")
        keys[bot.name] = key
    heartbeat_url = read_variable(environ, config.heartbeat_url_env) or None
    if heartbeat_url:
        require_encrypted(heartbeat_url, config.heartbeat_url_env)
        if urlsplit(heartbeat_url).scheme not in ("https", "http"):
            raise SixmaxError(f"{config.heartbeat_url_env} must start with https://")
    adviser_key = read_variable(environ, config.adviser.key_env or OPENAI_KEY_VARIABLE)
    written = msgspec.json.encode(config).decode()
    if any(len(key) >= 2 * _SHORTEST_SECRET and key in written for key in keys.values()):
        raise SixmaxError("the config holds an API key: remove it, and keep it in its environment variable")
    return Secrets(keys, heartbeat_url, [adviser_key])


def read_variable(environ: Mapping[str, str], name: str) -> str:
    """Without the line end or quotes that an environment file may leave on it."""
    return environ.get(name, "").strip().strip("\"'")


def _may_be_a_key(variable: str) -> bool:
    return any(len(word) >= 16 and not word.isalpha() for word in variable.split("_"))


def _spellings(secret: str) -> set[str]:
    """As it stands, and as a server might echo it in JSON or in a URL."""
    escaped = json.dumps(secret)[1:-1]
    return {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe="")}
