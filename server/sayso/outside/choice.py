"""Which few of many tools to show the model."""

import asyncio
import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from sayso.audio.pcm import Floats
from sayso.inference import infer
from sayso.outside.abilities import Ability

if TYPE_CHECKING:
    from sayso.outside.meaning import Embedder

log = logging.getLogger(__name__)

# So few are all offered every time: a prompt that never changes is read from the model's cache.
FEW_TOOLS = 16
FEW_BYTES = 8000
CHOSEN_TOOLS = 6
CHOSEN_BYTES = 5000
# Added to, and compared with, the cosine of two meanings. See benchmarks/tool_choice.py.
WORDS_WEIGHT = 0.25
LEAST_SCORE = 0.2

_TERM = re.compile(r"[a-z0-9]+|(?=([\u3400-\u9fff]{2}))")
_COMMON = re.compile(
    "a|an|and|any|are|at|be|by|can|could|do|for|from|i|in|is|it|me|my|of|on|or|please|that|the"
    "|this|to|what|with|would|you|your"
)


def are_few(abilities: Collection[Ability]) -> bool:
    return len(abilities) <= FEW_TOOLS and sum(each.size for each in abilities) <= FEW_BYTES


def within_budget(ranked: Iterable[Ability]) -> list[Ability]:
    """The best is taken whatever its size."""
    taken: list[Ability] = []
    for ability in ranked:
        if not taken or sum(each.size for each in taken) + ability.size <= CHOSEN_BYTES:
            taken.append(ability)
    return taken


class Chooser:
    """Goes by shared words from the start, and also by meaning once `learn` has run."""

    def __init__(self) -> None:
        self._embedder: Embedder | None = None
        self._has_tried_loading = False
        self._vectors: dict[str, Floats] = {}
        self._gists: set[str] = set()
        self._gists_with: dict[str, list[str]] = {}

    async def learn(self, abilities: Collection[Ability]) -> None:
        if are_few(abilities):
            return
        if not self._has_tried_loading:
            self._has_tried_loading = True
            self._embedder = await asyncio.to_thread(_load_embedder)
        if self._embedder:
            gists = {each.gist for each in abilities}
            self._vectors = {gist: self._vectors[gist] for gist in gists & self._vectors.keys()}
            for gist in gists - self._vectors.keys():  # one by one, so that speech gets its turn
                self._vectors[gist] = await infer(self._embedder.embed, gist)

    async def choose(self, request: str, abilities: Collection[Ability]) -> list[Ability]:
        """The best first, and none if none is near."""
        scores = self._by_words(request, abilities)
        least = 0.0
        if self._embedder:
            meaning = await infer(self._embedder.embed, request)
            for gist, vector in self._vectors.items():
                scores[gist] += float(vector @ meaning)
            least = LEAST_SCORE if len(self._vectors) >= len(self._gists) else 0
        ranked = sorted(abilities, key=lambda each: -scores[each.gist])[:CHOSEN_TOOLS]
        return within_budget(each for each in ranked if scores[each.gist] > least)

    def _by_words(self, request: str, abilities: Collection[Ability]) -> defaultdict[str, float]:
        if (gists := {each.gist for each in abilities}) != self._gists:
            self._gists, self._gists_with = gists, {}
            for gist in gists:
                for term in _terms(gist):
                    self._gists_with.setdefault(term, []).append(gist)
        rarity: Counter[str] = Counter()
        for term in _terms(request) & self._gists_with.keys():
            having = self._gists_with[term]
            rarity.update(dict.fromkeys(having, math.log(1 + len(gists) / len(having))))
        # Shared words add less and less, up to their full weight.
        return defaultdict(float, {g: WORDS_WEIGHT * r / (r + 5) for g, r in rarity.items()})


def _terms(text: str) -> set[str]:
    """English words without their endings, and pairs of Chinese characters."""
    found = (match[1] or match[0] for match in _TERM.finditer(text.lower()))
    telling = (term for term in found if not _COMMON.fullmatch(term))
    return {re.sub(r"(?<=...)(?:ing|e?s|ed?)$", "", term) for term in telling}


def _load_embedder() -> Embedder | None:
    from sayso.outside.meaning import Embedder

    log.info("Loading the model that chooses among many tools. The first time downloads it.")
    try:
        return Embedder()
    except Exception as error:  # noqa: BLE001 - whatever it was, the server goes on
        log.warning("Tools are chosen by their words alone. %s", error)
        return None
