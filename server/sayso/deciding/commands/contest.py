"""Lets the sound choose between a transcript and the commands that it may have been."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from opencc import OpenCC

from sayso.deciding.commands.candidates import candidates_of, distance
from sayso.deciding.commands.sounds import number_in_words
from sayso.deciding.commands.steps import Match
from sayso.deciding.commands.words import Words, simplified
from sayso.language import Language, language_of

MAX_NEIGHBOURS = 4
MAX_ROUNDS = 3

# In units of log-probability, chosen with Whisper base on other clips than those that
# benchmarks/commands_spoken.py reports.
COST_PER_EDIT = 0.75  # of sounding unlike the transcript
MARGIN = 2.0  # over whatever else may have been said
MARGIN_BY_EAR = 1.0  # over its opposite and negation, whatever the transcript suggests
FIRST_HEARD_BONUS = 2.5  # for an English transcript, against a guess that it was Mandarin

_FIGURES = {number_in_words(number, "zh"): str(number) for number in range(5, 101)}
_NUMBER = re.compile(f"(百分之)?({'|'.join(_FIGURES)})$")
_CLOSING = re.compile(r"[^\w%]+$")
_traditional = OpenCC("s2t").convert

Scorer = Callable[[Sequence[str]], Awaitable[list[float]]]


@dataclass(frozen=True)
class Option:
    sentence: str
    likeness: float
    match: Match | None  # None for a decoy

    @property
    def meaning(self) -> str:
        return repr(self.match.steps if self.match else None)


def _fits(sentence: str, score: float, transcript_score: float) -> bool:
    """Near the transcript, and good in itself: of mere noise, the best reading is still bad."""
    length = len(Words.of(sentence).items)
    # A Mandarin syllable's probability is shared among all the characters that have its sound.
    least: dict[Language, float] = {
        "en": max(-5.5, transcript_score - 3),
        "zh": max(-2.5 - 1.5 * length, transcript_score - 7 - 0.5 * length),
    }
    return score >= least[language_of(sentence)]


async def winner(
    readings: Sequence[str],
    options: Sequence[Option],
    options_near: Callable[[Sequence[str], int], list[Option]],
    score: Scorer,
) -> Option | None:
    """The option that was surely said. The first reading is the one that suggested the options."""
    text, known = readings[0], {option.sentence: option for option in options}
    scores: dict[str, float] = {}

    async def listen_for(sentences: Sequence[str]) -> None:
        if new := [sentence for sentence in dict.fromkeys(sentences) if sentence not in scores]:
            found = await score([as_transcribed(sentence, text) for sentence in new])
            scores.update(zip(new, found, strict=True))

    def merit(sentence: str) -> float:
        return scores[sentence] - COST_PER_EDIT * distance(text, sentence)

    await listen_for([*readings, *known])
    to_match = max(scores[each] + FIRST_HEARD_BONUS * (each != text) for each in readings)
    for _ in range(MAX_ROUNDS):
        best = known[max(known, key=merit)]
        # One that is right but for its colour or number is still worth following.
        if best.match is None or not _fits(best.sentence, scores[best.sentence] + MARGIN, to_match):
            return None
        # What sounds like the leader need not sound like the transcript: 开门 by 开灯, for 太多人.
        neighbours = options_near([best.sentence], MAX_NEIGHBOURS + 1)
        others = [option for option in neighbours if option.meaning != best.meaning]
        known |= {option.sentence: option for option in others[:MAX_NEIGHBOURS]}
        rivals = [option.sentence for option in known.values() if option.meaning != best.meaning]
        contraries = candidates_of(best.match.language).contraries(best.sentence)
        await listen_for(rivals + contraries)
        if max(known, key=merit) == best.sentence:
            lead = merit(best.sentence) - max(map(merit, rivals + contraries))
            lead_by_ear = scores[best.sentence] - max(scores[each] for each in contraries)
            is_sure = lead >= MARGIN and lead_by_ear >= MARGIN_BY_EAR
            return (
                best if is_sure and _fits(best.sentence, scores[best.sentence], to_match) else None
            )
    return None


def as_transcribed(sentence: str, transcript: str) -> str:
    """Spelled in the manner of the transcript, so that only the sound tells them apart."""
    bare = _CLOSING.sub("", sentence)
    if language_of(sentence) == "en":
        return f"{bare[:1].upper()}{bare[1:]}."
    if sentence != transcript:
        bare = bare.replace("，", "," if re.search("[,，]", transcript) else "")
        if any(map(str.isdecimal, transcript)):
            bare = _NUMBER.sub(lambda number: _FIGURES[number[2]] + "%" * bool(number[1]), bare)
        # Whisper leans to traditional characters, though not to the formal ones for 台.
        if sum((_traditional(c) != c) - (simplified(c) != c) for c in transcript) <= 0:
            bare = re.sub("[臺檯]", "台", _traditional(bare))
    return bare + "。" * bool(_CLOSING.search(transcript))
