"""The sentences that a misheard command is most likely to have been."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from polyleven import levenshtein

from sayso.deciding.commands.files import shipped
from sayso.deciding.commands.grammar import Phrases, sentences_of
from sayso.deciding.commands.sounds import number_in_words, outline
from sayso.language import Language

NEAREST = 16
_PLACEHOLDER = re.compile("(COLOR|NUMBER)")


class Candidates:
    """One language's usual commands and decoys, indexed by sound."""

    def __init__(self, language: Language):
        hearing = shipped(language).hearing
        self._twists = hearing.twists
        self._polite = re.compile(f"^(?:{'|'.join(hearing.polite)}) ?")
        self.never = Phrases(hearing.never)
        self.shortest = hearing.shortest
        self._colors = hearing.colors
        templates = list(sentences_of(hearing.likely + hearing.decoys))
        numbered = [template for template in templates if "NUMBER" in template]

        def index(templates: list[str], numbers: Iterable[int]) -> dict[str, tuple[str, str]]:
            """Each sentence's outline and template."""
            said = [number_in_words(n, "zh") if language == "zh" else str(n) for n in numbers]
            values = {"COLOR": hearing.colors, "NUMBER": said}
            return {
                sentence: (sound, template)
                for template in templates
                for sentence, sound in _filled(_PLACEHOLDER.split(template), values)
            }

        self._usual = index(templates, range(5, 101, 5))
        # People ask for round numbers, so any other has to be in the transcript.
        self._by_odd_number = {
            outline(number_in_words(n, language)): index(numbered, [n])
            for n in range(11, 100)
            if n % 5
        }
        self._opposites = {b: a for a, b in hearing.opposites.items()} | hearing.opposites
        edge = r"\b" if language == "en" else ""
        words = "|".join(sorted(self._opposites, key=len, reverse=True))
        self._has_opposite = re.compile(f"{edge}(?:{words}){edge}")

    def nearest(self, readings: Sequence[str], per_template: int, least: float) -> list[str]:
        """To several readings of one sound: "Kai dong" says as much about 开灯 as 海洞 does."""
        sounds = [outline(reading) for reading in readings]
        outlines = dict(self._usual)
        for number, sentences in self._by_odd_number.items():
            if number in sounds[0]:
                outlines |= sentences
        likenesses = {
            sentence: sum(_similarity(sound, other) for sound in sounds) / len(sounds)
            for sentence, (other, _) in outlines.items()
        }
        alike = [sentence for sentence in likenesses if likenesses[sentence] >= least]
        found: list[str] = []
        used: Counter[str] = Counter()
        for sentence in sorted(alike, key=likenesses.__getitem__, reverse=True):
            used[template := outlines[sentence][1]] += 1
            if used[template] <= per_template:
                found.append(sentence)
        return found[:NEAREST]

    def recolored(self, sentence: str) -> list[str]:
        """In every other colour."""
        named = [color for color in self._colors if color in sentence]
        others = (sentence.replace(color, other) for color in named for other in self._colors)
        return [other for other in others if other != sentence and other in self._usual]

    def contraries(self, sentence: str) -> list[str]:
        """Its opposite, its negation and its question."""
        opposites = [
            sentence[: word.start()] + self._opposites[word[0]] + sentence[word.end() :]
            for word in self._has_opposite.finditer(sentence)
        ]
        bare = self._polite.sub("", sentence)
        return opposites + [twist.format(bare) for twist in self._twists]


def likeness(text: str, other: str) -> float:
    """From 0 to 1."""
    return _similarity(outline(text), outline(other))


def distance(text: str, other: str) -> int:
    """In edits of the outline: two for a sound that is added, lost or quite different."""
    edits: int = levenshtein(outline(text), outline(other))
    return edits


def _similarity(one: str, other: str) -> float:
    edits: int = levenshtein(one, other)
    return 1 - edits / max(len(one), len(other), 1)


def _filled(parts: Iterable[str], values: dict[str, list[str]]) -> list[tuple[str, str]]:
    """Each sentence with its outline, which is joined from those of its parts to save time."""
    sentences = [("", "")]
    for part in parts:
        endings = [(value, outline(value)) for value in values.get(part, [part])]
        sentences = [(a + b, sound + more) for a, sound in sentences for b, more in endings]
    return sentences


@cache
def candidates_of(language: Language) -> Candidates:
    return Candidates(language)
