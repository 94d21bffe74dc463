"""How well each of a few sentences fits what was said."""

from collections.abc import Sequence

import ctranslate2
import numpy as np

from sayso.language import LANGUAGES, language_of
from sayso.providers.whisper.convert import END_MARK
from sayso.providers.whisper.model import WhisperModel

# Leaving out most of the silence after the speech halves the work, but the decoder needs some:
# cut at the last word, it picks the right command far less often.
SILENCE_KEPT_S = 3.5
# Every token costs something however clear the sound, and 燈 or 虹 may take two. Refunding that
# does better than subtracting the sentence's score on silence, and takes no time.
TOKEN_REFUND = 1.5
_FRAMES_PER_SECOND = 50
_ALIGNED_FRAMES = 16  # the alignment itself is not wanted, so it is kept small


def score(
    model: WhisperModel, encoded: ctranslate2.StorageView, seconds: float, sentences: Sequence[str]
) -> list[float]:
    """Return log-probabilities with the refund, given `seconds` of speech. Blocks."""
    sound = np.asarray(encoded)[:, : round((seconds + SILENCE_KEPT_S) * _FRAMES_PER_SECOND)]
    scores: dict[str, float] = {}
    for language in LANGUAGES:
        if not (batch := [sentence for sentence in sentences if language_of(sentence) == language]):
            continue
        lead = " " if language == "en" else ""
        alignments = model.network.align(
            ctranslate2.StorageView.from_array(np.repeat(sound, len(batch), axis=0)),
            model.start_tokens(language),
            [model.tokens(lead + _closed(sentence)) for sentence in batch],
            _ALIGNED_FRAMES,
            median_filter_width=1,
        )
        for sentence, aligned in zip(batch, alignments, strict=True):
            by_token = np.log(np.maximum(aligned.text_token_probs, 1e-12))
            scores[sentence] = float((by_token + TOKEN_REFUND).sum())
    return [scores[sentence] for sentence in sentences]


def _closed(sentence: str) -> str:
    """So that the start of what was said loses to the whole of it."""
    return sentence if sentence.endswith((".", "。")) else sentence + END_MARK
