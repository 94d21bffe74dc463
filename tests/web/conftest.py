import pytest_asyncio

from sayso.storage.database import open_database
from sayso.storage.owner import OwnerStore
from tests.support.server import server_with_stand_ins
from tests.web.client import PASSWORD


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def running():
    async with server_with_stand_ins(config='timezone = "Asia/Shanghai"\n') as pair:
        OwnerStore(open_database(pair[0].data_folder)).set_password(PASSWORD)
        yield pair
