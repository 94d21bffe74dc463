"""One attempt to answer: prepared during a pause, and released only if the turn proves over."""

import asyncio
import logging
import operator
import time
from contextlib import suppress
from datetime import datetime

from sayso.conversation.consultation import Consultation
from sayso.conversation.context import Context
from sayso.conversation.request import Announcement, Remainder, Request
from sayso.conversation.understanding import Heard, understand
from sayso.deciding.chat import Exchange
from sayso.deciding.commands import AFTER_MODEL, Match, Plan, plan
from sayso.deciding.performer import Performer
from sayso.deciding.skill import Claim
from sayso.errors import ProviderError
from sayso.hearing.speech import Speech
from sayso.language import Language, language_of
from sayso.ports import Voice
from sayso.speaking.narration import Narration
from sayso.speaking.playback import Playback
from sayso.speaking.ringing import Ringing
from sayso.streams import Replayable
from sayso.tasks import alongside
from sayso.timeline import Timeline
from sayso.tools.toolbox import ToolError
from sayso_protocol import messages

log = logging.getLogger(__name__)

CLOSED_PAUSE_MS = 200  # longer than the gaps inside a word
PAUSE_MARGIN_MS = 120  # the quiet ends of words make a pause measure longer than it is
OPEN_WHILE_THINKING_S = 2
MAX_WASTED_LLM_REQUESTS = 3

CANNOT_HEAR = {"en": "Sorry, I can't hear properly right now.", "zh": "抱歉，我现在听不清。"}
CANNOT_ANSWER = {"en": "Sorry, I can't answer right now.", "zh": "抱歉，我现在没法回答。"}
CANNOT_DO = {"en": "Sorry, that didn't work.", "zh": "抱歉，没有成功。"}
UNPROMPTED = "[The user said nothing. You spoke first.]"


