"""What a turn can begin with."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayso.deciding.chat import Exchange
from sayso.hearing.speech import Speech


@dataclass(frozen=True)
class Typed:
    text: str


@dataclass(frozen=True)
class Announcement:
    """The server speaks first."""

    text: str
    ring_s: float | None = None  # if given, it chimes first, and for this long afterwards


@dataclass(frozen=True)
class Remainder:
    """What was left of an answer when a sound interrupted it."""

    exchange: Exchange
    clauses: Sequence[str]
    cut_at: float


Request = Speech | Typed | Announcement | Remainder
