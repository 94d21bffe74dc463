"""Transcribing an utterance of any length."""

import hashlib
import math
from functools import partial

import numpy as np
from cachetools import TTLCache

from sayso.audio.pcm import HEARING_RATE, Samples, joined
from sayso.config import ProviderConfig, Section
from sayso.inference import infer
from sayso.language import HAN, Language
from sayso.ports import Recognizer, Transcript, Utterance
from sayso.providers.http import read_options
from sayso.providers.whisper import guards
from sayso.providers.whisper.model import WhisperModel
from sayso.providers.whisper.pauses import with_short_pauses
from sayso.providers.whisper.pieces import first_cut
from sayso.providers.whisper.scoring import score

DEFAULT_MODEL = "openai/whisper-base"

# Encoding costs what the window is long, and a window much shorter than this brings repeats.
SHORT_WINDOW_S = 10
FULL_WINDOW_S = 30
SILENT_TAIL_S = 2
TOKENS_PER_SECOND = 8  # more than fast Mandarin needs


class WhisperRecognizer(Recognizer):
    def __init__(self, config: ProviderConfig, language: Language | None) -> None:
        read_options(config, Section)
        self._repository = config.model or DEFAULT_MODEL
        # Each guess at the end of a turn brings the same earlier pieces again.
        self._texts: TTLCache[tuple[bytes, Language | None], str] = TTLCache(64, ttl=120)

    async def start(self) -> None:
        self._model = await infer(WhisperModel, self._repository)
        await self._transcribe_piece(np.zeros(HEARING_RATE, np.int16), None)

    async def transcribe(self, utterance: Utterance, language: Language | None) -> Transcript:
        """A long speech is taken piece by piece while it goes on, so only the last is awaited."""
        earlier: list[str] = []
        chunks, unexamined = [], 0
        async for chunk in utterance:
            chunks.append(chunk)
            if (unexamined := unexamined + len(chunk)) >= HEARING_RATE:
                samples = joined(chunks)
                while cut := first_cut(samples):
                    earlier.append(await self._text_of(samples[:cut], language))
                    samples = samples[cut:]
                chunks, unexamined = [samples], 0
        last = await self._transcribe_piece(joined(chunks), language)
        if not earlier:
            return last
        text, *others = (" ".join([*earlier, end]) for end in (last.text, *last.other_endings))
        return Transcript(text, other_endings=others)

    async def _text_of(self, piece: Samples, language: Language | None) -> str:
        key = (hashlib.sha256(piece.data).digest(), language)
        if (text := self._texts.get(key)) is None:
            text = self._texts[key] = (await self._transcribe_piece(piece, language)).text
        return text

    async def _transcribe_piece(self, samples: Samples, language: Language | None) -> Transcript:
        samples = with_short_pauses(samples)
        # Separate jobs, so that a cancelled guess at the end of a turn stops early.
        model, seconds = self._model, len(samples) / HEARING_RATE
        window_s = max(SHORT_WINDOW_S, math.ceil(seconds + SILENT_TAIL_S))
        limit = min(224, 8 + round(seconds * TOKENS_PER_SECOND))
        encoded = await infer(model.encode, samples, window_s)
        language, odds = (language, 1) if language else await infer(model.detect_language, encoded)
        decoding = await infer(model.decode, encoded, language, limit)
        text = decoding.text
        if guards.is_invented(decoding) or guards.is_sung(decoding):
            text = ""
        elif guards.repeats_itself(decoding):
            # The window that it was trained on tells a loop from a speaker who repeats.
            whole = await infer(model.encode, samples, FULL_WINDOW_S)
            decoding = await infer(model.decode, whole, language, limit)
            text = guards.without_repeats(decoding.text) if decoding.ran_on else decoding.text

        async def as_mandarin() -> str:
            if language == "zh" and HAN.search(decoding.text):
                return decoding.text
            guess = await infer(partial(model.decode, only_chinese=True), encoded, "zh", limit)
            return guards.without_repeats(guess.text)

        is_chinese = language == "zh"
        in_doubt = not HAN.search(text) if is_chinese else guards.may_be_mandarin(decoding, odds)
        scorer = partial(score, model, encoded, seconds)
        return Transcript(
            text,
            lambda each: infer(scorer, each),
            as_mandarin if in_doubt else None,
            decoding.other_endings,
            is_fragment=bool(text) and guards.is_fragment(decoding),
        )
