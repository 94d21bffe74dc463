"""A sentence reduced to what matters for matching, however it was typed or transcribed."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from opencc import OpenCC

# Rewrites one word. The same spelling is applied to the phrasings and to what was said.
Spelling = Callable[[str], str]

# A number keeps its sign and inner marks, so that -5, 3.5 and 10:30 are never read as 5, 35 or 30.
_WORD = re.compile(
    r"(?:(?<![a-zA-Z\d])[-－−])?\d+(?:[.,:/．：]\d+)*|[a-zA-Z]+(?:['’][a-zA-Z]+)*|\S"
)
simplified = OpenCC("t2s").convert


@lru_cache(maxsize=8192)
def _fold(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).lower()
    if word in ("", "~") or (unicodedata.category(word[-1])[0] in "PCZ" and word != "%"):
        return ""
    return word.replace("'", "") if word.isascii() else str(simplified(word)).replace("’", "")


@dataclass(frozen=True)
class Words:
    """Lower-case words, with each Chinese character simplified and counted as a word."""

    original: str
    items: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]  # of each item in `original`
    joined: str  # without spaces, which recognisers place freely
    edges: dict[int, int]  # where in `joined` each item starts, then its end -> the item's index

    @classmethod
    def of(cls, text: str, spell: Spelling = str) -> Words:
        found = [(word, at.span()) for at in _WORD.finditer(text) if (word := _fold(at[0]))]
        joined, edges = "", {}
        for index, (word, _) in enumerate(found):
            edges[len(joined)] = index
            runs_on = word[0].isdigit() and joined[-1:].isdigit()
            joined += " " * runs_on + spell(word)
        edges[len(joined)] = len(found)
        return cls(text, tuple(w for w, _ in found), tuple(s for _, s in found), joined, edges)

    def as_written(self, start: int, end: int) -> str:
        """The original text between two edges."""
        return self.original[self.spans[self.edges[start]][0] : self.spans[self.edges[end] - 1][1]]
