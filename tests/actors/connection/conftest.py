import pytest

from sixmax_actors.connection import dialling, effects
from tests.actors.connection.venue import Venue


def pytest_configure(config):
    config.addinivalue_line("markers", "pitfall(n): tests that row of the pitfalls in docs/protocol.md")
    config.addinivalue_line("markers", "recovery(n): tests that row of the recovery rules there")


@pytest.fixture
async def venue(monkeypatch):
    async with Venue() as server:
        for module in (effects, dialling):
            monkeypatch.setattr(module, "patience_s", server.patience_s)
        yield server
