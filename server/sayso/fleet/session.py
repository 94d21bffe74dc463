"""One server's seat in the fleet: a database session that holds its lock and hears its channel."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager

import psycopg
from sqlalchemy import Engine, func, select

from sayso.fleet.parcels import Joiner, cut
from sayso.ports import Json
from sayso.storage.presence import SERVER_LOCKS

log = logging.getLogger(__name__)

HEARTBEAT_S = 1
SILENCE_S = 8  # after which the database ends the session of a server that froze or was cut off


class Session:
    def __init__(self, connection: psycopg.AsyncConnection, number: int) -> None:
        self.number = number
        self._connection = connection

    async def listen(self, on_message: Callable[[Json], None]) -> None:
        """Ends by raising psycopg.Error."""
        joiner = Joiner()
        while True:
            async with aclosing(self._connection.notifies(timeout=HEARTBEAT_S)) as notices:
                async for notice in notices:
                    try:
                        if message := joiner.add(notice.payload):
                            on_message(message)
                    except ValueError, TypeError:
                        log.warning("A message from another server could not be read.")
            await self._connection.execute("SELECT 1")


@asynccontextmanager
async def open_session(engine: Engine) -> AsyncIterator[Session]:
    """Each has a new number, so nothing meant for a lost session reaches the next."""
    _, address = engine.dialect.create_connect_args(engine.url)
    connection = await psycopg.AsyncConnection.connect(**address, autocommit=True)
    try:
        await connection.execute(f"SET idle_session_timeout = '{SILENCE_S}s'")
        await connection.execute(f"SET tcp_user_timeout = '{SILENCE_S}s'")
        yield Session(connection, await _take_a_number(connection))
    finally:
        await connection.close()


async def send(engine: Engine, server: int, message: Json) -> None:
    """Raises SaysoError or SQLAlchemyError."""

    def notify() -> None:
        payloads = cut(message)
        with engine.begin() as db:
            for payload in payloads:
                db.execute(select(func.pg_notify(_channel(server), payload)))

    sending = asyncio.ensure_future(asyncio.to_thread(notify))
    try:
        await asyncio.shield(sending)
    except asyncio.CancelledError:
        # Or the message that withdraws a request could overtake it.
        await asyncio.gather(sending, return_exceptions=True)
        raise


async def _take_a_number(connection: psycopg.AsyncConnection) -> int:
    """It listens first, since the others write as soon as they see the lock."""
    while True:
        number = 1 + secrets.randbelow(2**31 - 1)
        await connection.execute(f"UNLISTEN *; LISTEN {_channel(number)}")
        attempt = await connection.execute(f"SELECT pg_try_advisory_lock({SERVER_LOCKS}, {number})")
        if await attempt.fetchone() == (True,):
            return number


def _channel(server: int) -> str:
    return f"sayso_{server}"
