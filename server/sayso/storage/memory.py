"""What a device remembers: conversations, and facts learned in them. Every method blocks."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import batched
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Engine,
    ForeignKey,
    Index,
    Integer,
    Select,
    Table,
    Text,
    case,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from sayso.errors import SaysoError
from sayso.storage.database import UtcDateTime, metadata
from sayso.storage.keywords import keywords
from sayso.storage.per_device import (
    MAX_PAGE,
    changing,
    device_column,
    one_line,
    page_size,
    storable,
)
from sayso.storage.rings import erase_rings, rings

MAX_FACTS = 500  # for each device
MAX_FACT_CHARACTERS = 300
CONVERSATION_GAP = timedelta(minutes=10)  # a longer silence starts a new conversation
SAME_SUBJECT = 2 / 3  # of a subject's keywords, in a text that is about it

memories = Table(
    "memories",
    metadata,
    device_column(primary_key=True),
    Column("is_on", Boolean, nullable=False),
    Column("erasures", Integer, nullable=False),
)
conversations = Table(
    "conversations",
    metadata,
    Column("id", Integer, primary_key=True),
    device_column(),
    Index("conversations_by_device", "mac", "id"),
)
turns = Table(
    "turns",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("conversation_id", ForeignKey(conversations.c.id, ondelete="CASCADE"), nullable=False),
    Column("at", UtcDateTime, nullable=False),
    Column("heard", Text, nullable=False),
    Column("reply", Text, nullable=False),
    Index("turns_by_conversation", "conversation_id", "id"),
)
facts = Table(
    "facts",
    metadata,
    Column("id", Integer, primary_key=True),
    device_column(),
    Column("turn_id", ForeignKey(turns.c.id, ondelete="CASCADE")),
    Column("text", Text, nullable=False),
    Column("at", UtcDateTime, nullable=False),
    Index("facts_by_device", "mac", "id"),
    Index("facts_by_turn", "turn_id"),
)


@dataclass(frozen=True)
class MemoryState:
    is_on: bool = False
    # Counts deletions. A live conversation that sees it change drops its history.
    erasures: int = 0


@dataclass(frozen=True)
class StoredConversation:
    id: int
    mac: str
    started_at: datetime
    opening: str  # the first request
    turns: int


@dataclass(frozen=True)
class StoredTurn:
    id: int
    conversation_id: int
    at: datetime
    heard: str
    reply: str


@dataclass(frozen=True)
class Fact:
    id: int
    mac: str
    turn_id: int | None
    text: str
    at: datetime


class MemoryStore:
    """Whatever changes a device's memory raises SaysoError if the device is not paired."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def state(self, mac: str) -> MemoryState:
        with self._engine.connect() as db:
            return _state(db, mac)

    def switch(self, mac: str, on: bool) -> None:
        """Turning it off stops storing and recalling. It deletes nothing."""
        with changing(self._engine, mac) as db:
            _set_state(db, mac, is_on=on)

    def record(self, mac: str, since: MemoryState, heard: str, reply: str) -> int | None:
        """Store a turn and return its id, unless memory is off or was changed during the turn."""
        now = datetime.now(UTC)
        with changing(self._engine, mac) as db:
            if not since.is_on or _state(db, mac) != since:
                return None
            row = {"at": now, "heard": storable(heard), "reply": storable(reply)}
            last = _last_turn(db, mac, now)
            begin = insert(conversations).values(mac=mac).returning(conversations.c.id)
            conversation_id = last.conversation_id if last else db.scalar(begin)
            add = insert(turns).values(conversation_id=conversation_id, **row)
            turn_id: int = db.execute(add.returning(turns.c.id)).scalar_one()
        return turn_id

    def remember(self, mac: str, text: str, turn_id: int | None = None) -> int:
        """Return the fact's id. Raises SaysoError."""
        text = one_line("fact", text, MAX_FACT_CHARACTERS)
        if not text:
            raise SaysoError("There is nothing to remember.")
        with changing(self._engine, mac) as db:
            if not _state(db, mac).is_on:
                raise SaysoError("Memory is off for this device.")
            known = _facts(db, mac)
            if same := [fact.id for fact in known if fact.text.lower() == text.lower()]:
                return same[0]
            if len(known) >= MAX_FACTS:
                raise SaysoError(f"A device remembers at most {MAX_FACTS} facts; delete some.")
            row = {"mac": mac, "turn_id": turn_id, "text": text, "at": datetime.now(UTC)}
            fact_id: int = db.execute(insert(facts).values(row).returning(facts.c.id)).scalar_one()
        return fact_id

    def attribute(self, fact_ids: Collection[int], turn_id: int) -> None:
        """Note the turn that taught these facts, so that they go with it."""
        untraced = (facts.c.id.in_(fact_ids), facts.c.turn_id.is_(None))
        with self._engine.begin() as db:
            db.execute(update(facts).where(*untraced).values(turn_id=turn_id))

    def facts(self, mac: str) -> list[Fact]:
        """The oldest first."""
        with self._engine.connect() as db:
            return _facts(db, mac)

    def conversations(
        self, mac: str | None = None, limit: int = 50, before: int | None = None
    ) -> list[StoredConversation]:
        """The newest first. For the next page, give the last one's id as `before`."""
        page = select(conversations).order_by(conversations.c.id.desc()).limit(page_size(limit))
        page = page if mac is None else page.where(conversations.c.mac == mac)
        page = page if before is None else page.where(conversations.c.id < before)
        its_turns = turns.c.conversation_id == conversations.c.id
        first = select(turns.c.at).where(its_turns).order_by(turns.c.id).limit(1)
        details = (
            first,
            first.with_only_columns(turns.c.heard),
            select(func.count()).where(its_turns),
        )
        query = page.add_columns(*(detail.scalar_subquery() for detail in details))
        with self._engine.connect() as db:
            return [StoredConversation(*row) for row in db.execute(query)]

    def turns(
        self, mac: str, conversation_id: int | None = None, limit: int = 200, after: int = 0
    ) -> list[StoredTurn]:
        """The oldest first. For the next page, give the last one's id as `after`."""
        query = _turns_of(mac).where(turns.c.id > after).order_by(turns.c.id)
        if conversation_id is not None:
            query = query.where(turns.c.conversation_id == conversation_id)
        with self._engine.connect() as db:
            return [StoredTurn(*row) for row in db.execute(query.limit(page_size(limit)))]

    def export(self, mac: str) -> Iterator[StoredTurn]:
        """Every turn, oldest first, read a page at a time."""
        listed = select(conversations.c.id).where(conversations.c.mac == mac)
        with self._engine.connect() as db:
            ids = db.scalars(listed.order_by(conversations.c.id)).all()
        for conversation_id in ids:
            page = self.turns(mac, conversation_id, MAX_PAGE)
            yield from page
            while len(page) == MAX_PAGE:
                yield from (page := self.turns(mac, conversation_id, MAX_PAGE, page[-1].id))

    def search(self, mac: str, subject: str) -> tuple[list[Fact], list[StoredTurn]]:
        """What is about the subject, oldest first."""
        with self._engine.connect() as db:
            known = [fact for fact in _facts(db, mac) if _is_about(subject, fact.text)]
            return known, _turns_about(db, mac, subject)

    def under_way(self, mac: str, limit: int) -> list[StoredTurn]:
        """The newest turns of a conversation that has not yet ended, oldest first."""
        with self._engine.connect() as db:
            if (last := _last_turn(db, mac, datetime.now(UTC))) is None:
                return []
            query = select(turns).where(turns.c.conversation_id == last.conversation_id)
            newest = db.execute(query.order_by(turns.c.id.desc()).limit(limit))
            return [StoredTurn(*row) for row in newest][::-1]

    def last_turn(self, mac: str) -> tuple[StoredTurn | None, list[Fact]]:
        """Of a conversation that is under way, with the facts that it taught or repeated."""
        with self._engine.connect() as db:
            if (turn := _last_turn(db, mac, datetime.now(UTC))) is None:
                return None, []
            text, known = f"{turn.heard} {turn.reply}", _facts(db, mac)
        return turn, [f for f in known if f.turn_id == turn.id or _is_about(f.text, text)]

    def delete(self, mac: str, fact_ids: Sequence[int] = (), turn_ids: Sequence[int] = ()) -> int:
        """A turn takes its facts along, and a fact every turn that taught or repeated it.

        Return how many facts and turns went.
        """
        with self._erasing(mac) as db:
            return _delete(db, mac, set(fact_ids), set(turn_ids))

    def delete_conversation(self, mac: str, conversation_id: int) -> bool:
        """With the facts learned in it. Return whether there was one."""
        its_turns = _turns_of(mac).where(turns.c.conversation_id == conversation_id)
        with self._erasing(mac) as db:
            return _delete(db, mac, set(), set(db.scalars(its_turns))) > 0

    def delete_all(self, mac: str) -> None:
        with self._erasing(mac) as db:
            db.execute(delete(facts).where(facts.c.mac == mac))
            db.execute(delete(conversations).where(conversations.c.mac == mac))
            erase_rings(db, rings.c.mac == mac)  # or "snooze" would bring its label back

    @contextmanager
    def _erasing(self, mac: str) -> Iterator[Connection]:
        with changing(self._engine, mac) as db:
            _set_state(db, mac, erasures=_state(db, mac).erasures + 1)
            yield db


