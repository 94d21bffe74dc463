"""Telling a voice from the echo that it is speaking over. Pure: fed 20 ms at a time.

WebRTC's canceller is made for calls. It lets a syllable of echo through whenever the delay shifts,
as it does with each reply, and it mutes much of a voice that overlaps the echo: the first would
interrupt the reply, and the second would keep the user from doing so. So the most that the echo
can be is worked out for each frequency, from loudness alone, which a shifted delay hardly changes.
What stands above that is the user's and is put back. While nothing does, nothing is let through.
"""

import math

import numpy as np

from sayso.audio.pcm import SAMPLES_PER_MS, Floats, Samples, from_floats, to_floats

HOP = 20 * SAMPLES_PER_MS

ECHO_MARGIN = 7.5  # times the expected power, for a frequency to stand out
NOISE_MARGIN = 12.0
PUT_BACK_MARGIN = 1.5  # for it to be put back, once there is a sign of a voice
MAX_EXCESS = 4.5  # times the margin: a voice is many frequencies, not one loud one
SIGN = 0.6  # the summed logarithm of a step's excess that may be a voice...
SURE = 1.2  # ...and the root of that sum, averaged over three steps, that is no echo
REVERBERATION = 0.2  # of the direct sound's power
DECAY = 0.7  # of the reverberation, per step: 60 dB in 0.8 s
# Shares of the mean power that turn up at other frequencies.
DISTORTION = 0.01  # anywhere
HARMONICS = 0.04  # below about 2 kHz, from an overdriven loudspeaker
HISS = 0.3  # of the treble's, anywhere: codecs follow a steep wave badly
MAX_LOUDER = 30.0  # than it was a moment ago, as when the volume is turned up
OPENING_CAUTION = 4.0  # times the expected power, as a reply begins
CAUTION_DECAY = 0.94

_OPENING_STEPS = 12
_BETWEEN_REPLIES_STEPS = 35
_LAGS = 32  # steps: the echo may be up to 0.6 s late
_SPREAD = 1  # steps by which it may be earlier or later than it was...
_OPENING_SPREAD = 2  # ...and than it was in the last reply
_AGREEMENT_KEPT = 0.3  # from reply to reply, so that a new delay soon wins
_LEARNING_STEPS = 25  # of loud playback, before which the echo could be anything
_STEPS_PER_GAIN = 4
_OPEN_STEPS = 6  # after a sign of a voice, to carry it through the echo's loud moments
_UNLEARNED_STEPS = 10
_BINS = HOP + 1
_SPEECH = slice(4, None)  # from 100 Hz
_TREBLE = np.sin(np.linspace(0, np.pi / 2, _BINS, dtype=np.float32)) ** 2
_SPILL = DISTORTION + HARMONICS * (1 - _TREBLE) ** 8
_WIDE_BAND, _NARROW_BAND = np.hanning(27).astype(np.float32), np.hanning(7).astype(np.float32)
_WINDOW = np.sqrt(np.hanning(2 * HOP + 1)[:-1]).astype(np.float32)
_LOUD = 1.0  # a step's summed power at about -50 dB of full scale
_TINY = 1e-9


class EchoModel:
    """Learns how late and how loud the echo is."""

    def __init__(self) -> None:
        self._played = np.zeros((_LAGS, _BINS), np.float32)  # power, newest first
        self._onsets = np.zeros((_LAGS, _BINS), np.float32)
        self._agreement = np.zeros(_LAGS, np.float32)
        self._last_roots: Floats = np.zeros((2, _BINS), np.float32)
        silence: Floats = np.zeros(_BINS, np.float32)
        self._ringing = self._source = self._gain = self._earlier_gain = silence
        self._heard_sum = self._source_sum = silence + np.float32(_TINY)
        self._source_power = 0.0
        self._louder = self._caution = 1.0
        self._loud_steps = self._quiet_steps = self._opening_steps = 0

    def expect(self, powers: Floats) -> Floats:
        """The echo's power in what was heard, at most. `powers`: heard, and played."""
        heard, lag = powers[0], self._follow_delay(powers)
        self._ringing = DECAY * self._ringing + (1 - DECAY) * REVERBERATION * self._played[lag]
        self._source = self._played[lag] + self._ringing
        self._source_power = float(self._source.sum())
        if self._loud_steps < _LEARNING_STEPS and self._played.sum() > _LOUD:
            return np.asarray(heard)
        spread = _OPENING_SPREAD if self._caution > 1 else _SPREAD
        direct = self._played[max(0, lag - spread) : lag + spread + 1].max(axis=0)
        echo = self._gain * (direct + self._ringing)
        self._follow_volume(heard)
        self._follow_opening(echo, heard, is_loud=float(direct.sum()) > _LOUD)
        echo += _SPILL * (float(echo.sum()) / _BINS) + HISS * float(echo @ _TREBLE) / _BINS
        return np.asarray(echo * max(self._louder, self._caution))

    def learn(self, heard: Floats) -> None:
        """The step just expected held no voice."""
        if self._source_power > _LOUD:
            self._loud_steps += 1
            keep = min(0.98, 1 - 3 / (self._loud_steps + 3))
            self._heard_sum = keep * self._heard_sum + heard + _TINY
            floor = 0.005 * self._source_power / _BINS  # what is hardly played says little
            self._source_sum = keep * self._source_sum + self._source + floor
            if self._loud_steps % _STEPS_PER_GAIN == 1:
                self._gain = np.maximum(self._learned_gain(), self._earlier_gain_at_this_volume())

    def _learned_gain(self) -> Floats:
        return np.maximum(self._gain_in(_WIDE_BAND), self._gain_in(_NARROW_BAND))

    def _earlier_gain_at_this_volume(self) -> Floats:
        """For the frequencies that have not been played since the volume was turned up."""
        expected = float(self._earlier_gain @ self._source_sum) + _TINY
        return self._earlier_gain * (float(self._heard_sum.sum()) / expected)

    def _gain_in(self, band: Floats) -> Floats:
        heard, source = self._heard_sum, self._source_sum
        return np.asarray(np.convolve(heard, band, "same") / np.convolve(source, band, "same"))

    def _follow_delay(self, powers: Floats) -> int:
        roots = np.sqrt(np.sqrt(powers))
        onsets, self._last_roots = roots - self._last_roots, roots
        self._onsets[1:], self._played[1:] = self._onsets[:-1], self._played[:-1]
        self._onsets[0], self._played[0] = onsets[1], powers[1]
        if (agreement := self._onsets @ onsets[0]).any():
            self._agreement = 0.98 * self._agreement + agreement
        return int(self._agreement.argmax())

    def _follow_volume(self, heard: Floats) -> None:
        self._louder = max(1.0, self._louder * 0.8)
        if self._source_power > _LOUD:
            lift = _lift(self._gain * self._source, heard)
            self._louder = max(self._louder, min(MAX_LOUDER, lift))

    def _follow_opening(self, echo: Floats, heard: Floats, is_loud: bool) -> None:
        """Between replies the volume may have been set to anything."""
        self._quiet_steps = 0 if is_loud else self._quiet_steps + 1
        if self._quiet_steps == _BETWEEN_REPLIES_STEPS:
            self._opening_steps, self._caution = _OPENING_STEPS, OPENING_CAUTION
            self._agreement *= _AGREEMENT_KEPT
            if self._loud_steps >= _LEARNING_STEPS:
                self._earlier_gain = self._learned_gain()
        elif is_loud and self._opening_steps:
            self._opening_steps -= 1
            self._caution = max(self._caution, OPENING_CAUTION * _lift(echo, heard))
        elif is_loud:
            self._caution = max(1.0, self._caution * CAUTION_DECAY)