class Reply:
    """Until `_release`, nothing is sent, stored or run, but for a light that can be changed back.

    To drop a reply, at any stage, cancel the task that runs it.
    """

    def __init__(
        self,
        context: Context,
        request: Request,
        performer: Performer,
        playback: Playback,
        timeline: Timeline,
    ) -> None:
        self._context = context
        self._assistant = context.assistant
        self._request = request
        self._performer = performer
        self._playback = playback
        self._timeline = timeline
        self._manner = context.manner
        self._margin_ms = PAUSE_MARGIN_MS + self._manner.extra_pause_ms
        self._patience_ms = self._assistant.config.listening.pause_ms + self._margin_ms
        self._language: Language = context.language
        self._is_released = False
        self._script: Replayable[str] = Replayable()  # the model's answer
        self.exchange = Exchange("")
        self.asked_the_model = False
        self.ends_conversation = False

    async def run(self) -> None:
        try:
            await self._respond()
        except ProviderError as error:  # the model's and the voice's are dealt with as they come
            await self._apologise(CANNOT_HEAR, error)
        except ToolError as error:
            await self._apologise(CANNOT_DO, error)
        except Exception as error:
            log.exception("%s: the reply failed", self._timeline.mac)
            await self._apologise(CANNOT_DO, type(error).__name__)

    def remainder(self) -> Remainder | None:
        """Of an answer that the model has finished writing, from the clause that is under way."""
        script = self._script.items
        said = sum(map(operator.eq, script, self._playback.played(), strict=False))
        if self._is_released and self._script.closed.is_set() and script[said:]:
            return Remainder(self.exchange, script[said:], time.monotonic())
        return None

    async def _respond(self) -> None:
        request = self._request
        if isinstance(request, Remainder):
            await self._resume(request)
            return
        if isinstance(request, Announcement):
            self._timeline.route = "announcement"
            self.exchange.request = UNPROMPTED
            self._release()
            await self._say(request.text, request.ring_s)
            return
        heard = await understand(self._context, request, self._performer.toolbox)
        self._timeline.mark("transcript")
        self.exchange.request = heard.text
        await self._decide(heard)

    async def _resume(self, remainder: Remainder) -> None:
        self._timeline.route = "announcement"
        self._release()
        self.exchange = remainder.exchange  # which the history holds already
        await self._narrate(Narration.of(*remainder.clauses), self._manner.voice)

    async def _decide(self, heard: Heard) -> None:
        text, match = heard.text, heard.match
        if not text:
            await self._pause()
            return
        self._language = self._manner.language or language_of(text, self._language)
        if match and (steps := await self._plan(match)):
            await self._obey(match, steps)
            return
        if heard.is_unfinished:
            await self._pause()  # more is likely, so nothing is prepared yet
            listening = self._assistant.config.listening
            self._patience_ms = listening.unfinished_pause_ms + self._margin_ms
        await self._performer.undo()
        for skill in self._context.skills:
            if claim := await skill.claim(text, self._language):
                await self._hand_over(claim)
                return
        await self._consult()

    async def _plan(self, match: Match) -> Plan | None:
        now, memory = datetime.now(self._assistant.config.timezone), self._context.command_memory
        try:
            return await plan(match, self._performer.toolbox, self._performer.read, now, memory)
        except ToolError:
            return None

    async def _obey(self, match: Match, steps: Plan) -> None:
        self._timeline.route = "instant"
        if match.closed:
            self._patience_ms = CLOSED_PAUSE_MS
        narration = Narration.of(steps.confirmation)
        async with alongside(narration.synthesize(self._manner.phrase_voice, self._language)):
            await self._performer.anticipate(steps)
            await self._pause()
            self._release()
            await self._perform(steps)
            self._context.previous_match = match
            self.ends_conversation = match.ends == "conversation"
            await self._playback.play(narration)

    async def _perform(self, steps: Plan) -> None:
        try:
            results = await self._performer.perform(steps)
        except ToolError, asyncio.CancelledError:
            for call in steps.calls:  # any of them may have reached the device
                self._context.notice(call)
            raise
        for call, result in zip(steps.calls, results, strict=True):
            self.exchange.record(call, result)
        steps.remember()

    async def _hand_over(self, claim: Claim) -> None:
        self._timeline.route = "instant"
        await self._pause()
        self._release()
        self._context.previous_match = AFTER_MODEL
        words = await claim(self.exchange)
        for step in (step for made in self.exchange.rounds for step in made.steps):
            self._timeline.note_call(step.call)
            self._context.notice(step.call)
        await (self._consult() if words is None else self._say(words))

    async def _consult(self) -> None:
        if self._timeline.wasted_llm_requests >= MAX_WASTED_LLM_REQUESTS:
            await self._pause()
        self._timeline.route = "llm"
        self.asked_the_model = True
        narration = Narration()
        self._script = narration.clauses
        consultation = Consultation(self._context, self.exchange, self._language, self._timeline)
        voicing = narration.synthesize(self._manner.voice, self._language)
        async with alongside(self._write(consultation, narration), voicing):
            if not self._is_released:
                await self._pause()
                # While the model has nothing to show, listening on costs no time.
                with suppress(TimeoutError):
                    async with asyncio.timeout(OPEN_WHILE_THINKING_S):
                        await consultation.has_news.wait()
                self._release()
                self._context.previous_match = None
            consultation.release()
            await self._playback.play(narration)

    async def _write(self, consultation: Consultation, narration: Narration) -> None:
        try:
            await consultation.write(narration.clauses, self._performer.toolbox)
        except ProviderError as error:
            self._note_failure(error)
            narration.clauses.append(CANNOT_ANSWER[self._language])
        narration.clauses.close()

    async def _pause(self) -> None:
        if isinstance(self._request, Speech):
            await self._request.paused_for(self._patience_ms)

    def _release(self) -> None:
        if isinstance(self._request, Speech):
            self._request.finish()
        self._timeline.mark("final")
        if text := self.exchange.request:
            self._context.language = self._language
            self._context.remember(self.exchange)
            if not isinstance(self._request, Announcement):
                self._timeline.heard = text
                self._context.link.send(messages.stt(text))
        self._playback.start()
        self._is_released = True

    async def _say(self, text: str, ring_s: float | None = None) -> None:
        voice = self._manner.phrase_voice
        await self._narrate(Narration.of(text), voice if ring_s is None else Ringing(voice, ring_s))

    async def _narrate(self, narration: Narration, voice: Voice) -> None:
        async with alongside(narration.synthesize(voice, self._language)):
            await self._playback.play(narration)

    async def _apologise(self, phrases: dict[str, str], reason: object) -> None:
        if not self._is_released:
            await self._pause()
            self._release()
        self._note_failure(reason)
        await self._say(phrases[self._language])

    def _note_failure(self, reason: object) -> None:
        if isinstance(reason, ToolError):  # the other kinds are logged where they arise
            log.warning("%s: %s", self._timeline.mac, reason)
        self._timeline.route, self._timeline.failure = "failed", str(reason)
