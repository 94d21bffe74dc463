"""One device's connection: what it sends, turned into turns."""

import asyncio
import math
import time
from collections.abc import Callable
from functools import partial

from sayso.audio.pcm import Samples
from sayso.conversation.assistant import Assistant
from sayso.conversation.consultation import read_ahead
from sayso.conversation.context import Context
from sayso.conversation.request import Announcement, Remainder, Request, Typed
from sayso.conversation.turn import Turn
from sayso.deciding.skill import Caller
from sayso.hearing.listener import Listener
from sayso.hearing.speech import Speech
from sayso.link.device_link import DeviceLink
from sayso.ports import Json
from sayso.speaking.ringing import CHIME_S
from sayso.tasks import alongside
from sayso.tools.device import DeviceTools
from sayso.tools.toolbox import Call
from sayso_protocol import messages

FOLLOW_UP_MS = 8_000  # a Sayso board stops sending room sound after this much without speech
STOCK_IDLE_S = 120  # stock firmware would listen for ever
# A stream that stops in mid-turn for this long has ended the turn. A board whose packet is lost
# twice sends it again after 1.5 s and then 3 s, and half a request must not be obeyed meanwhile.
STALLED_S = 5
LAST_WORD_S = 0.6  # a board plays behind our clock, and falls silent when its link closes
# An answer goes on this long after a sound interrupted it, if the sound came to nothing.
RESUMES_AFTER_S, RESUMES_WITHIN_S = 1, 10
# Whoever cuts a reply short is about to speak, and would stop a waiting ring before it was heard.
RIGHT_OF_WAY_S = 2
MAX_TYPED_CHARACTERS = 2000