def _lift(echo: Floats, heard: Floats) -> float:
    """A voice adds to some of the echo's strongest frequencies; more volume lifts them all."""
    strongest = echo.argpartition(-16)[-16:]
    return float(sorted((heard / (echo + _TINY))[strongest].tolist())[4])


class DoubleTalk:
    """Each method returns the step before the one that it is given."""

    def __init__(self) -> None:
        self._model = EchoModel()
        self._steps = np.zeros((3, 2 * HOP), np.int16)  # heard, played and cancelled
        self._overlap = np.zeros(HOP, np.float32)
        self._noise = np.full(_BINS, 1e-3, np.float32)
        self._open_steps = 0
        self._forget_voice()

    @property
    def is_sure(self) -> bool:
        """Whether something has just been heard that was plainly not the echo."""
        return self._since_sure < _OPEN_STEPS

    def pass_through(self, heard: Samples) -> Samples:
        """For when there can be no echo."""
        spectrum = self._spectra(heard, np.zeros_like(heard), heard)[0]
        self._follow_noise(np.abs(spectrum) ** 2)
        self._forget_voice()
        return self._sound(spectrum)

    def separate(self, heard: Samples, cancelled: Samples, played: Samples) -> Samples:
        spectra = self._spectra(heard, played, cancelled)
        powers = np.abs(spectra) ** 2
        heard_power, echo = powers[0], self._model.expect(powers[:2])
        is_clear = echo < self._noise
        self._follow_noise(np.where(is_clear, heard_power, self._noise))
        self._weigh(heard_power / (ECHO_MARGIN * echo + NOISE_MARGIN * self._noise))
        if self._since_voice >= _UNLEARNED_STEPS:
            self._model.learn(heard_power)
        if self._since_voice < self._open_steps:
            stands_out = heard_power > PUT_BACK_MARGIN * (echo + self._noise)
            return self._sound(np.where(stands_out, spectra[0], spectra[2]))
        # Down to the room's noise, not to silence, which would make that noise seem a sound.
        muted = spectra[2] * np.minimum(1, np.sqrt(2 * self._noise / (powers[2] + _TINY)))
        return self._sound(np.where(is_clear, spectra[0], muted))

    def _forget_voice(self) -> None:
        self._evidence = [0.0, 0.0, 0.0]
        self._since_voice = self._since_sure = _UNLEARNED_STEPS

    def _weigh(self, excess: Floats) -> None:
        evidence = float(np.log(np.minimum(np.maximum(excess[_SPEECH], 1), MAX_EXCESS)).sum())
        self._evidence = [*self._evidence[1:], math.sqrt(evidence)]
        self._since_sure = 0 if sum(self._evidence) > 3 * SURE else self._since_sure + 1
        if evidence > SIGN:  # one sign alone may be the echo's, so it opens too briefly
            self._open_steps = _OPEN_STEPS if self._since_voice < _OPEN_STEPS else 2
        self._since_voice = 0 if evidence > SIGN else self._since_voice + 1

    def _follow_noise(self, power: Floats) -> None:
        """Quick to fall and slow to rise, so that speech passes over it."""
        self._noise += 0.05 * (np.minimum(power, 2.5 * self._noise) - self._noise) + _TINY

    def _spectra(self, *steps: Samples) -> np.typing.NDArray[np.complex64]:
        self._steps[:, :HOP] = self._steps[:, HOP:]
        self._steps[:, HOP:] = steps
        return np.asarray(np.fft.rfft(to_floats(self._steps) * _WINDOW), np.complex64)

    def _sound(self, spectrum: np.typing.NDArray[np.complex64]) -> Samples:
        both = np.asarray(np.fft.irfft(spectrum) * _WINDOW, np.float32)
        step, self._overlap = self._overlap + both[:HOP], both[HOP:]
        return from_floats(step)
