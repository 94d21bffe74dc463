"""One loaded Whisper model. Every method blocks."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from sayso import inference
from sayso.audio.pcm import HEARING_RATE, Floats, Samples
from sayso.language import HAN, LANGUAGES, Language
from sayso.providers.models import converted, download
from sayso.providers.whisper.convert import convert
from sayso.providers.whisper.features import HOP, log_mel

NEARLY_CHOSEN = 0.015  # the probability of a word that Whisper passed over, but may have heard

_END = "<|endoftext|>"
_CHINESE = re.compile(f"(?:{HAN.pattern}|[\ufffd,。])+")  # a token may be part of a character


@dataclass(frozen=True)
class Decoding:
    text: str
    mean_log_probability: float
    no_speech_probability: float
    ran_on: bool  # stopped by the token limit, not by the model
    song_probability: float = (
        0  # of opening with ♪, as the subtitles that it learned from mark lyrics
    )
    other_endings: tuple[str, ...] = ()  # the text with each last word that it nearly chose


class WhisperModel:
    def __init__(self, repository: str) -> None:
        folder = converted(f"{repository}-int8", partial(convert, repository))
        self.network = ctranslate2.models.Whisper(
            str(folder),
            compute_type="int8",
            inter_threads=inference.WORKERS,
            intra_threads=min(4, inference.CORES),
        )
        self._tokenizer = Tokenizer.from_file(str(download(repository, "tokenizer.json"))).compile()
        self._notes = [self.tokens("♪")[0], self.tokens(" ♪")[0]]
        symbols = json.loads((folder / "config.json").read_bytes())["suppress_ids"]
        self._suppressed = [token for token in symbols if token not in self._notes]
        pieces = (self._tokenizer.decode([at]) for at in range(self.tokens(_END)[0]))
        self._not_chinese = [at for at, piece in enumerate(pieces) if not _CHINESE.fullmatch(piece)]

    def encode(self, samples: Samples, window_s: float) -> ctranslate2.StorageView:
        mel = log_mel(samples, round(window_s * HEARING_RATE / HOP), self.network.n_mels)
        return self.network.encode(ctranslate2.StorageView.from_array(mel[None]))

    def detect_language(self, encoded: ctranslate2.StorageView) -> tuple[Language, float]:
        """The likelier of ours, and its probability among all that Whisper knows."""
        if not self.network.is_multilingual:
            return "en", 1.0
        odds = dict(self.network.detect_language(encoded)[0])
        language = max(LANGUAGES, key=lambda language: odds[f"<|{language}|>"])
        return language, odds[f"<|{language}|>"]

    def decode(
        self,
        encoded: ctranslate2.StorageView,
        language: Language,
        limit: int,
        only_chinese: bool = False,
    ) -> Decoding:
        prompt = self.start_tokens(language) + self.tokens("<|notimestamps|>")
        (result,) = self.network.generate(
            encoded,
            [prompt],
            beam_size=1,
            max_length=2 * limit,  # it generates at most half of this
            return_scores=True,
            return_no_speech_prob=True,
            return_logits_vocab=True,
            suppress_tokens=self._suppressed + (self._not_chinese if only_chinese else []),
        )
        tokens: Sequence[int] = result.sequences_ids[0]
        return Decoding(
            self._text(tokens),
            result.scores[0],
            result.no_speech_prob,
            ran_on=len(tokens) >= limit,
            song_probability=float(_probabilities(result.logits[0][0])[self._notes].sum()),
            other_endings=self._other_endings(tokens, result.logits[0]),
        )

    def start_tokens(self, language: Language) -> list[int]:
        task = f"<|{language}|><|transcribe|>" if self.network.is_multilingual else ""
        return self.tokens(f"<|startoftranscript|>{task}")

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens)).replace("♪", "").strip()

    def _other_endings(
        self, tokens: Sequence[int], logits: Sequence[ctranslate2.StorageView]
    ) -> tuple[str, ...]:
        """Whisper completes a sentence that breaks off, so "what is the" ends in "that"."""
        pieces = [self._tokenizer.decode([token]).lower() for token in tokens]
        last = max((at for at, piece in enumerate(pieces) if piece.startswith(" ")), default=None)
        if last is None:
            return ()
        return tuple(
            self._text([*tokens[:last], token])
            for token in np.flatnonzero(_probabilities(logits[last]) > NEARLY_CHOSEN).tolist()
            # One that begins with another letter fits the sentence rather than the sound.
            if token != tokens[last] and self._tokenizer.decode([token])[:2] == pieces[last][:2]
        )


def _probabilities(logits: ctranslate2.StorageView) -> Floats:
    values = np.asarray(logits).ravel()
    odds = np.exp(values - values.max())
    return np.asarray(odds / odds.sum())