class Conversation:
    def __init__(self, assistant: Assistant, link: DeviceLink, vision: Json) -> None:
        """`vision` tells the device where to send a photo."""
        self._link = link
        self._vision = vision
        self._listener = Listener(
            link, assistant.silero, assistant.wake_word, self._is_replying, self._give_way
        )
        self.tools = DeviceTools(
            link.send, link.terms.has_tools, partial(assistant.trace.note, link.mac)
        )
        language = assistant.config.language or "en"
        skills = [make(Caller(link.mac, link.terms.is_sayso)) for make in assistant.skills]
        self._context = Context(assistant, link, self._listener, self.tools, skills, language)
        self._turn: Turn | None = None  # the newest, until it has ended
        self._remainder: Remainder | None = None
        self._turns: asyncio.Queue[Turn] = asyncio.Queue(8)
        self._turn_ended = asyncio.Event()
        self._active_at = time.monotonic()
        self._announces_from = 0.0
        self._is_over = False

    async def run(self) -> None:
        """Ends by raising LinkClosed, or ProtocolError for a device that cannot be served."""
        link = self._link
        jobs = link.write(), link.watch(), self.tools.discover(self._vision), self._converse()
        try:
            with self._context.assistant.switchboard.connected(link.mac, self):
                async with alongside(*jobs, self._watch_for_stalls()):
                    while True:
                        if request := await self._request_in(await link.receive()):
                            await self._begin(request)
        finally:
            self._is_over = True
            self._turn_ended.set()

    async def announce(self, text: str, ring_s: float | None = None) -> bool:
        """Say it once no turn is under way. Return whether the device began to say it."""
        await self._until(lambda: self._turn is None)
        while (wait_s := self._announces_from - time.monotonic()) > 0:
            await asyncio.sleep(wait_s)
            await self._until(lambda: self._turn is None)
        if self._is_over:
            return False
        turn = await self._begin(Announcement(text, ring_s))
        await self._until(lambda: self._turn is not turn)
        if ring_s is None:
            return turn.was_released
        if not turn.timeline.interrupted:
            return turn.timeline.reply == [text]  # a ring that the link cut short was not heard
        # To stop an alarm is to have heard it, but a ring that does not go on is only its words.
        rang_s = time.monotonic() - turn.timeline.moments.get("first_sound", math.inf)
        return rang_s > (0 if ring_s else CHIME_S)

    def notice(self, call: Call) -> None:
        """A call from the console, /mcp or another room may change the light that we knew."""
        self._context.command_memory.notice(call)

    async def finish(self) -> None:
        """Let the present turn end, then close the link."""
        if self._turn:
            await self._until(lambda: self._turn is None)
            await asyncio.sleep(LAST_WORD_S)
        self.hang_up()
        await self._until(lambda: self._is_over)

    def hang_up(self) -> None:
        self._link.hang_up()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition() and not self._is_over:
            self._turn_ended.clear()
            await self._turn_ended.wait()

    async def _converse(self) -> None:
        await self._context.open()
        jobs = []
        if self._context.assistant.providers.chat.reads_ahead:
            await self._context.begin_turn()
            jobs.append(read_ahead(self._context))
        async with alongside(*jobs):
            while True:  # one at a time, so that each has tidied up before the next one acts
                await self._take(await self._turns.get())

    async def _take(self, turn: Turn) -> None:
        await turn.run()
        self._active_at = time.monotonic()
        self._announces_from = self._active_at + RIGHT_OF_WAY_S * turn.timeline.interrupted
        self._turn_ended.set()
        if turn.was_released:
            self._listener.reply_ended()
            if not turn.timeline.interrupted:
                self._remainder = None
        if turn is self._turn:
            self._turn = None
            if turn.ends_conversation:
                self._end()

    async def _watch_for_stalls(self) -> None:
        """A timeout around each frame would cost a tenth of what listening does."""
        while True:
            quiet_s, speech = time.monotonic() - self._active_at, self._listener.ears.open_speech
            if speech and quiet_s >= (STOCK_IDLE_S if speech.held else STALLED_S):
                speech.finish()
            elif quiet_s >= STOCK_IDLE_S and not (self._turn or self._link.terms.is_sayso):
                self._end()
            await asyncio.sleep(STALLED_S - quiet_s % STALLED_S)

    async def _request_in(self, received: Json | Samples) -> Request | None:
        """Act on what the device sent, and return the request that it begins, if any."""
        self._active_at = time.monotonic()
        if not isinstance(received, dict):
            return await self._on_audio(received)
        match received:
            case {"type": "mcp"}:
                self.tools.receive(received["payload"])
            case {"type": "abort"}:
                self._interrupt()
            case {"type": "goodbye" | "hello"}:
                self._listener.end_conversation()
                self._interrupt()
            case {"type": "listen", "state": "start"}:
                if not self._is_replying():
                    self._interrupt()
                return self._listener.start(received.get("mode", messages.AUTO))
            case {"type": "listen", "state": "stop"}:
                return await self._listener.stop()
            case {"type": "listen", "state": "detect"}:
                return self._on_text(received.get("text", "").strip())
        return None

    async def _on_audio(self, samples: Samples) -> Request | None:
        speech, ears = await self._listener.hear(samples), self._listener.ears
        patience_ms = FOLLOW_UP_MS if self._link.terms.is_sayso else STOCK_IDLE_S * 1000
        if speech or self._turn:
            return speech
        if ears.waited_ms > patience_ms:
            self._end()
        cut_s = time.monotonic() - self._remainder.cut_at if self._remainder else 0
        return self._remainder if RESUMES_AFTER_S < cut_s < RESUMES_WITHIN_S else None

    def _on_text(self, text: str) -> Request | None:
        if self._listener.names_wake_word(text):
            return None
        if 0 < len(text) <= MAX_TYPED_CHARACTERS:
            return Typed(text)
        reason = f"A typed request must have 1 to {MAX_TYPED_CHARACTERS} characters."
        self._link.send(messages.alert(reason))
        self._link.send(messages.tts_stop())
        return None

    def _is_replying(self) -> bool:
        return self._turn is not None and self._turn.is_final

    def _interrupt(self) -> None:
        self._remainder = None
        if self._turn:
            self._turn.interrupt()

    def _give_way(self) -> None:
        """To a sound that may be a voice, or only a dropped plate."""
        if self._turn and not self._turn.timeline.interrupted:
            self._remainder = self._turn.remainder()
            self._turn.interrupt()

    async def _begin(self, request: Request) -> Turn:
        if isinstance(request, Speech) and not request.held:
            self._give_way()
        else:
            self._interrupt()
        turn = self._turn = Turn(self._context, request)
        if self._context.assistant.switchboard.is_closing:
            turn.interrupt()
        await self._turns.put(turn)
        return turn

    def _end(self) -> None:
        self._remainder = None
        self._listener.end_conversation()
        if self._link.terms.is_sayso:
            self._link.send(messages.goodbye())
        else:
            self._link.hang_up()
