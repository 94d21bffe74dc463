"""Stock firmware reports its wake word in the same message that carries a typed request."""

import math
import re

from sayso.audio.pcm import SAMPLES_PER_MS, Samples

# Less is the tail of a released button's stream, and more is a client that never stops sending.
_BURST_MS = range(400, 5000)
_BURST_GAP_S = 2

# The shapes of the names of Espressif's wake word models, and of Xiaozhi's own.
_WAKE_WORD = re.compile(
    r"(?:hi|hey|ok|okay|嗨|嘿)(?:esp|乐鑫|mfive|joy|jason|lily|丽丽|telly|泰力|walle|瓦力|willow"
    r"|wand|printer|andy|ivy|fairy|jarvis|mycroft|nabu|sayso|喵喵|小[\w])"
    r"|你好(?:小\w|喵伴|东东)|(?:小\w|喵喵)同学|(小\w)\1"
    r"|alexa|jarvis|computer|sophia|mycroft|astrolabe|nihaoxiaozhi|小智"
)


def is_wake_word(text: str) -> bool:
    return _WAKE_WORD.fullmatch(re.sub(r"\W", "", text.lower())) is not None


class OpeningBurst:
    """Whenever it is woken, stock firmware sends up to 2 s of sound unasked, and then the word."""

    def __init__(self) -> None:
        self._ms = 0
        self._heard_at = -math.inf

    def hear(self, samples: Samples, now: float) -> None:
        earlier_ms = self._ms if now < self._heard_at + _BURST_GAP_S else 0
        self._ms, self._heard_at = earlier_ms + len(samples) // SAMPLES_PER_MS, now

    def has_just_ended(self, now: float) -> bool:
        return self._ms in _BURST_MS and now < self._heard_at + _BURST_GAP_S
