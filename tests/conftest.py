import os

import pytest
import pytest_asyncio
from hypothesis import HealthCheck, settings

from benchmarks.standins import NO_DELAYS
from benchmarks.stock_device import stock_device
from tests.support.server import server_with_stand_ins
from tests.web.client import numbers, program_client

os.environ.pop("SAYSO_DATABASE_URL", None)  # no test may touch a real database

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def running():
    """A server and its providers. A folder that needs another kind overrides this."""
    async with server_with_stand_ins() as pair:
        yield pair


@pytest.fixture
def server(running):
    return running[0]


@pytest.fixture
def services(running):
    running[1].delays = NO_DELAYS
    return running[1]


@pytest.fixture
def api(server):
    return program_client(server)


@pytest.fixture
def paired(server):
    return server.pair(next(numbers))


@pytest.fixture
def connect(server):
    """Another device each time."""
    return lambda **options: stock_device(server.url, *server.pair(next(numbers)), **options)
