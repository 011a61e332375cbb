import asyncio
import os
import socket
import stat

import psutil
import pytest

from sixmax.cli.operate import scale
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


async def test_a_fleet_is_said_to_be_starting_until_it_serves_or_its_process_is_gone(tmp_path):
    control.announce_start(tmp_path)
    with pytest.raises(control.Starting, match="starting or restarting"):
        control.ask(tmp_path, Scale(3))
    async with control.serve(tmp_path, obey):
        assert await asyncio.to_thread(control.ask, tmp_path, Scale(3)) == Done("3 workers")
    assert not control.has_fleet(tmp_path)
    (tmp_path / "starting.pid").write_text(str(2**22 + 1))
    with pytest.raises(SixmaxError, match="no fleet is running"):
        control.ask(tmp_path, Scale(3))


def test_the_notice_of_a_start_that_failed_is_not_taken_up_by_a_later_process_with_its_id(tmp_path):
    control.announce_start(tmp_path)
    os.utime(tmp_path / "starting.pid", (0, psutil.Process().create_time() - 60))
    assert not control.has_fleet(tmp_path)


@pytest.mark.parametrize(
    ("text", "folder"),
    [
        ("equity_wrkers = 2", "sixmax-data"),
        ('data_dir = "a b"  # mine\n[[bots]\n', "a b"),
        ("# data_dir = 'old'\ndata_dri = 'new'", "new"),
    ],
)
async def test_a_typo_in_the_config_does_not_hide_the_fleet(tmp_path, monkeypatch, capsys, text, folder):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sixmax.toml").write_text(text)
    with pytest.raises(SixmaxError, match="pass --data-dir"):
        scale(3)
    (tmp_path / folder).mkdir()
    async with control.serve(tmp_path / folder, obey):
        await asyncio.to_thread(scale, 3)
    assert capsys.readouterr().out == "3 workers\n"
