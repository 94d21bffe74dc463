import psutil
import pytest_asyncio

from tests.faults.support import bystander
from tests.support.server import server_with_stand_ins

SPARE_MEMORY = 600_000_000  # much of it is the stacks and arenas of threads yet to start


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def running():
    """One server under a cap on its memory, with a healthy device talking to it throughout."""
    async with server_with_stand_ins() as (server, services):
        if psutil.LINUX:
            process = psutil.Process(server.process.pid)
            process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + SPARE_MEMORY,) * 2)
        async with bystander(server, services):
            yield server, services
        assert "Traceback" not in server.log, server.log[server.log.find("Traceback") - 300 :][
            :3000
        ]
