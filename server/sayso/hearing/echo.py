"""Taking the assistant's own voice out of a microphone that stays on while it speaks."""

from collections import deque

import numpy as np
from pywebrtc_audio import EchoCanceller

from sayso.audio.pcm import HEARING_RATE, NO_SAMPLES, SAMPLES_PER_MS, Samples, Sound, joined
from sayso.hearing.double_talk import HOP, DoubleTalk

_RINGS_FOR = 1200 * SAMPLES_PER_MS  # the longest delay, and the room's reverberation after it
_MAX_AHEAD = 3000 * SAMPLES_PER_MS
_SLIP = 60 * SAMPLES_PER_MS  # more than this is no clock drift, but lost frames or a new reply
_CLOCK_WINDOW_S = 1
_CANCELLER_LAG = 128  # samples


class Loudspeaker:
    """What is played, laid out along the microphone's samples. Pure: time is passed in."""

    def __init__(self) -> None:
        self._taken = 0
        self._ahead = NO_SAMPLES
        self._origins: deque[tuple[float, float]] = deque(maxlen=200)

    def play(self, samples: Samples, plays_at: float) -> None:
        if not self._origins or (start := self._position(plays_at)) > _MAX_AHEAD:
            return  # the microphone is off
        if not len(self._ahead) or abs(start - len(self._ahead)) > _SLIP:
            self._ahead = _fitted(self._ahead, start)
        self._ahead = joined([self._ahead, samples])

    def fall_silent(self, now: float) -> None:
        if self._origins:
            self._ahead = self._ahead[: self._position(now)]

    def take(self, length: int, now: float) -> Samples:
        """What was played during the microphone's next samples, which arrived `now`."""
        self._taken += length
        self._origins.append((now, now - self._taken / HEARING_RATE))
        while self._origins[0][0] < now - _CLOCK_WINDOW_S:
            self._origins.popleft()
        played, self._ahead = _fitted(self._ahead, length), self._ahead[length:]
        return played

    def _position(self, moment: float) -> int:
        # The network only ever delays a frame, so the promptest one shows the microphone's clock.
        origin = min(origin for _, origin in self._origins)
        return max(0, round((moment - origin) * HEARING_RATE) - self._taken)


class EchoRemover:
    """WebRTC's canceller, corrected by `DoubleTalk`. It delays the sound by 28 ms."""

    def __init__(self) -> None:
        self._loudspeaker = Loudspeaker()
        self._canceller = EchoCanceller(HEARING_RATE)
        self._double_talk = DoubleTalk()
        self._heard = self._played = NO_SAMPLES
        self._lagging: Samples = np.zeros(_CANCELLER_LAG, np.int16)
        self._since_played = _RINGS_FOR

    @property
    def hears_more_than_echo(self) -> bool:
        return self._double_talk.is_sure

    def play(self, sound: Sound, plays_at: float) -> None:
        self._loudspeaker.play(sound.at_rate(HEARING_RATE), plays_at)

    def fall_silent(self, now: float) -> None:
        """The device has dropped what it had not played yet."""
        self._loudspeaker.fall_silent(now)

    def clean(self, samples: Samples, now: float) -> Samples:
        """Returns whole steps of 20 ms, so possibly nothing."""
        heard = joined([self._heard, samples])
        played = joined([self._played, self._loudspeaker.take(len(samples), now)])
        whole = len(heard) - len(heard) % HOP
        self._heard, self._played = heard[whole:], played[whole:]
        steps = (slice(start, start + HOP) for start in range(0, whole, HOP))
        return joined([self._clean_step(heard[step], played[step]) for step in steps])

    def _clean_step(self, heard: Samples, played: Samples) -> Samples:
        in_step = np.concatenate((self._lagging, heard[:-_CANCELLER_LAG]))
        self._lagging = heard[-_CANCELLER_LAG:]
        self._since_played = 0 if played.any() else self._since_played + HOP
        if self._since_played >= _RINGS_FOR:
            return self._double_talk.pass_through(in_step)
        return self._double_talk.separate(in_step, self._canceller.process(heard, played), played)


def _fitted(samples: Samples, length: int) -> Samples:
    missing = length - len(samples)
    return joined([samples, np.zeros(missing, np.int16)]) if missing > 0 else samples[:length]
