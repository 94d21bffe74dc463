"""Timers, alarms and reminders. Every method blocks."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Any, Literal, get_args

from pydantic import WithJsonSchema
from sqlalchemy import (
    Column,
    Engine,
    Index,
    Integer,
    Row,
    String,
    Table,
    Text,
    Time,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from sayso.errors import SaysoError
from sayso.language import Language
from sayso.storage.database import UtcDateTime, metadata
from sayso.storage.per_device import changing, device_column, one_line, page_size

Kind = Literal["timer", "alarm", "reminder"]
KINDS: tuple[Kind, ...] = get_args(Kind)

MAX_TIMERS = 50  # for each device
MAX_LABEL_CHARACTERS = 200
MAX_DAYS_AHEAD = 400

timers = Table(
    "timers",
    metadata,
    Column("id", Integer, primary_key=True),
    device_column(),
    Column("kind", String(16), nullable=False),
    Column("due_at", UtcDateTime, nullable=False),
    Column("label", Text, nullable=False),
    Column("language", String(8), nullable=False),
    Column("seconds", Integer),
    Column("clock", Time),
    Column("weekdays", String(7), nullable=False),
    Column("claimed_until", UtcDateTime),  # a server is ringing it
    Column("paused_s", Integer),
    Index("timers_by_device", "mac", "due_at"),
    Index("timers_by_time", "due_at", "mac"),
)


@dataclass(frozen=True)
class Timer:
    mac: str
    kind: Kind
    due_at: datetime
    label: str = ""
    language: Language = "en"
    seconds: int | None = None  # a countdown's whole length
    # For one that repeats: the time on the owner's clock. JSON Schema's `time` needs an offset.
    clock: Annotated[time, WithJsonSchema({"type": "string"})] | None = None
    weekdays: tuple[int, ...] = ()  # on which it repeats; Monday is 0
    id: int = 0
    paused_s: int | None = None  # what is left of a paused one; `due_at` stays that far ahead


class TimerStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, timer: Timer) -> Timer:
        """Return it with its id, once it is on disk. Raises SaysoError."""
        timer = _checked(timer)
        row = vars(timer) | {"weekdays": "".join(map(str, timer.weekdays))}
        del row["id"]
        count = select(func.count()).where(timers.c.mac == timer.mac)
        with changing(self._engine, timer.mac) as db:
            if db.execute(count).scalar_one() >= MAX_TIMERS:
                raise SaysoError(f"A device holds at most {MAX_TIMERS} timers; cancel one first.")
            added = db.execute(insert(timers).values(row).returning(timers.c.id))
            return replace(timer, id=added.scalar_one())

    def pending(self, mac: str | None = None, limit: int = 100, offset: int = 0) -> list[Timer]:
        """The soonest first and the paused last, of one device or of all."""
        query = select(timers).order_by(timers.c.paused_s.is_not(None), "due_at", "id")
        query = query if mac is None else query.where(timers.c.mac == mac)
        with self._engine.connect() as db:
            return list(map(_timer, db.execute(query.limit(page_size(limit)).offset(offset))))

    def cancel(self, mac: str, ids: Collection[int]) -> int:
        """Return how many there were."""
        with self._engine.begin() as db:
            chosen = (timers.c.mac == mac, timers.c.id.in_(ids))
            return db.execute(delete(timers).where(*chosen)).rowcount

    def move(self, timer: Timer, left_s: int, is_paused: bool) -> Timer:
        """Give a countdown this long to go. Raises SaysoError."""
        due_at = datetime.now(UTC) + timedelta(seconds=left_s)
        moved = _checked(replace(timer, due_at=due_at, paused_s=left_s if is_paused else None))
        change = update(timers).where(timers.c.id == timer.id, timers.c.mac == timer.mac)
        change = change.values(due_at=due_at, paused_s=moved.paused_s, claimed_until=None)
        with self._engine.begin() as db:
            if not db.execute(change).rowcount:
                raise SaysoError("That timer has just ended.")
        return moved

    def stands(self, timer: Timer) -> bool:
        """Whether this ring has been neither finished, moved nor cancelled."""
        with self._engine.connect() as db:
            return db.scalar(select(timers.c.id).where(*_same_ring(timer))) is not None

    def devices_due(self, by: datetime) -> set[str]:
        due = select(timers.c.mac).where(timers.c.due_at <= by, timers.c.paused_s.is_(None))
        with self._engine.connect() as db:
            return set(db.scalars(due))

    def claim(self, timer: Timer, now: datetime, until: datetime) -> bool:
        """Of all who ask for the same ring, one is told True, and nobody else before `until`."""
        is_free = or_(timers.c.claimed_until.is_(None), timers.c.claimed_until < now)
        with self._engine.begin() as db:
            change = update(timers).where(*_same_ring(timer), is_free).values(claimed_until=until)
            return db.execute(change).rowcount == 1

    def hold(self, timer: Timer, until: datetime | None) -> None:
        """Lengthen one's own claim, or give it up."""
        with self._engine.begin() as db:
            db.execute(update(timers).where(*_same_ring(timer)).values(claimed_until=until))

    def finish(self, timer: Timer, next_at: datetime | None) -> None:
        moved = update(timers).values(due_at=next_at, claimed_until=None)
        with self._engine.begin() as db:
            db.execute((moved if next_at else delete(timers)).where(*_same_ring(timer)))


def _same_ring(timer: Timer) -> tuple[Any, ...]:
    return timers.c.id == timer.id, timers.c.due_at == timer.due_at


def _timer(row: Row[Any]) -> Timer:
    fields: dict[str, Any] = row._asdict() | {"weekdays": tuple(map(int, row.weekdays))}
    del fields["claimed_until"]
    if row.paused_s is not None:
        fields["due_at"] = datetime.now(UTC) + timedelta(seconds=row.paused_s)
    return Timer(**fields)


def _checked(timer: Timer) -> Timer:
    now = datetime.now(UTC)
    if timer.kind not in KINDS:
        raise SaysoError(f"The kinds are {', '.join(KINDS)}.")
    if timer.due_at < now - timedelta(minutes=1):
        raise SaysoError("That time has passed.")
    if timer.due_at > now + timedelta(days=MAX_DAYS_AHEAD):
        raise SaysoError(f"A timer can be set at most {MAX_DAYS_AHEAD} days ahead.")
    if not set(timer.weekdays) <= set(range(7)) or (timer.weekdays and timer.clock is None):
        raise SaysoError("A repeat needs a time of day, and weekdays from 0 (Monday) to 6.")
    label = one_line("label", timer.label, MAX_LABEL_CHARACTERS)
    return replace(timer, label=label, weekdays=tuple(sorted(set(timer.weekdays))))
