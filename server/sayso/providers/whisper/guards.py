"""Whisper's bad habits: repeating itself, inventing words, and taking Mandarin for English."""

import math
import re

from sayso.language import HAN
from sayso.providers.whisper.model import Decoding

_REPEAT = re.compile(r"(\w.{3,120}?)(?:\W*\1)+", re.IGNORECASE)
_WORD = re.compile(rf"{HAN.pattern}|[a-z\d']+", re.IGNORECASE)
# What closes the subtitled videos that it learned from, and its notes on sounds.
_SUBTITLE = re.compile(
    r"^\W*(?:you|thanks? (?:you )?for watching.*|.*\bsubscribe to .*channel.*|subtitles by.*"
    r"|.*(?:字幕(?:by|由|志愿者|製作|制作)|点赞.*订阅|[谢謝][谢謝].*[观觀收]看).*)?\W*$"
    r"|^[\[(（【].*[\])）】]$",
    re.IGNORECASE,
)


def repeats_itself(decoding: Decoding) -> bool:
    repeat = _REPEAT.search(decoding.text)
    return decoding.ran_on or (repeat is not None and len(repeat[0]) > len(decoding.text) / 2)


def without_repeats(text: str) -> str:
    return _REPEAT.sub(r"\1", text)


def may_be_mandarin(decoding: Decoding, english_probability: float) -> bool:
    """Two syllables are too few to tell the language by, so 关灯 comes out as "Wonton"."""
    return english_probability * math.exp(decoding.mean_log_probability) < 0.15


def is_fragment(decoding: Decoding) -> bool:
    """A word or two that break off come out as a name, or as nonsense."""
    return len(_WORD.findall(decoding.text)) <= 3 and decoding.mean_log_probability < -1


def is_sung(decoding: Decoding) -> bool:
    """Music behind a speaker brings the ♪ too, but leaves no doubt that there is speech."""
    return decoding.song_probability > 0.01 and decoding.no_speech_probability > 0.1


def is_invented(decoding: Decoding) -> bool:
    no_speech, fit = decoding.no_speech_probability, decoding.mean_log_probability
    unsure = (no_speech > 0.6 and fit < -1) or (no_speech > 0.3 and fit < -1.8)
    return unsure or _SUBTITLE.match(decoding.text) is not None
