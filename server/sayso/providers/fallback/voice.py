"""Fallback between voices, also in the middle of a reply."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import aclosing

from sayso.audio.pcm import Sound
from sayso.errors import ProviderError
from sayso.language import Language
from sayso.ports import ClauseVoice, Voice
from sayso.providers.fallback.chain import Attempt, Chain, Failures, Member
from sayso.providers.prefetch import prefetched
from sayso.providers.voices.base import NoSpeaker, is_speakable
from sayso.providers.voices.pauses import with_even_pauses
from sayso.streams import Replayable

SLOWEST_TIMES_REAL = 5
# More sound than this is a voice that has lost its way, and would never end.
MAX_SOUND_S, MAX_SOUND_PER_CHARACTER_S = 30, 0.6


class VoiceChain(Chain[Voice], Voice):
    async def speak(
        self, clauses: AsyncIterable[str], language: Language
    ) -> AsyncGenerator[str | Sound]:
        # A task of its own reads the clauses, so that a voice's timeout never cancels their writer.
        wanted = asyncio.Event()
        async with prefetched(_when_wanted(clauses, wanted)) as script:
            async with aclosing(self._speak(_Reading(script, wanted), language)) as speech:
                async for item in speech:
                    yield item
            if script.error:
                raise script.error

    async def _speak(self, reading: _Reading, language: Language) -> AsyncGenerator[str | Sound]:
        failures = Failures()
        for member in self.in_order():
            with failures.of(member):
                try:
                    speech = reading.by(member, language)
                    by_clause = isinstance(member.provider, ClauseVoice)
                    async with aclosing(with_even_pauses(speech, by_clause)) as items:
                        async for item in items:
                            yield item
                except NoSpeaker:
                    continue
                return
        raise failures.errors[0] if failures.errors else NoSpeaker(language)


async def _when_wanted(clauses: AsyncIterable[str], wanted: asyncio.Event) -> AsyncGenerator[str]:
    """The writer holds clauses back to limit how far ahead of playback the voice works."""
    async for clause in clauses:
        wanted.clear()
        yield clause
        await wanted.wait()


class _Reading:
    """How far a reply has come, whichever voice has it."""

    def __init__(self, script: Replayable[str], wanted: asyncio.Event) -> None:
        self._script = script
        self._wanted = wanted
        self._shown = 0  # clauses yielded, by any voice
        self._spoken = 0  # clauses heard to their end, where the next voice takes over
        self._begun = 0  # clauses announced by the present voice
        self._owes_sound = False
        self._room_s = 0.0  # for the sound of the clauses that it has announced

    async def by(self, member: Member[Voice], language: Language) -> AsyncGenerator[str | Sound]:
        attempt = Attempt(member)
        self._begun, self._owes_sound, self._room_s = self._spoken, False, MAX_SOUND_S
        async with aclosing(member.provider.speak(self._read(self._spoken), language)) as speech:
            while True:
                is_due = self._owes_sound or self._begun < len(self._script.items)
                item = await attempt.wait(anext(speech, None), None if is_due else self._more_text)
                if item is None:
                    return
                if isinstance(item, Sound):
                    attempt.answered(item.seconds * SLOWEST_TIMES_REAL)
                    self._count(item)
                    self._owes_sound = False
                    yield item
                elif self._begin(item):
                    yield item

    def _count(self, sound: Sound) -> None:
        self._room_s -= sound.seconds
        if self._room_s < 0:
            raise ProviderError("It sent far more sound than the words need; check the voice.")

    def _begin(self, clause: str) -> bool:
        """Note that the voice has moved on to a clause, and tell whether it is a new one."""
        if not self._owes_sound:
            self._spoken = self._begun
        self._owes_sound = self._owes_sound or is_speakable(clause)
        self._room_s += len(clause) * MAX_SOUND_PER_CHARACTER_S
        self._begun += 1
        is_new = self._begun > self._shown
        self._shown = max(self._shown, self._begun)
        return is_new

    async def _more_text(self) -> None:
        await anext(self._read(self._begun), None)

    async def _read(self, position: int) -> AsyncGenerator[str]:
        clauses = self._script.read(position)
        while True:
            if position >= len(self._script.items):
                self._wanted.set()
            if (clause := await anext(clauses, None)) is None:
                return
            yield clause
            position += 1
