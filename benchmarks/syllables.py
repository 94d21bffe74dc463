"""Mandarin spliced from two people's recordings of single syllables, in Debian's gcin-voice.

They are by Edward Der-Hua Liu (LGPL-3), and by Chu Lo for ChionMeilin (CC BY 3.0).
"""

from pathlib import Path

import numpy as np
import soundfile
from pypinyin import Style, lazy_pinyin

from sayso.audio.pcm import HEARING_RATE, Floats, Samples, Sound, from_floats, to_floats

FOLDER = Path("/usr/share/gcin-voice/ogg")
READERS = {"man": "3.ogg", "woman": "5.ogg"}
_TONE_NUMBERS = str.maketrans("˙ˊˇˋ", "1234")


def spliced(text: str, reader: str) -> Samples:
    syllables = lazy_pinyin(text, Style.BOPOMOFO, errors="ignore", tone_sandhi=True)
    sound = np.concatenate([_syllable(each.translate(_TONE_NUMBERS), reader) for each in syllables])
    return from_floats(sound * 0.5 / np.abs(sound).max())


def _syllable(name: str, reader: str) -> Floats:
    # A few are missing, and are taken in the first tone or from the other reader.
    files, tones = (READERS[reader], *READERS.values()), (name, name.rstrip("1234"))
    paths = [path for file in files for tone in tones if (path := FOLDER / tone / file).exists()]
    samples, rate = soundfile.read(paths[0], dtype="int16", always_2d=True)
    sound = to_floats(Sound(samples[:, 0].copy(), rate).at_rate(HEARING_RATE))
    audible = np.flatnonzero(np.abs(sound) > 0.02 * np.abs(sound).max())
    return sound[max(0, audible[0] - HEARING_RATE // 50) : audible[-1]]
