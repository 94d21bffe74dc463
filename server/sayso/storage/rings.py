"""What a device's last ring has left behind. Every method blocks.

It is stored because the device's next words may reach another server, or a restarted one.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import TypeAdapter
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Engine,
    Integer,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from sayso.storage.database import UtcDateTime, metadata
from sayso.storage.per_device import changing, device_column
from sayso.storage.timers import Timer

rings = Table(
    "rings",
    metadata,
    device_column(primary_key=True),
    Column("timer", Text),
    Column("ended_at", UtcDateTime),
    Column("volume", Integer),
)
_AS_JSON = TypeAdapter(Timer)


@dataclass(frozen=True)
class Ring:
    timer: Timer | None = None  # until it is dismissed or snoozed
    ended_at: datetime | None = None
    volume: int | None = None  # to go back to, if the ring raised it


class RingStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def last(self, mac: str) -> Ring:
        with self._engine.connect() as db:
            row = db.execute(select(rings).where(rings.c.mac == mac)).first()
        if row is None:
            return Ring()
        return Ring(row.timer and _AS_JSON.validate_json(row.timer), row.ended_at, row.volume)

    def note(self, timer: Timer) -> None:
        """Raises SaysoError."""
        self._set(timer.mac, timer=_AS_JSON.dump_json(timer).decode(), ended_at=datetime.now(UTC))

    def dismiss(self, mac: str) -> None:
        with self._engine.begin() as db:
            erase_rings(db, rings.c.mac == mac)

    def forget(self, before: datetime) -> None:
        """A label is somebody's words, and is not kept longer than it is of use."""
        with self._engine.begin() as db:
            erase_rings(db, rings.c.ended_at < before)

    def owe_volume(self, mac: str, volume: int | None) -> None:
        """Raises SaysoError."""
        self._set(mac, volume=volume)

    def devices_owed(self) -> set[str]:
        with self._engine.connect() as db:
            return set(db.scalars(select(rings.c.mac).where(rings.c.volume.is_not(None))))

    def _set(self, mac: str, **values: object) -> None:
        with changing(self._engine, mac) as db:
            if not db.execute(update(rings).where(rings.c.mac == mac).values(values)).rowcount:
                db.execute(insert(rings).values(mac=mac, **values))


def erase_rings(db: Connection, which: ColumnElement[bool]) -> None:
    """By deleting, unless a volume is owed: only a deletion empties SQLite's log."""
    db.execute(delete(rings).where(which, rings.c.volume.is_(None)))
    db.execute(update(rings).where(which).values(timer=None, ended_at=None))
