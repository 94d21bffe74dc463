"""Doubao's two-way streaming voice: text goes up while sound comes down, on a kept connection."""

import asyncio
import uuid
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Coroutine, Iterator
from contextlib import aclosing, suppress
from typing import Any

import numpy as np
from pydantic import Field

from sayso.audio.pcm import Sound
from sayso.config import ProviderConfig
from sayso.errors import ProviderError
from sayso.language import HAN, Language
from sayso.ports import Json, Voice
from sayso.providers.doubao.frames import Event, Kind, request
from sayso.providers.doubao.service import USER, DoubaoError, DoubaoOptions, DoubaoService, Link
from sayso.providers.http import read_options
from sayso.providers.prefetch import prefetched
from sayso.providers.voices.base import NO_SOUND, is_speakable, voices_by_language
from sayso.streams import Replayable
from sayso.tasks import in_background

PATH = "/api/v3/tts/bidirection"
DEFAULT_VOICE = "zh_female_vv_uranus_bigtts"  # speaks English too
RATE = 24000

# The service holds unfinished text until its session ends, so a lull in the reply ends it.
LULL_S = 0.7
CANCEL_TIMEOUT_S = 2
MAX_IDLE_LINKS = 4
# Brisk, so that a clause is announced early rather than late.
HAN_CHARACTER_S = 0.18
OTHER_CHARACTER_S = 0.05

_NOTHING_SPEAKABLE = 45002001


class VoiceOptions(DoubaoOptions):
    speed: float = Field(default=1, ge=0.5, le=2)


class DoubaoVoice(DoubaoService, Voice):
    def __init__(self, config: ProviderConfig, language: Language | None) -> None:
        options = read_options(config, VoiceOptions)
        self._speed = options.speed
        self._voices = voices_by_language(config.voice, DEFAULT_VOICE)
        is_first_generation = self._voices[language or "zh"].endswith(
            ("moon_bigtts", "mars_bigtts")
        )
        resource = "seed-tts-1.0" if is_first_generation else "seed-tts-2.0"
        super().__init__(config, options, PATH, resource)
        self._idle: list[Link] = []
        self._chores: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        self._later(self._connect_ahead())

    async def close(self) -> None:
        await asyncio.sleep(0)  # a chore that has not begun would not drop its link
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        while self._idle:
            self._idle.pop().drop()

    async def speak(
        self, clauses: AsyncIterable[str], language: Language
    ) -> AsyncGenerator[str | Sound]:
        async with prefetched(clauses) as script:
            position = 0
            # The first session opens while the model still thinks; later ones wait for text.
            while not position or await anext(script.read(position), None) is not None:
                session = await self._begin(language)
                try:
                    async with aclosing(session.speak(script, position)) as speech:
                        async for item in speech:
                            yield item
                finally:
                    self._release(session)
                if not session.clauses_taken:
                    break
                position += session.clauses_taken
            if script.error:
                raise script.error

    async def _begin(self, language: Language) -> _Session:
        while self._idle:
            with suppress(ProviderError):  # the service may have closed it meanwhile
                return await self._begin_on(self._idle.pop(), language)
        return await self._begin_on(await self._open_link(), language)

    async def _begin_on(self, link: Link, language: Language) -> _Session:
        session = _Session(link, self._voices[language], self._speed)
        try:
            await session.begin()
        except BaseException:
            link.drop()
            raise
        return session

    async def _open_link(self) -> Link:
        link = await self.connect()
        try:
            await link.send(request({}, Event.START_CONNECTION))
            await link.receive()
        except BaseException:
            link.drop()
            raise
        return link

    async def _connect_ahead(self) -> None:
        with suppress(ProviderError):  # the first reply will report it
            self._keep(await self._open_link())

    def _release(self, session: _Session) -> None:
        if session.has_ended:
            self._keep(session.link)
        else:
            self._later(self._cancel(session))

    async def _cancel(self, session: _Session) -> None:
        try:
            with suppress(ProviderError, TimeoutError):
                async with asyncio.timeout(CANCEL_TIMEOUT_S):
                    await session.cancel()
        finally:
            (self._keep if session.has_ended else Link.drop)(session.link)

    def _keep(self, link: Link) -> None:
        self._idle.append(link)
        if len(self._idle) > MAX_IDLE_LINKS:
            self._idle.pop(0).drop()

    def _later(self, work: Coroutine[Any, Any, None]) -> None:
        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)


