"""One request, from its first word to `tts stop`."""

import asyncio
import logging

from sayso.audio.pcm import Samples, Sound
from sayso.conversation.context import Context
from sayso.conversation.reply import Reply
from sayso.conversation.request import Remainder, Request
from sayso.deciding.performer import Performer
from sayso.hearing.speech import Speech
from sayso.speaking.playback import Playback
from sayso.timeline import Timeline
from sayso.tools.toolbox import Toolbox
from sayso_protocol import messages

log = logging.getLogger(__name__)


class Turn:
    """Starts a reply at each guess that the user has finished, and drops it if they go on."""

    def __init__(self, context: Context, request: Request) -> None:
        self._context = context
        self._request = request
        self._speech = request if isinstance(request, Speech) else None
        self._playback = Playback(context.link, self._frame_sent)
        self._reply: Reply | None = None
        self._task: asyncio.Task[None] | None = None
        self.timeline = Timeline(context.link.mac)

    @property
    def is_final(self) -> bool:
        return self._speech is None or self._speech.finished

    @property
    def was_released(self) -> bool:
        return self._playback.is_speaking

    @property
    def ends_conversation(self) -> bool:
        return bool(self._reply and self._reply.ends_conversation and not self.timeline.interrupted)

    def remainder(self) -> Remainder | None:
        return self._reply.remainder() if self._reply else None

    def interrupt(self) -> None:
        self.timeline.interrupted = True
        if self._speech:
            self._speech.finish()
        if self._task:
            self._task.cancel()

    async def run(self) -> None:
        toolbox = Toolbox(await self._context.device_tools.tools(), self.timeline.note_call)
        performer = Performer(toolbox)
        try:
            await self._context.begin_turn()
            while not self.timeline.interrupted and not await self._attempt(performer):
                pass
        except Exception:
            log.exception("%s: the turn failed", self.timeline.mac)
            self.timeline.route = "failed"
        finally:
            self._conclude()
            for skill in self._context.skills:  # also when the device has gone in mid-reply
                with self._context.sparing(skill):
                    await skill.conclude(self.timeline)
        await performer.undo()

    async def _attempt(self, performer: Performer) -> bool:
        """Whether the reply ran to its end."""
        if self._reply and self._reply.asked_the_model:
            self.timeline.wasted_llm_requests += 1
        self.timeline.restart()
        self._reply = Reply(self._context, self._request, performer, self._playback, self.timeline)
        self._task = asyncio.create_task(self._reply.run())
        if self._speech:
            self._speech.on_resume = self._task.cancel
        try:
            await asyncio.wait([self._task])
        finally:  # the conversation itself may be ending
            self._task.cancel()
            await asyncio.wait([self._task])
        return not self._task.cancelled() and self._task.result() is None

    def _conclude(self) -> None:
        timeline, speech = self.timeline, self._speech
        timeline.reply = self._playback.played()
        is_cut_off = timeline.interrupted and self._context.link.terms.is_sayso
        self._context.listener.duplex.reply_ended(timeline.reply, is_cut_off)
        if self._reply:
            self._reply.exchange.spoken.extend(timeline.reply)
        if speech:
            speech.finish()
            timeline.last_word_at = speech.last_word_at
            timeline.wasted_asr_requests = speech.wasted_guesses
        # A noise that came to nothing was no request, and the device knows nothing of it.
        was_noise = speech and not speech.held and not self._playback.is_speaking
        if timeline.interrupted or timeline.route == "failed" or not was_noise:
            self._context.link.send(messages.tts_stop(timeline.interrupted))
        for observe in self._context.assistant.turn_observers:
            with self._context.sparing(observe):
                observe(timeline)

    def _frame_sent(self, frame: Samples, plays_at: float) -> None:
        self.timeline.mark("first_sound")
        self._context.listener.duplex.play(
            Sound(frame, self._context.link.terms.downlink_rate), plays_at
        )
