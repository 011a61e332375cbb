"""A bot's history follows its account at the venue, whatever the config calls the bot."""

import asyncio
import hashlib
import logging
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import count
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from sixmax_actors.connection.rest import RestClient
from sixmax_actors.fleet.journal import Journal
from sixmax_schemas.connection import Me
from sixmax_schemas.control import RELEASE_KEY, ReleaseState
from sixmax_schemas.message import Message

V = TypeVar("V")

log = logging.getLogger(__name__)

_ACCOUNTS_KEY = "accounts"


class KnownAccount(msgspec.Struct, frozen=True):
    key_digest: str
    """SHA-256. A key is long and random, so this tells it from others and cannot give it away."""
    agent_id: str | None = None
    """The venue's own id, which outlasts a replaced key. None until the venue has told it."""

    def is_same_as(self, other: "KnownAccount") -> bool:
        return self.key_digest == other.key_digest or bool(self.agent_id and self.agent_id == other.agent_id)


class Accounts(Message, frozen=True):
    """Whose history is stored under each name."""

    by_bot: dict[str, KnownAccount] = msgspec.field(default_factory=dict)


def follow_accounts(journal: Journal, keys: Mapping[str, str], rest_url: str) -> None:
    """Before play, move each account's history to the name that its key now has."""
    known = (journal.load_state(_ACCOUNTS_KEY, Accounts) or Accounts()).by_bot
    ids = {account.key_digest: account.agent_id for account in known.values()}
    digests = {bot: hashlib.sha256(f"sixmax {key}".encode()).hexdigest() for bot, key in keys.items()}
    answers = asyncio.run(_ask_venue({bot: keys[bot] for bot in keys if not ids.get(digests[bot])}, rest_url))
    present = {
        bot: KnownAccount(digest, answers[bot].agent_id if bot in answers else ids.get(digest))
        for bot, digest in digests.items()
    }
    players = journal.player_names()
    moves = _moves(known, present, players, answers)
    states: dict[str, Message] = {_ACCOUNTS_KEY: Accounts(_renamed(known, moves) | present)}
    if release := journal.load_state(RELEASE_KEY, ReleaseState):
        states[RELEASE_KEY] = _renamed_release(release, moves)
    journal.rename_bots(moves, states)
    for old, new in moves.items():
        if new in present:
            log.warning("%s has the account that was called %s, and takes over its hands and reads", new, old)
        else:
            log.warning("%s now has another account, so the old one's history is kept as %s", old, new)
            _rename_spending(journal, {old: new})
    _rename_spending(journal, {old: new for old, new in moves.items() if new in present})
    for bot, account in present.items():
        if bot in known and bot not in moves and not account.is_same_as(known[bot]):
            log.warning("%s has a new key, and keeps its history: the venue did not say whose it is", bot)


def key_has_worked(journal: Journal, bot: str) -> bool:
    """Whether the venue has said, at this start or an earlier one, whose the bot's present key is."""
    account = (journal.load_state(_ACCOUNTS_KEY, Accounts) or Accounts()).by_bot.get(bot)
    return bool(account and account.agent_id)


def _moves(
    known: Mapping[str, KnownAccount],
    present: Mapping[str, KnownAccount],
    players: Mapping[str, str],
    answers: Mapping[str, Me],
) -> dict[str, str]:
    """The new name of each history that needs one."""
    taken = {*known, *players}
    # Version 1 stored no account, but its hands show the player's name at the venue.
    unclaimed = {players[bot]: bot for bot in players if bot not in known and bot not in present}
    moves = {}
    for bot, account in present.items():
        old = next((old for old, former in known.items() if former.is_same_as(account)), None)
        if old is None and bot not in taken and bot in answers:
            old = unclaimed.get(answers[bot].name)
        if old is not None:
            moves[old] = bot
    for bot, account in present.items():
        is_another = bot in moves.values() or (bot in known and known[bot].agent_id and account.agent_id)
        if bot in taken and bot not in moves and is_another:
            moves[bot] = _unused_name(bot, {*taken, *present})
    return {old: new for old, new in moves.items() if old != new}


def _unused_name(bot: str, taken: Collection[str]) -> str:
    return next(name for n in count(1) if (name := f"{bot}.old{n}") not in taken)


def _renamed(by_bot: Mapping[str, V], moves: Mapping[str, str]) -> dict[str, V]:
    kept = {bot: value for bot, value in by_bot.items() if bot not in moves and bot not in moves.values()}
    return kept | {new: by_bot[old] for old, new in moves.items() if old in by_bot}


def _renamed_release(release: ReleaseState, moves: Mapping[str, str]) -> ReleaseState:
    trial = release.canary
    return replace(
        release,
        pins=_renamed(release.pins, moves),
        before=_renamed(release.before, moves),
        canary=trial and replace(trial, bot=moves.get(trial.bot, trial.bot)),
        shadows=_renamed(release.shadows, moves),
        configured_shadows=_renamed(release.configured_shadows, moves),
    )


def _rename_spending(journal: Journal, moves: Mapping[str, str]) -> None:
    """Or a new name would open a second day's allowance for the adviser. Two steps let names swap."""
    path = journal.folder.adviser_spending
    for old, new in [(old, f"~{old}") for old in moves] + [(f"~{old}", new) for old, new in moves.items()]:
        with suppress(OSError):
            path(old).replace(path(new))


async def _ask_venue(keys: Mapping[str, str], rest_url: str) -> dict[str, Me]:
    """A bot is left out if there is no answer for it."""

    async def ask(key: str) -> object:
        async with RestClient(rest_url, key) as client:
            return (await client.call("me")).body

    bodies = await asyncio.gather(*map(ask, keys.values()))
    return {bot: body for bot, body in zip(keys, bodies, strict=True) if isinstance(body, Me)}
