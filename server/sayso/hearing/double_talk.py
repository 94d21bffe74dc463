"""Telling a voice from the echo that it is speaking over. Pure: fed 20 ms at a time.

WebRTC's canceller is made for calls. It lets a syllable of echo through whenever the delay shifts,
as it does with each reply, and it mutes much of a voice that overlaps the echo: the first would
interrupt the reply, and the second would keep the user from doing so. So the most that the echo
can be is worked out for each frequency, from loudness alone, which a shifted delay hardly changes.
What stands above that is the user's and is put back. While nothing does, nothing is let through.
"""

import numpy as np

from sayso.audio.pcm import SAMPLES_PER_MS, Floats, Samples, from_floats, to_floats

HOP = 20 * SAMPLES_PER_MS

ECHO_MARGIN = 4.0  # times the expected power, for a frequency to stand out
NOISE_MARGIN = 12.0
MIN_FREQUENCIES = 3  # that must stand out for a voice...
MIN_SHARE = 0.01  # ...and their power, as a share of all that was expected
REVERBERATION = 0.15  # of the direct sound's power
DECAY = 0.7  # of the reverberation, per step: 60 dB in 0.8 s
DISTORTION = 0.1  # of the mean power, at every frequency: the loudspeaker's and the codec's
MAX_LOUDER = 30.0  # than it was a moment ago, as when the volume is turned up
OPENING_CAUTION = 4.0  # times the expected power, as a reply begins

_OPENING_STEPS = 12
_BETWEEN_REPLIES_STEPS = 35
_LAGS = 32  # steps: the echo may be up to 0.6 s late
_SPREAD = 2  # steps by which it may be earlier or later than it was
_LEARNING_STEPS = 25  # of loud playback, before which the echo could be anything
_OPEN_STEPS = 6  # after a sign of a voice, to carry it through the echo's loud moments
_UNLEARNED_STEPS = 10
_BINS = HOP + 1
_SPEECH = slice(4, 160)  # 100 Hz to 4 kHz
_WIDE_BAND, _NARROW_BAND = np.hanning(27).astype(np.float32), np.hanning(7).astype(np.float32)
_WINDOW = np.sqrt(np.hanning(2 * HOP + 1)[:-1]).astype(np.float32)
_LOUD = 1.0  # a step's summed power at about -50 dB of full scale
_TINY = 1e-9


class EchoModel:
    """Learns how late and how loud the echo is."""

    def __init__(self) -> None:
        self._played = np.zeros((_LAGS, _BINS), np.float32)  # power, newest first
        self._onsets = np.zeros((_LAGS, _BINS), np.float32)
        self._agreement = np.zeros(_LAGS)
        silence: Floats = np.zeros(_BINS, np.float32)
        self._last_heard = self._ringing = self._source = silence
        self._heard_sum = self._source_sum = silence + np.float32(_TINY)
        self._louder = self._caution = 1.0
        self._loud_steps = self._quiet_steps = self._opening_steps = 0

    def expect(self, played: Floats, heard: Floats) -> Floats:
        """The echo's power in `heard`, at most."""
        lag = self._follow_delay(played, heard)
        self._source = self._played[lag] + self._ringing
        if self._loud_steps < _LEARNING_STEPS and self._played.sum() > _LOUD:
            return heard
        direct = self._played[max(0, lag - _SPREAD) : lag + _SPREAD + 1].max(axis=0)
        gain = np.maximum(self._gain(_WIDE_BAND), self._gain(_NARROW_BAND))
        echo = gain * (direct + self._ringing)
        self._follow_volume(gain * self._source, heard)
        self._follow_opening(echo, heard, is_loud=float(direct.sum()) > _LOUD)
        louder = max(self._louder, self._caution)
        return np.asarray(louder * (echo + DISTORTION * echo.mean()), np.float32)

    def learn(self, heard: Floats) -> None:
        """The step just expected held no voice."""
        if self._source.sum() > _LOUD:
            self._loud_steps += 1
            keep = min(0.98, 1 - 3 / (self._loud_steps + 3))
            self._heard_sum = keep * self._heard_sum + heard + _TINY
            floor = 0.005 * self._source.mean()  # what is hardly played says little of the gain
            self._source_sum = keep * self._source_sum + self._source + float(floor)

    def _gain(self, band: Floats) -> Floats:
        heard, source = self._heard_sum, self._source_sum
        return np.asarray(np.convolve(heard, band, "same") / np.convolve(source, band, "same"))

    def _follow_delay(self, played: Floats, heard: Floats) -> int:
        self._onsets[1:], self._played[1:] = self._onsets[:-1], self._played[:-1]
        self._onsets[0], self._played[0] = played**0.25 - self._played[1] ** 0.25, played
        onset, self._last_heard = heard**0.25 - self._last_heard**0.25, heard
        if self._played.any():
            self._agreement = 0.98 * self._agreement + np.einsum("lf,f->l", self._onsets, onset)
        lag = int(self._agreement.argmax())
        self._ringing = DECAY * self._ringing + (1 - DECAY) * REVERBERATION * self._played[lag]
        return lag

    def _follow_volume(self, echo: Floats, heard: Floats) -> None:
        self._louder = max(1.0, self._louder * 0.8)
        if self._source.sum() > _LOUD:
            self._louder = max(self._louder, min(MAX_LOUDER, _lift(echo, heard)))

    def _follow_opening(self, echo: Floats, heard: Floats, is_loud: bool) -> None:
        """Between replies the volume may have been set to anything."""
        self._quiet_steps = 0 if is_loud else self._quiet_steps + 1
        if self._quiet_steps == _BETWEEN_REPLIES_STEPS:
            self._opening_steps, self._caution = _OPENING_STEPS, OPENING_CAUTION
        elif is_loud and self._opening_steps:
            self._opening_steps -= 1
            self._caution = max(self._caution, OPENING_CAUTION * _lift(echo, heard))
        elif is_loud:
            self._caution = max(1.0, self._caution * 0.94)


