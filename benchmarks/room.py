"""A loudspeaker and a microphone in a room: delay, reverberation, distortion and clock drift."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import numpy as np

from sayso.audio.pcm import HEARING_RATE, SAMPLES_PER_MS, Floats, Samples, from_floats, to_floats
from sayso.board import SimulatedBoard
from sayso.board.events import Played
from sayso.tasks import alongside

_FFT = 16384
_TONES = np.fft.rfftfreq(_FFT)  # in cycles per sample
_BLOCK = 20 * SAMPLES_PER_MS
_HEAD_START_S = 0.08  # of the delay: a board must be given sound before it is due


@dataclass(frozen=True)
class Acoustics:
    echo_db: float = 0  # at the microphone, relative to what is played
    delay_ms: float = 80
    jitter_ms: float = 20  # each reply starts up to this much later
    reverberation_s: float = 0.4  # to fall by 60 dB
    reflections_db: float = -12  # relative to the direct sound
    drive: float = 1.5  # into a soft clip: 1.5 distorts a half-scale tone by 4%, and 3 by 12%
    drift_ppm: float = 50  # of the loudspeaker's clock against the microphone's
    noise_db: float = -62


class Room:
    def __init__(self, acoustics: Acoustics, seed: int = 0) -> None:
        self._acoustics = acoustics
        self._random = np.random.default_rng(seed)
        self._path = self._echo_path()
        self._ringing = np.zeros(_FFT)
        self._delayed_path = self._path
        self._drift = _delay_by(_BLOCK * acoustics.drift_ppm / 1e6)
        self._silent_for = HEARING_RATE

    def microphone(self, played: Samples, voice: Samples | None = None) -> Samples:
        """What is picked up while `played` leaves the loudspeaker and `voice` is spoken."""
        blocks = range(0, len(played), _BLOCK)
        heard = np.concatenate([self._echo(to_floats(played[at : at + _BLOCK])) for at in blocks])
        heard += self._random.normal(0, 10 ** (self._acoustics.noise_db / 20), len(heard))
        return from_floats(heard if voice is None else heard + to_floats(voice))

    def _echo(self, played: Floats) -> Floats:
        acoustics = self._acoustics
        if played.any():
            if self._silent_for >= HEARING_RATE // 2:
                late_ms = acoustics.delay_ms + self._random.uniform(0, acoustics.jitter_ms)
                self._delayed_path = self._path * _delay_by(late_ms * SAMPLES_PER_MS)
            self._silent_for = 0
            cone = np.tanh(acoustics.drive * played) / acoustics.drive
            self._ringing += np.fft.irfft(np.fft.rfft(cone, _FFT) * self._delayed_path)
        else:
            self._silent_for += len(played)
        self._delayed_path = self._delayed_path * self._drift
        echo, rest = np.split(self._ringing, [len(played)])
        self._ringing = np.concatenate((rest, np.zeros(len(played))))
        return echo.astype(np.float32)

    def _echo_path(self) -> np.typing.NDArray[np.complex128]:
        acoustics = self._acoustics
        seconds = np.arange(HEARING_RATE * 6 // 10) / HEARING_RATE
        impulse = self._random.normal(size=len(seconds))
        impulse *= (seconds > 0.002) * 10 ** (-3 * seconds / acoustics.reverberation_s)
        impulse *= 10 ** (acoustics.reflections_db / 20) / np.linalg.norm(impulse)
        impulse[0] = 1
        s = 1j * _TONES * HEARING_RATE / 200  # a small loudspeaker gives little below 200 Hz
        bass_cut = s**2 / (s**2 + np.sqrt(2) * s + 1)
        return np.asarray(np.fft.rfft(impulse, _FFT) * bass_cut * 10 ** (acoustics.echo_db / 20))


def _delay_by(samples: float) -> np.typing.NDArray[np.complex128]:
    return np.asarray(np.exp(-2j * np.pi * _TONES * samples))


@asynccontextmanager
async def placed_in(acoustics: Acoustics, board: SimulatedBoard) -> AsyncIterator[None]:
    """Let a simulated board hear its own loudspeaker, in real time."""
    room = Room(replace(acoustics, delay_ms=max(0, acoustics.delay_ms - _HEAD_START_S * 1000)))
    starts_at, ahead = time.monotonic(), np.zeros(HEARING_RATE, np.int16)

    def note(block: Played) -> None:
        start = round((block.time - starts_at) * HEARING_RATE)
        if 0 <= start < len(ahead) - len(block.samples):
            ahead[start : start + len(block.samples)] = block.samples

    async def reflect() -> None:
        nonlocal starts_at, ahead
        while True:
            await asyncio.sleep(starts_at + _BLOCK / HEARING_RATE - time.monotonic())
            board.feed(room.microphone(ahead[:_BLOCK]), at=starts_at + _HEAD_START_S)
            starts_at, ahead = (
                starts_at + _BLOCK / HEARING_RATE,
                np.pad(ahead[_BLOCK:], (0, _BLOCK)),
            )

    stop = board.speaker.subscribe(note)
    try:
        async with alongside(reflect()):
            yield
    finally:
        stop()
