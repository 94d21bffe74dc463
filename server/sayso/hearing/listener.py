"""How one device's microphone is listened to, in each of the protocol's modes."""

import math
import time
from collections.abc import Callable

from sayso.audio.pcm import Samples
from sayso.hearing.duplex import Duplex
from sayso.hearing.ears import Ears
from sayso.hearing.silero import Silero
from sayso.hearing.speech import Speech
from sayso.hearing.stock_wake_words import OpeningBurst, is_wake_word
from sayso.hearing.wake.gate import WakeGate, Waking
from sayso.hearing.wake.phrase import without_phrase
from sayso.hearing.wake.spotter import WakeWord
from sayso.link.device_link import DeviceLink
from sayso.ports import Transcript
from sayso_protocol import messages
from sayso_protocol.messages import AUTO, LISTEN_MODES, MANUAL, REALTIME, WAKE

CROSSING_S = 1  # a burst that starts this soon after `listen detect` had crossed it on the wire


class Listener:
    """Sound passes the wake gate or the echo canceller, and then the ears.

    A method that returns speech returns it as it begins.
    """

    def __init__(
        self,
        link: DeviceLink,
        silero: Silero,
        wake_word: WakeWord,
        is_replying: Callable[[], bool],
        stop_reply: Callable[[], None],
    ) -> None:
        self.ears = Ears(silero)
        self.duplex = Duplex(silero)
        self._link = link
        self._wake_word = wake_word
        self._is_replying = is_replying
        self._stop_reply = stop_reply
        self._gate = WakeGate(wake_word, silero)
        self._mode: str | None = None
        self._woken_mode = REALTIME if link.terms.wants_echo_cancelled else AUTO
        self._woken_at = -math.inf
        self._was_ever_woken = False
        self._burst = OpeningBurst()

    def start(self, mode: str) -> Speech | None:
        if mode == WAKE and time.monotonic() < self._woken_at + CROSSING_S:
            mode = self._woken_mode
        self._enter(mode if mode in LISTEN_MODES else AUTO)
        self._burst = OpeningBurst()
        self.ears.reset()
        if mode != MANUAL:
            return None
        self.duplex.speech_began(is_held=True)
        return self.ears.hold()

    async def stop(self) -> Speech | None:
        begun = await self._wake(await self._gate.end_burst()) if self._mode == WAKE else None
        self._mode = None
        if speech := self.ears.open_speech:
            speech.finish()
        return begun

    def end_conversation(self) -> None:
        self._mode, self._woken_at = None, -math.inf
        self.ears.reset()

    async def hear(self, samples: Samples) -> Speech | None:
        if self._mode is None:
            if not self._link.terms.is_sayso:
                self._burst.hear(samples, time.monotonic())
            return None
        if self._mode == WAKE:
            return await self._wake(await self._gate.hear(samples))
        samples = self.duplex.clean(samples)
        return await self._pass_on(samples) if len(samples) else None

    def reply_ended(self) -> None:
        if self._mode == REALTIME:
            self.ears.waited_ms = 0  # the user may already have begun a word
        else:
            self.ears.reset()

    def names_wake_word(self, text: str) -> bool:
        burst, self._burst = self._burst, OpeningBurst()
        return burst.has_just_ended(time.monotonic()) or is_wake_word(text)

    def request_in(self, transcript: Transcript) -> Transcript:
        """Without the wake word, and empty if it is the reply's echo."""
        text = transcript.text
        if self._was_ever_woken:
            text = without_phrase(self._wake_word.phrase, text)
        if self.duplex.is_echo(text):
            text = ""
        # A changed one loses `score`, which could still make a command of the sound.
        return transcript if text == transcript.text else Transcript(text)

    def _enter(self, mode: str) -> None:
        self._mode = mode
        self._gate.forget()
        if mode != WAKE:  # between conversations, what was learned of the echo is kept
            self.duplex.switch(on=mode == REALTIME)

    async def _wake(self, waking: Waking | None) -> Speech | None:
        if waking is None:
            return None
        self._link.send(messages.listen_detect(self._wake_word.phrase))
        self._woken_at, self._was_ever_woken = time.monotonic(), True
        self._enter(self._woken_mode)
        self.ears.reset(waking.lead_in)
        begun = None
        for samples in waking.rest:
            begun = await self._pass_on(samples) or begun
        return begun

    async def _pass_on(self, samples: Samples) -> Speech | None:
        if self._mode != REALTIME and self._is_replying():
            return None  # it may be the reply's own sound
        if await self.duplex.is_spoken_over(samples) and self._is_replying():
            self._stop_reply()
        if speech := await self.ears.hear(samples):
            self.duplex.speech_began(is_held=False)
        return speech