def _lift(echo: Floats, heard: Floats) -> float:
    """A voice adds to some of the echo's strongest frequencies; more volume lifts them all."""
    strongest = np.argpartition(echo, -16)[-16:]
    return float(np.sort(heard[strongest] / (echo[strongest] + _TINY))[4])


class DoubleTalk:
    """Each method returns the step before the one that it is given."""

    def __init__(self) -> None:
        self._model = EchoModel()
        self._previous = np.zeros((3, HOP), np.float32)
        self._overlap = np.zeros(HOP, np.float32)
        self._noise = np.full(_BINS, 1e-3, np.float32)
        self._since_voice, self._open_steps = _UNLEARNED_STEPS, 0

    def pass_through(self, heard: Samples) -> Samples:
        """For when there can be no echo."""
        spectrum = self._spectra(heard, heard, np.zeros_like(heard))[0]
        self._follow_noise(np.abs(spectrum) ** 2)
        return self._sound(spectrum)

    def separate(self, heard: Samples, cancelled: Samples, played: Samples) -> Samples:
        spectra = self._spectra(heard, cancelled, played)
        heard_power, cancelled_power, played_power = np.abs(spectra) ** 2
        echo = self._model.expect(played_power, heard_power)
        self._follow_noise(np.where(echo < self._noise, heard_power, self._noise))
        expected = echo + self._noise
        stands_out = heard_power > ECHO_MARGIN * echo + NOISE_MARGIN * self._noise
        is_voice = (heard_power * stands_out)[_SPEECH].sum() > MIN_SHARE * expected[_SPEECH].sum()
        is_voice &= stands_out[_SPEECH].sum() >= MIN_FREQUENCIES
        if is_voice:  # one sign alone may be the echo's, so it opens too briefly to start a turn
            self._open_steps = _OPEN_STEPS if self._since_voice < _OPEN_STEPS else 2
        self._since_voice = 0 if is_voice else self._since_voice + 1
        if self._since_voice >= _UNLEARNED_STEPS:
            self._model.learn(heard_power)
        if self._since_voice < self._open_steps:
            return self._sound(np.where(heard_power > 2 * expected, spectra[0], spectra[1]))
        # Down to the room's noise, not to silence, which would make that noise seem a sound.
        muted = spectra[1] * np.minimum(1, np.sqrt(2 * self._noise / (cancelled_power + _TINY)))
        return self._sound(np.where(echo < self._noise, spectra[0], muted))

    def _follow_noise(self, power: Floats) -> None:
        """Quick to fall and slow to rise, so that speech passes over it."""
        self._noise += 0.05 * (np.minimum(power, 2.5 * self._noise) - self._noise) + _TINY

    def _spectra(self, *steps: Samples) -> np.typing.NDArray[np.complex64]:
        current = to_floats(np.array(steps))
        both, self._previous = np.hstack((self._previous, current)), current
        return np.asarray(np.fft.rfft(both * _WINDOW), np.complex64)

    def _sound(self, spectrum: np.typing.NDArray[np.complex64]) -> Samples:
        both = (np.fft.irfft(spectrum) * _WINDOW).astype(np.float32)
        step, self._overlap = self._overlap + both[:HOP], both[HOP:]
        return from_floats(step)
