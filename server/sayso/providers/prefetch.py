"""Reading a stream ahead of whoever needs it."""

from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager

from sayso.streams import Replayable
from sayso.tasks import in_background


class Prefetched[T](Replayable[T]):
    """What a source has given so far. It closes when the source ends or fails."""

    error: Exception | None = None

    async def fill(self, source: AsyncIterable[T]) -> None:
        try:
            async for item in source:
                self.append(item)
        except Exception as error:  # noqa: BLE001 - raised again in the reader's task
            self.error = error
        finally:
            self.close()

    async def checked(self) -> AsyncGenerator[T]:
        """Every item, and then the source's error if it had one."""
        async for item in self:
            yield item
        if self.error:
            raise self.error


@asynccontextmanager
async def prefetched[T](source: AsyncIterable[T]) -> AsyncIterator[Prefetched[T]]:
    items = Prefetched[T]()
    async with in_background(items.fill(source)):
        yield items