def _state(db: Connection, mac: str) -> MemoryState:
    row = db.execute(select(memories).where(memories.c.mac == mac)).first()
    return MemoryState(*row[1:]) if row else MemoryState()


def _set_state(db: Connection, mac: str, **values: int) -> None:
    if not db.execute(update(memories).where(memories.c.mac == mac).values(values)).rowcount:
        db.execute(insert(memories).values(vars(MemoryState()) | values | {"mac": mac}))


def _facts(db: Connection, mac: str) -> list[Fact]:
    query = select(facts).where(facts.c.mac == mac).order_by(facts.c.id)
    return [Fact(*row) for row in db.execute(query)]


def _turns_of(mac: str) -> Select[*tuple[Any, ...]]:
    return select(turns).join(conversations).where(conversations.c.mac == mac)


def _last_turn(db: Connection, mac: str, now: datetime) -> StoredTurn | None:
    newest = db.scalar(select(func.max(conversations.c.id)).where(conversations.c.mac == mac))
    query = select(turns).where(turns.c.conversation_id == newest).order_by(turns.c.id.desc())
    row = db.execute(query.limit(1)).first()
    return StoredTurn(*row) if row and now - row.at < CONVERSATION_GAP else None


def _enough(words: Collection[str]) -> int:
    return max(1, math.ceil(len(words) * SAME_SUBJECT))


