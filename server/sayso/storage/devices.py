"""Paired devices. Every method blocks, so the server calls them in a thread."""

import re
import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from itertools import batched

from sqlalchemy import (
    Column,
    Engine,
    Integer,
    String,
    Table,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from sayso.errors import SaysoError
from sayso.storage.database import UtcDateTime, metadata
from sayso.storage.postgres import take_turns
from sayso.storage.tokens import digest, new_token

MAX_LABEL_CHARACTERS = 64
_MACS_PER_QUERY = 500

devices = Table(
    "devices",
    metadata,
    Column("mac", String(17), primary_key=True),
    Column("token_sha256", String(64), nullable=False),
    Column("paired_at", UtcDateTime, nullable=False),
    Column("name", String(MAX_LABEL_CHARACTERS), nullable=False, default=""),
    Column("room", String(MAX_LABEL_CHARACTERS), nullable=False, default=""),
    # The second token, which check-in hands out. storage/pairing.py derives it.
    Column("checkin_salt", String(64)),
    Column("checkin_sha256", String(64)),
    Column("board", String(MAX_LABEL_CHARACTERS)),
    Column("firmware", String(MAX_LABEL_CHARACTERS)),
    Column("signal_dbm", Integer),
    Column("seen_at", UtcDateTime),
)


class NotPaired(SaysoError):
    """No paired device has that MAC address."""


def normal_mac(spelling: str) -> str:
    """Accept colons, dashes, dots or nothing between the digits. Raises SaysoError."""
    digits = re.sub(r"[\s:：.-]", "", spelling).lower()
    if not re.fullmatch(r"[0-9a-f]{12}", digits):
        raise SaysoError(f"{spelling[:40]!r} is not a MAC address such as aa:bb:cc:dd:ee:ff.")
    return bytes.fromhex(digits).hex(":")


@dataclass(frozen=True)
class Device:
    mac: str
    name: str
    room: str
    paired_at: datetime
    board: str | None = None
    firmware: str | None = None
    signal_dbm: int | None = None
    seen_at: datetime | None = None


@dataclass(frozen=True)
class Report:
    """What a device says of itself."""

    board: str | None = None
    firmware: str | None = None
    signal_dbm: int | None = None


_DEVICES = select(*(devices.c[field.name] for field in fields(Device)))


class DeviceStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def pair(self, mac: str) -> str:
        """Return a new token, which replaces any that the device had."""
        token = new_token()
        values = {"token_sha256": digest(token), "paired_at": datetime.now(UTC)}
        values |= {"checkin_salt": None, "checkin_sha256": None}
        with self._engine.begin() as db:
            take_turns(db, mac)
            if not db.execute(update(devices).where(devices.c.mac == mac).values(values)).rowcount:
                db.execute(insert(devices).values(mac=mac, **values))
        return token

    def label(self, mac: str, name: str | None = None, room: str | None = None) -> None:
        """Set a paired device's name, room or both. Raises SaysoError."""
        labels = checked_labels(name, room)
        with self._engine.begin() as db:
            change = update(devices).where(devices.c.mac == mac).values(mac=mac, **labels)
            if not db.execute(change).rowcount:
                raise not_paired(mac)

    def remove(self, mac: str) -> None:
        """Raises SaysoError."""
        with self._engine.begin() as db:
            if not db.execute(delete(devices).where(devices.c.mac == mac)).rowcount:
                raise not_paired(mac)

    def note_seen(self, mac: str, report: Report) -> None:
        known = {key: value for key, value in asdict(report).items() if value is not None}
        change = update(devices).where(devices.c.mac == mac)
        with self._engine.begin() as db:
            db.execute(change.values(seen_at=datetime.now(UTC), **known))

    def paired(self) -> list[Device]:
        with self._engine.connect() as db:
            return [Device(*row) for row in db.execute(_DEVICES.order_by(devices.c.mac))]

    def mentioned_in(self, text: str) -> list[Device]:
        """Those whose name or room is a part of the text, in any case."""
        lowered = func.lower(text.replace("\0", ""))  # which PostgreSQL refuses
        is_part = (
            func.replace(lowered, func.lower(label), "") != lowered
            for label in (devices.c.name, devices.c.room)
        )
        query = _DEVICES.where(or_(*is_part)).order_by(devices.c.mac)
        with self._engine.connect() as db:
            return [Device(*row) for row in db.execute(query)]

    def get(self, mac: str) -> Device:
        """Raises NotPaired."""
        with self._engine.connect() as db:
            if row := db.execute(_DEVICES.where(devices.c.mac == mac)).first():
                return Device(*row)
        raise not_paired(mac)

    def accepts(self, mac: str, token: str) -> bool:
        stored = self.credentials([mac])
        return any(secrets.compare_digest(sha256, digest(token)) for _, sha256 in stored)

    def credentials(self, macs: Collection[str]) -> set[tuple[str, str]]:
        """Each of these devices with the digest of each token that it may use."""
        query = select(devices.c.mac, devices.c.token_sha256, devices.c.checkin_sha256)
        found = set[tuple[str, str]]()
        with self._engine.connect() as db:
            for some in batched(macs, _MACS_PER_QUERY, strict=False):
                for mac, *digests in db.execute(query.where(devices.c.mac.in_(some))):
                    found.update((mac, sha256) for sha256 in digests if sha256)
        return found


def checked_labels(name: str | None, room: str | None) -> dict[str, str]:
    """The ones that are given, as columns. Raises SaysoError."""
    given = {"name": name, "room": room}
    # A Chinese keyboard types a wide space, which is not "printable".
    labels = {
        key: re.sub("[\u3000\xa0]", " ", text).strip()
        for key, text in given.items()
        if text is not None
    }
    for key, text in labels.items():
        if len(text) > MAX_LABEL_CHARACTERS or not text.isprintable():
            raise SaysoError(f"A {key} is one line of at most {MAX_LABEL_CHARACTERS} letters.")
    return labels


def not_paired(mac: str) -> NotPaired:
    return NotPaired(f"{mac} is not paired; `sayso devices list` shows the devices that are.")
