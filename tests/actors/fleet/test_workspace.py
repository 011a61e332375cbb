"""The folder, environment and code of Ray's processes. No Ray runs."""

import os
import shutil
import subprocess
import sys
import tempfile

import psutil
import pytest

from sixmax_actors.fleet import workspace as workspace_module
from sixmax_actors.fleet.workspace import Workspace
from tests.actors.fleet.harness import break_install, environment, install_copy, wait_until


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace_module, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def owner(script, **variables):
    """A process that holds a workspace, and waits for a line wherever its script says `input()`."""
    head = (
        "import subprocess, sys\nfrom sixmax_actors.fleet.workspace import Workspace\nspace = Workspace()\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-uPc", head + script], env=environment(**variables), **pipes)


def test_an_upgrade_reaches_neither_a_new_process_nor_a_late_import(tmp_path):
    script = """
with space, space.serving_imports():
    input("ready\\n")
    import sixmax_actors.fleet.signals, sixmax_schemas.control
    command = [sys.executable, "-Pc", "import sixmax_schemas.control"]
    subprocess.run(command, env=space.environment(), check=True)
"""
    install = install_copy(tmp_path / "install")
    with owner(script, PYTHONPATH=str(install)) as process:
        process.stdout.readline()
        break_install(install)
        process.communicate("\n")
    assert process.returncode == 0


def test_when_its_owner_is_killed_its_processes_and_files_go_and_no_others(tmp_path):
    script = """
print(subprocess.Popen(["sleep", "600"], cwd=space.cwd).pid, subprocess.Popen(["sleep", "600"]).pid)
input()
"""
    with owner(script, SIXMAX_CACHE_DIR=str(tmp_path)) as process:
        inside, outside = (psutil.Process(int(pid)) for pid in process.stdout.readline().split())
        assert list(tmp_path.iterdir())
        process.kill()
    try:
        wait_until(lambda: not list(tmp_path.iterdir()))
        wait_until(lambda: not inside.is_running() or inside.status() == psutil.STATUS_ZOMBIE)
        assert outside.status() != psutil.STATUS_ZOMBIE
    finally:
        outside.kill()


def test_what_a_cleaner_removes_is_missed_and_put_back(cache):
    with Workspace() as space:
        assert space.missing_file() is None
        module = space.root / "code" / "sixmax_schemas" / "errors.py"
        text = module.read_text()
        module.unlink()
        assert space.missing_file() == module
        shutil.rmtree(cache)
        space.restore()
        assert (space.missing_file(), module.read_text()) == (None, text)
    assert not list(cache.iterdir())


def test_only_an_abandoned_folder_is_cleared_away(cache):
    with Workspace() as live:
        abandoned = shutil.copytree(live.root, cache / "sixmax-run-abandoned")
        with Workspace():
            assert (live.missing_file(), abandoned.exists()) == (None, False)


def test_with_no_home_the_fallback_takes_the_temporary_folders_place(cache, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(cache.parent))
    monkeypatch.delenv("SIXMAX_CACHE_DIR", raising=False)
    lasting = tmp_path / "data" / "cache"
    with Workspace(lasting) as space:
        assert (space.root.parent, space.environment()["SIXMAX_CACHE_DIR"]) == (lasting, str(lasting))


def test_a_restart_does_not_inherit_the_copy_and_ray_no_key(cache, monkeypatch):
    monkeypatch.setattr(os, "environ", {"MY_KEY": "secret"})
    with Workspace() as space, space.entered():
        assert ("MY_KEY" in os.environ, "PYTHONPATH" in os.environ) == (False, True)
    assert [name for name in os.environ if not name.startswith("RAY_")] == ["MY_KEY"]


def test_actors_get_the_owners_proxy_and_certificates_from_any_folder(cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
    monkeypatch.setenv("socks_proxy", "127.0.0.1:9")
    with Workspace() as space:
        variables = space.environment()
    assert (variables["SSL_CERT_FILE"], variables["socks_proxy"]) == (str(tmp_path / "ca.pem"), "127.0.0.1:9")
