"""A stream that can be read from its start more than once."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import Self


class Replayable[T]:
    """Written once, in order. Every reader gets all of it, so a second provider can take over."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self.items = list(items)
        self.closed = asyncio.Event()
        self._changed = asyncio.Event()

    @classmethod
    def of(cls, *items: T) -> Self:
        """One that is complete already."""
        stream = cls(items)
        stream.close()
        return stream

    def append(self, item: T) -> None:
        self.items.append(item)
        self._changed.set()

    def close(self) -> None:
        self.closed.set()
        self._changed.set()

    async def read(self, start: int = 0) -> AsyncIterator[T]:
        position = start
        while position < len(self.items) or not self.closed.is_set():
            if position < len(self.items):
                yield self.items[position]
                position += 1
            else:
                self._changed.clear()
                await self._changed.wait()

    def __aiter__(self) -> AsyncIterator[T]:
        return self.read()

    async def whole(self) -> list[T]:
        await self.closed.wait()
        return self.items
