"""What happens on a simulated board, and how to hear of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sayso.audio.pcm import Samples


@dataclass(frozen=True, slots=True)
class Event:
    """docs/board.md lists the kinds. `time` is on the clock of `time.monotonic`."""

    time: float
    kind: str
    value: Any = None


@dataclass(frozen=True, slots=True, eq=False)
class Played:
    """16 ms of the speaker's sound, and the moment that it starts."""

    time: float
    samples: Samples


class Feed[T]:
    def __init__(self) -> None:
        self._subscribers: list[Callable[[T], object]] = []

    def subscribe(self, subscriber: Callable[[T], object]) -> Callable[[], None]:
        """Have it called, on the event loop, with each new item. Returns what ends that."""
        self._subscribers.append(subscriber)
        return lambda: self._subscribers.remove(subscriber)

    def publish(self, item: T) -> None:
        for subscriber in tuple(self._subscribers):
            subscriber(item)
