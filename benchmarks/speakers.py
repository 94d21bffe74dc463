"""Test speech from several synthetic speakers, with pauses wherever they are wanted."""

import io
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import soundfile
from piper_tts import PiperVoice, SynthesisConfig
from pypinyin import Style, lazy_pinyin

from benchmarks.stock_device import FRAME, RATE, encode
from sayso.audio.pcm import Samples, Sound, from_floats, joined, to_floats
from sayso.language import language_of
from sayso.providers.models import download

ENGLISH = ("john", "ljspeech", "kristin", "bryce", "norman")
MANDARIN = ("m3", "f2", "m1", "f4")  # espeak-ng's variants: rough, but no other voice is open

_WORD = re.compile(r"[\u3400-\u9fff][，。]?|[^\s\u3400-\u9fff]+\s*")


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Samples
    words: list[tuple[str, int]]  # each with the sample at which it ends
    end: int  # the last sample of speech

    @cached_property
    def packets(self) -> list[bytes]:
        return encode(self.samples)


@cache
def _piper(name: str) -> PiperVoice:
    stem = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    model, settings = (download("rhasspy/piper-voices", stem + end) for end in ("", ".json"))
    return PiperVoice.load(model, settings)


def _synthesize(text: str, speaker: int) -> Sound:
    if language_of(text) == "en":
        repeatable = SynthesisConfig(noise_scale=0, noise_w_scale=0)
        chunks = list(_piper(ENGLISH[speaker % len(ENGLISH)]).synthesize(text, repeatable))
        return Sound(joined([chunk.audio_int16_array for chunk in chunks]), chunks[0].sample_rate)
    pinyin = " ".join(lazy_pinyin(text, Style.TONE3, errors="ignore", neutral_tone_with_five=True))
    voice = f"cmn-latn-pinyin+{MANDARIN[speaker % len(MANDARIN)]}"
    wav = subprocess.check_output(["espeak-ng", "--stdout", "-v", voice, pinyin])
    return Sound(*soundfile.read(io.BytesIO(wav), dtype="int16"))


@cache
def spoken(text: str, speaker: int) -> Samples:
    """From the first to the last sample above 2% of the peak, at half of full scale."""
    floats = to_floats(_synthesize(text, speaker).at_rate(RATE))
    floats *= 0.5 / np.abs(floats).max()
    audible = np.flatnonzero(np.abs(floats) > 0.01)
    return from_floats(floats[audible[0] : audible[-1] + 1])


def clip(parts: Sequence[str], speaker: int = 0, pause_ms: int = 0, lead: int = 5 * FRAME) -> Clip:
    """The parts with a pause between them, after `lead` samples of silence."""
    pieces: list[Samples] = []
    words: list[tuple[str, int]] = []
    for part in parts:
        pieces.append(np.zeros(pause_ms * RATE // 1000 if pieces else lead, np.int16))
        start, sound = sum(map(len, pieces)), spoken(part, speaker)
        pieces.append(sound)
        written = f"{part} " if language_of(part) == "en" else part
        for word in _WORD.finditer(written):  # within a part, times are estimates
            words.append((word[0], start + len(sound) * word.end() // len(written)))
    samples = joined(pieces)
    return Clip(samples, words, len(samples) - 1)


def with_noise(speech: Samples, noise: Samples, snr_db: float) -> Samples:
    """The ratio is that of the speech, its silences left out, to the noise."""
    signal, background = to_floats(speech), to_floats(np.resize(noise, len(speech)))
    power = (signal[: len(signal) // 160 * 160].reshape(-1, 160) ** 2).mean(axis=1)
    speech_power = power[power > power.max() / 1000].mean()
    gain = np.sqrt(speech_power / (background**2).mean() / 10 ** (snr_db / 10))
    return from_floats(signal + gain * background)


def recordings(folder: Path) -> dict[str, Samples]:
    return {p.stem: soundfile.read(p, dtype="int16")[0] for p in sorted(folder.glob("*.flac"))}
