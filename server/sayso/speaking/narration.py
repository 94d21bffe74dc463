"""The sound of one reply, synthesised while it is written and a little ahead of playback."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Self

from sayso.audio.pcm import Sound
from sayso.errors import ProviderError
from sayso.language import Language, language_of
from sayso.ports import Voice
from sayso.speaking.spoken_form import spoken_form
from sayso.streams import Replayable

log = logging.getLogger(__name__)

HELD_AHEAD_S = 0.3  # a reply that may yet be dropped is worth only its first clause
PLAYING_AHEAD_S = 8.0


class Narration:
    """Write to `clauses` and run `synthesize`; iterate to get each clause, then its sound."""

    def __init__(self) -> None:
        self.clauses: Replayable[str] = Replayable()
        self._parts: asyncio.Queue[str | Sound | None] = asyncio.Queue()  # bounded in seconds
        self._captioned = 0
        self._ahead_s = 0.0
        self._limit_s = HELD_AHEAD_S
        self._room = asyncio.Event()

    @classmethod
    def of(cls, *clauses: str) -> Self:
        narration = cls()
        narration.clauses = Replayable.of(*filter(None, clauses))
        return narration

    async def synthesize(self, voice: Voice, language: Language) -> None:
        try:
            first = await anext(self.clauses.read(), None)
            if first is not None:
                await self._voice_clauses(voice, language_of(first, language))
        except ProviderError as error:
            log.warning("The reply is shown but not spoken. %s", error)
            async for clause in self.clauses.read(self._captioned):
                self._parts.put_nowait(clause)
        finally:
            self._parts.put_nowait(None)

    async def __aiter__(self) -> AsyncIterator[str | Sound]:
        self._limit_s = PLAYING_AHEAD_S
        self._room.set()
        while (part := await self._parts.get()) is not None:
            yield part
            if isinstance(part, Sound):
                self._ahead_s -= part.seconds
                self._room.set()

    async def _voice_clauses(self, voice: Voice, language: Language) -> None:
        async with aclosing(voice.speak(self._spoken_forms(language), language)) as parts:
            async for part in parts:
                if isinstance(part, Sound):
                    self._ahead_s += part.seconds
                    self._parts.put_nowait(part)
                else:  # the screen gets the clause as written, not as pronounced
                    self._parts.put_nowait(self.clauses.items[self._captioned])
                    self._captioned += 1

    async def _spoken_forms(self, language: Language) -> AsyncIterator[str]:
        async for clause in self.clauses:
            while self._ahead_s > self._limit_s:
                self._room.clear()
                await self._room.wait()
            yield spoken_form(clause, language)
