import pytest
import pytest_asyncio

from tests.stock.unit import StockUnit
from tests.support.server import server_with_stand_ins


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def running():
    async with server_with_stand_ins(config='timezone = "Asia/Kolkata"\n') as pair:
        yield pair


@pytest.fixture
def address(server):
    return f"http://127.0.0.1:{server.port}/xiaozhi/ota/"


@pytest.fixture
def pair(address, api):
    async def paired_unit(unit=None, owner=api):
        unit = unit or StockUnit(address)
        code = (await unit.check_in())["code"]
        await owner.ok("POST", "/api/devices", {"code": code})
        await unit.boot()
        return unit

    return paired_unit
