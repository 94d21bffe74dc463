import pytest
import pytest_asyncio

from benchmarks.stock_device import stock_device
from sayso.storage.database import open_database
from sayso.storage.devices import DeviceStore
from tests.skills.support import MAC, OTHER_MAC
from tests.support.server import server_with_stand_ins


@pytest.fixture
def database(tmp_path):
    engine = open_database(tmp_path)
    for mac in (MAC, OTHER_MAC):
        DeviceStore(engine).pair(mac)
    yield engine
    engine.dispose()


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def running():
    stages = ("asr", "llm", "tts", "vision")
    async with server_with_stand_ins(stages, 'timezone = "Asia/Kathmandu"\n') as pair:
        yield pair


@pytest.fixture
def served_database(server):
    """As the console of any server would see it."""
    engine = open_database(server.data_folder)
    yield engine
    engine.dispose()


@pytest.fixture
def mac(paired):
    return paired[0]


@pytest.fixture
def connect(server, paired):
    """The same device each time."""
    return lambda **options: stock_device(server.url, *paired, **options)
