"""Schemathesis against the REST API of a new server. It needs `pip install schemathesis`.

python -m tests.fuzz.api --max-examples 50
"""

import asyncio
import os
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from sayso.storage.database import open_database
from sayso.storage.tokens import TokenStore
from tests.support.server import server_with_stand_ins

# One would start whatever program it was given, and the other would unpair the only device.
LEFT_OUT = ("add_mcp_servers", "revoke_device")
CHECKS = "not_a_server_error,response_schema_conformance"


@asynccontextmanager
async def open_api():
    """Yield the server, a token for its API and the address of a paired device."""
    async with server_with_stand_ins() as (server, _):
        database = open_database(server.data_folder)
        token = TokenStore(database).issue("fuzzing", "api")
        database.dispose()
        yield server, token, server.pair()[0]


async def main(options):
    async with open_api() as (server, token, mac):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "schemathesis.toml").write_text(f'[parameters]\nmac = "{mac}"\n')
            process = await asyncio.create_subprocess_exec(
                *(
                    Path(sys.executable).with_name("schemathesis"),
                    "run",
                    f"http://127.0.0.1:{server.port}/api/openapi.json",
                ),
                *("--header", f"Authorization: Bearer {token}", "--checks", CHECKS),
                *(f"--exclude-operation-id={name}" for name in LEFT_OUT),
                *options,
                cwd=folder,
            )
            status = await process.wait()
        print(*(line for line in server.log.splitlines() if "Traceback" in line), sep="\n")
        return status


if __name__ == "__main__":
    os.environ["HF_HUB_OFFLINE"] = "1"  # a made-up voice must not be looked for
    sys.exit(asyncio.run(main(sys.argv[1:])))
