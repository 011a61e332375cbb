"""The owner's channel to a running fleet: a Unix socket in the data folder, one command a connection.

While the fleet starts or restarts it takes no command, and a file with its process id says so.
"""

import asyncio
import contextlib
import logging
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

import msgspec
import psutil

from sixmax_schemas.control import Command, Done, FleetStatus, Refused, Reply
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.message import pack, unpack

log = logging.getLogger(__name__)

SOCKET_NAME = "control.sock"
_STARTING_NAME = "starting.pid"
_LONGEST_COMMAND_BYTES = 32 * 2**20  # Room for the largest policy file that can be loaded.
_READ_S = 10.0
_LOOK_S = 0.25
_CLOCK_SLACK_S = 5.0


class Starting(SixmaxError):
    """The fleet is there, but cannot take a command yet."""


def announce_start(folder: Path) -> None:
    """A restart keeps the process id, so the notice holds across it."""
    with contextlib.suppress(OSError):
        (folder / _STARTING_NAME).touch(mode=0o600)
        (folder / _STARTING_NAME).write_text(str(os.getpid()))


def has_fleet(folder: Path) -> bool:
    return (folder / SOCKET_NAME).is_socket() or is_starting(folder)


@contextlib.asynccontextmanager
async def serve(
    folder: Path, obey: Callable[[Command], Awaitable[Reply]], is_held: Callable[[], bool] = lambda: True
) -> AsyncIterator[None]:
    """While the caller holds the folder's lock, a socket found there is a dead fleet's."""

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            if is_starting(folder):
                return
            try:
                reply = await obey(await _read_command(reader))
            except SixmaxError as error:
                reply = Refused(str(error))
            writer.write(pack(reply))
            await writer.drain()

    server: asyncio.Server | None = None

    async def listen_again_if_deleted() -> None:
        nonlocal server
        while True:
            await asyncio.sleep(_LOOK_S)
            with contextlib.suppress(OSError):
                if is_held() and not (folder / SOCKET_NAME).exists():
                    if server:
                        server.close()
                    server = await asyncio.start_unix_server(attend, sock=_listen(folder))

    try:
        server = await asyncio.start_unix_server(attend, sock=_listen(folder))
    except OSError as error:
        log.warning("playing on without `status`, `scale` and `release`: %s: %s", folder, error.strerror)
    with contextlib.suppress(OSError):
        (folder / _STARTING_NAME).unlink()
    watch = asyncio.create_task(listen_again_if_deleted())
    try:
        yield
    finally:
        watch.cancel()
        if server:
            server.close()
            if is_held():
                (folder / SOCKET_NAME).unlink(missing_ok=True)


def ask(folder: Path, command: Command, timeout_s: float = 30.0) -> Done | FleetStatus:
    try:
        with socket.socket(socket.AF_UNIX) as channel:
            channel.settimeout(timeout_s)
            with contextlib.chdir(folder):
                channel.connect(SOCKET_NAME)
            channel.sendall(pack(command))
            channel.shutdown(socket.SHUT_WR)
            if not (packed := b"".join(iter(lambda: channel.recv(65536), b""))):
                raise EOFError
            reply: Reply = unpack(packed, Reply)
    except PermissionError:
        raise SixmaxError(f"the fleet in {folder} belongs to another user") from None
    except TimeoutError:
        raise SixmaxError(f"the fleet in {folder} did not answer in {timeout_s:g} s") from None
    except (OSError, EOFError):
        if is_starting(folder):
            raise Starting(f"the fleet in {folder} is starting or restarting") from None
        raise SixmaxError(f"no fleet is running in {folder}") from None
    except msgspec.DecodeError:
        raise SixmaxError(f"the fleet in {folder} gave no answer that this version can read") from None
    if isinstance(reply, Refused):
        raise SixmaxError(reply.reason)
    return reply


def is_starting(folder: Path) -> bool:
    """A start that fails leaves its notice behind, and in time another process gets its id."""
    notice = folder / _STARTING_NAME
    try:
        process = psutil.Process(int(notice.read_text()))
        is_its_writer = process.create_time() < notice.stat().st_mtime + _CLOCK_SLACK_S
        return is_its_writer and process.status() != psutil.STATUS_ZOMBIE
    except (OSError, ValueError, psutil.Error):
        return False


def _listen(folder: Path) -> socket.socket:
    path = folder / SOCKET_NAME
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    # A socket's address holds about 100 bytes, so it is named from inside the folder.
    with contextlib.chdir(folder):
        listener.bind(SOCKET_NAME)
    # Nobody can connect before `listen`, so there is no moment when others could.
    path.chmod(0o600)
    return listener


async def _read_command(reader: asyncio.StreamReader) -> Command:
    data = bytearray()
    async with asyncio.timeout(_READ_S):
        while part := await reader.read(65536):
            data += part
            if len(data) > _LONGEST_COMMAND_BYTES:
                raise SixmaxError("the command is too long")
    try:
        command: Command = unpack(bytes(data), Command)
    except msgspec.DecodeError as error:
        raise SixmaxError(f"the running fleet does not know this command: {error}") from None
    return command