def _is_about(subject: str, text: str) -> bool:
    words = keywords(subject)
    return len(words & keywords(text)) >= _enough(words)


def _turns_about(db: Connection, mac: str, subject: str) -> list[StoredTurn]:
    words = keywords(subject[:MAX_FACT_CHARACTERS])
    text = turns.c.heard + " " + turns.c.reply
    hits = (case((text.icontains(word, autoescape=True), 1), else_=0) for word in words)
    likely = _turns_of(mac).where(sum(hits, literal(0)) >= _enough(words)).order_by(turns.c.id)
    found = (StoredTurn(*row) for row in db.execute(likely))
    return [turn for turn in found if _is_about(subject, f"{turn.heard} {turn.reply}")]


def _delete(db: Connection, mac: str, fact_ids: set[int], turn_ids: set[int]) -> int:
    known = _facts(db, mac)
    doomed = [fact for fact in known if fact.id in fact_ids or fact.turn_id in turn_ids]
    for fact in doomed:
        turn_ids |= {fact.turn_id or 0, *(turn.id for turn in _turns_about(db, mac, fact.text))}
    count = db.execute(delete(facts).where(facts.c.id.in_([fact.id for fact in doomed]))).rowcount
    # A turn that only repeated a doomed fact may have taught another, which stays.
    spared = [fact.id for fact in known if fact.turn_id in turn_ids and fact not in doomed]
    db.execute(update(facts).where(facts.c.id.in_(spared)).values(turn_id=None))
    is_ours = exists().where(
        conversations.c.id == turns.c.conversation_id, conversations.c.mac == mac
    )
    for ids in batched(sorted(turn_ids), MAX_PAGE, strict=False):  # a statement takes only so many
        count += db.execute(delete(turns).where(turns.c.id.in_(ids), is_ours)).rowcount
    is_empty = ~exists().where(turns.c.conversation_id == conversations.c.id)
    db.execute(delete(conversations).where(conversations.c.mac == mac, is_empty))
    return count
