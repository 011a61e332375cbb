import asyncio
import socket
import stat

import pytest

from sixmax_actors.fleet import control
from sixmax_schemas.control import Done, Promote, Refused, Reply, Scale
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.message import unpack


async def obey(command):
    if isinstance(command, Promote):
        raise SixmaxError("there is no canary")
    return Done(f"{command.workers} workers")


async def test_it_works_in_a_folder_too_deep_for_a_socket_address_and_for_the_owner_alone(tmp_path):
    folder = tmp_path / ("long " * 40) / ("deep" * 40)
    folder.mkdir(parents=True)
    (folder / control.SOCKET_NAME).write_text("left by a fleet that was killed")
    async with control.serve(folder, obey):
        assert stat.S_IMODE((folder / control.SOCKET_NAME).stat().st_mode) == 0o600
        assert await asyncio.to_thread(control.ask, folder, Scale(3)) == Done("3 workers")
        with pytest.raises(SixmaxError, match="there is no canary"):
            await asyncio.to_thread(control.ask, folder, Promote())
    with pytest.raises(SixmaxError, match="no fleet is running"):
        control.ask(folder, Scale(3))


@pytest.mark.parametrize("data", [b"", b"status\n", b"\x82\xa4type\xa5Scale\xa7workers\x00"])
async def test_nonsense_is_refused(tmp_path, monkeypatch, data):
    def send():
        with socket.socket(socket.AF_UNIX) as channel:
            channel.connect(control.SOCKET_NAME)
            channel.sendall(data)
            channel.shutdown(socket.SHUT_WR)
            return unpack(channel.recv(4096), Reply)

    monkeypatch.chdir(tmp_path)
    async with control.serve(tmp_path, obey):
        assert isinstance(await asyncio.to_thread(send), Refused)