class _Session:
    """One stretch of text, spoken as a whole."""

    def __init__(self, link: Link, voice: str, speed: float) -> None:
        self.link = link
        self.clauses_taken = 0
        self.has_ended = False
        self._id = str(uuid.uuid4())
        self._speed = speed
        audio = {"format": "pcm", "sample_rate": RATE, "speech_rate": round((speed - 1) * 100)}
        self._wishes = {"speaker": voice, "audio_params": audio}
        self._is_finishing = False
        self._owes_sound = False
        # Model 2.0 does not say where a sentence starts, so each clause's start is estimated.
        self._unannounced: deque[tuple[float, str]] = deque()
        self._written_s = 0.0

    async def begin(self) -> None:
        await self._send(Event.START_SESSION, self._wishes)
        while (await self.link.receive()).event != Event.SESSION_STARTED:
            pass

    async def speak(self, script: Replayable[str], start: int) -> AsyncGenerator[str | Sound]:
        if await anext(script.read(start), None) is None:
            return
        spoken_s = 0.0
        async with in_background(self._write(script, start)):
            async for sound in self._sounds():
                spoken_s += sound.seconds
                for clause in self._begun_by(spoken_s):
                    yield clause
                yield sound
        if self._owes_sound and not spoken_s:
            raise ProviderError(NO_SOUND)
        for clause in self._begun_by(self._written_s):
            yield clause

    async def cancel(self) -> None:
        """Sound keeps coming for a while, and the link is free only once it has stopped."""
        if not self._is_finishing:
            await self._send(Event.CANCEL_SESSION)
        async for _ in self._sounds():
            pass

    async def _write(self, script: Replayable[str], start: int) -> None:
        clauses = script.read(start)
        while (clause := await _unless_lull(clauses)) is not None:
            self.clauses_taken += 1
            self._owes_sound |= is_speakable(clause)
            self._unannounced.append((self._written_s, clause))
            self._written_s += _seconds_to_say(clause) / self._speed
            text = f"{clause} " if clause[-1:].isascii() else clause
            await self._send(Event.TASK_REQUEST, self._wishes | {"text": text})
        self._is_finishing = True
        await self._send(Event.FINISH_SESSION)

    async def _sounds(self) -> AsyncGenerator[Sound]:
        data = b""
        while not self.has_ended:
            try:
                frame = await self.link.receive()
            except DoubaoError as error:
                if error.code == _NOTHING_SPEAKABLE:
                    return
                raise
            if frame.id != self._id:
                continue
            self.has_ended = frame.event in (Event.SESSION_FINISHED, Event.SESSION_CANCELED)
            if frame.kind == Kind.SERVER_AUDIO:
                data += frame.payload
                samples = np.frombuffer(data, "<i2", len(data) // 2)
                data = data[samples.nbytes :]
                yield Sound(samples, RATE)

    def _begun_by(self, seconds: float) -> Iterator[str]:
        while self._unannounced and self._unannounced[0][0] <= seconds:
            yield self._unannounced.popleft()[1]

    async def _send(self, event: Event, wishes: Json | None = None) -> None:
        envelope = {"user": USER, "event": event, "namespace": "BidirectionalTTS"}
        fields = envelope | {"req_params": wishes} if wishes else {}
        await self.link.send(request(fields, event, self._id))


async def _unless_lull(clauses: AsyncIterator[str]) -> str | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(LULL_S):
            return await anext(clauses, None)
    return None


def _seconds_to_say(text: str) -> float:
    han = len(HAN.findall(text))
    return han * HAN_CHARACTER_S + (len(text) - han) * OTHER_CHARACTER_S
