"""What is particular to PostgreSQL: its address, its connections and its locks."""

import importlib
import zlib
from typing import Any
from urllib.parse import urlencode

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from sayso.errors import SaysoError

MAX_CONNECTIONS = 8  # from one process, besides the one that listens

# A database that has gone silent is given up in seconds. The URL may say otherwise.
_PATIENCE = {
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "10000",
    "fallback_application_name": "sayso",
}


def postgres_engine(text: str) -> Engine:
    """Raises SaysoError, which never quotes the URL."""
    try:
        url = make_url(text.strip())
        # After a bare @ or / in a password, the rest of it would be shown as the host or database.
        is_ambiguous = "@" in f"{url.host}{url.database}{urlencode(url.query, safe='@')}"
        if url.get_backend_name() not in ("postgresql", "postgres") or is_ambiguous:
            raise ValueError
    except ArgumentError, ValueError:
        raise SaysoError(
            "The database URL must be like postgresql://user:password@host/name, "
            "with @ in a password written as %40 and / as %2F."
        ) from None
    try:
        importlib.import_module("psycopg")
    except ImportError as error:
        raise SaysoError(
            "PostgreSQL needs its driver: run `pip install psycopg-binary`."
        ) from error
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query=_PATIENCE | dict(url.query)),
        hide_parameters=True,
        pool_pre_ping=True,  # the database may have restarted
        pool_size=MAX_CONNECTIONS,
        max_overflow=0,
    )
    event.listen(engine, "connect", _configure)
    return engine


def _configure(driver: Any, record: Any) -> None:
    driver.execute("SET TIME ZONE 'UTC'")
    # A server that froze with a row locked must not hold up the others.
    driver.execute("SET idle_in_transaction_session_timeout = '60s'")
    driver.commit()


def is_postgres(database: Engine | Connection) -> bool:
    return database.dialect.name == "postgresql"


def place_of(url: URL) -> str:
    """For people to read. The query is left out, since it too can hold a password."""
    port = f":{url.port}" if url.port else ""
    return f"PostgreSQL at {url.host or ''}{port}/{url.database or ''}"


def reason_of(error: Exception) -> str:
    """The driver's first line. The later ones quote rows."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    return str(cause).partition("\n")[0].rstrip(".")


def take_turns(db: Connection, subject: str) -> None:
    """Wait for other transactions on this subject. SQLite has one writer at a time anyway."""
    if is_postgres(db):
        db.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"sayso {subject}".encode()))))
