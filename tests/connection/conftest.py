import pytest

from tests.connection.venue import Venue


@pytest.fixture
async def venue():
    async with Venue() as server:
        yield server
