"""Listening while speaking, for one device: its echo is neither heard nor answered."""

import time
from collections.abc import Callable
from difflib import SequenceMatcher

from sayso.audio.pcm import SAMPLES_PER_MS, Samples, Sound
from sayso.hearing.detector import VoiceDetector
from sayso.hearing.echo import EchoRemover
from sayso.hearing.silero import Silero
from sayso.hearing.wake.phrase import words_of

ECHO_TAIL_S = 0.4  # speech that is noticed later than this after a reply is not its echo
WORDS_PER_MISHEARING = 6  # any laxer, and "turn the red light on" would repeat "... off"
_REMEMBERED_WORDS = 100


class Duplex:
    """Does nothing, and holds no canceller, while the device listens only between replies."""

    def __init__(self, silero: Silero, clock: Callable[[], float] = time.monotonic) -> None:
        self._detector = VoiceDetector(silero)
        self._clock = clock
        self._remover: EchoRemover | None = None
        self._plays_until = 0.0
        self._overlaps = False
        self._reply: list[str] = []

    def switch(self, on: bool) -> None:
        self._remover = (self._remover or EchoRemover()) if on else None

    def play(self, sound: Sound, plays_at: float) -> None:
        if self._remover:
            self._remover.play(sound, plays_at)
            self._plays_until = plays_at + sound.seconds

    def reply_ended(self, played: list[str], is_cut_off: bool) -> None:
        """`is_cut_off`: the device has dropped the sound that it had not played yet."""
        if self._remover and played:
            self._reply = words_of(" ".join(played))[-_REMEMBERED_WORDS:]
        if self._remover and is_cut_off:
            self._remover.fall_silent(self._clock())

    def clean(self, samples: Samples) -> Samples:
        return self._remover.clean(samples, self._clock()) if self._remover else samples

    async def is_spoken_over(self, cleaned: Samples) -> bool:
        """True from a voice's first step, whereas a turn begins only with a syllable."""
        if not (remover := self._remover):
            return False
        activity = await self._detector.hear(cleaned)
        is_voiced = activity.silence_ms < len(cleaned) // SAMPLES_PER_MS
        return is_voiced and remover.hears_more_than_echo and self._clock() < self._plays_until

    def speech_began(self, is_held: bool) -> None:
        self._overlaps = not is_held and self._clock() < self._plays_until + ECHO_TAIL_S

    def is_echo(self, text: str) -> bool:
        return self._overlaps and repeats(words_of(text), self._reply)


def repeats(heard: list[str], reply: list[str]) -> bool:
    """One word of a longer reply is not enough: it may be "stop", or the answer to a question."""
    if len(heard) < min(2, len(reply)) or not reply:
        return False
    runs = SequenceMatcher(None, reply, heard, autojunk=False).get_matching_blocks()
    repeated = sum(run.size for run in runs if run.size >= min(2, len(heard)))
    return len(heard) - repeated <= len(heard) // WORDS_PER_MISHEARING
