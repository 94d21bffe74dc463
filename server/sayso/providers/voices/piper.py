"""Piper: a local voice for each language."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncGenerator
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
import piper_tts
from onnxruntime.capi import onnxruntime_pybind11_state as runtime  # type: ignore[import-untyped]
from pydantic import Field

from sayso.audio.pcm import Sound, from_floats
from sayso.config import ProviderConfig, Section
from sayso.errors import SaysoError
from sayso.inference import CORES, infer
from sayso.language import LANGUAGES, Language
from sayso.ports import ClauseVoice
from sayso.providers.http import read_options
from sayso.providers.models import ModelUnavailable, download, first_available
from sayso.providers.voices.base import LANGUAGE_NAMES, NoSpeaker, is_speakable

log = logging.getLogger(__name__)

REPOSITORY = "rhasspy/piper-voices"
DEFAULT_VOICES: dict[Language, tuple[str, ...]] = {
    "en": ("en_US-john-medium", "en_US-ljspeech-medium"),
    "zh": ("zh_CN-huayan-medium",),
}
WARM_UP: dict[Language, str] = {"en": "The light is on.", "zh": "灯已经打开了。"}

THREADS = min(CORES, 4)
PEAK = 0.9  # leaves room for the overshoot of resampling
MAX_PHONEMES = 400  # in one run, whose time and memory grow faster than its length

_BAD_MODEL = (runtime.Fail, runtime.InvalidArgument, runtime.InvalidProtobuf, runtime.NoSuchFile)
_VOICE_NAME = re.compile(r"(?P<locale>(?P<family>[a-z]+)_[A-Z]+)-(?P<name>\w+)-(?P<quality>\w+)")
# Piper takes [[double brackets]] for phonemes, and espeak takes control characters for commands.
_NOT_TEXT = re.compile(r"[\[\]\x00-\x1f\ud800-\udfff]")
# Piper drops Chinese punctuation, and with it every pause.
_PUNCTUATION = str.maketrans(
    {"，": ", ", "、": ", ", "；": "; ", "：": ": ", "。": ". ", "！": "! ", "？": "? "}
)


class PiperOptions(Section):
    speed: float = Field(default=1, ge=0.5, le=2)
    variation: float = Field(default=1, ge=0, le=2)  # 0 says a sentence the same way every time
    speaker: int = Field(default=0, ge=0)


class PiperVoice(ClauseVoice):
    def __init__(self, config: ProviderConfig, language: Language | None) -> None:
        self._options = read_options(config, PiperOptions)
        self._repository = config.model or REPOSITORY
        self._chosen = _chosen_voices(config.voice)
        self._languages = [each for each in LANGUAGES if language in (each, None)]
        self._speakers: dict[Language, _Speaker] = {}

    async def start(self) -> None:
        for language, name in self._chosen.items():
            self._speakers[language] = await self._load(name)
        for language in self._languages:
            if language not in self._speakers:
                await self._load_default(language)
        for language in self._speakers:
            async for _ in self.synthesize(WARM_UP[language], language):
                pass

    async def close(self) -> None:
        self._speakers.clear()

    async def synthesize(self, text: str, language: Language) -> AsyncGenerator[Sound]:
        speaker = self._speakers.get(language)
        if speaker is None:
            raise NoSpeaker(language)
        if not is_speakable(text):
            return
        run = onnxruntime.RunOptions()
        run.log_severity_level = 4  # a run that is stopped is no error
        try:
            for phonemes in await infer(speaker.phonemize, text):
                yield await infer(speaker.say, phonemes, run)
        finally:
            run.terminate = True  # frees the thread at once when the reply is cancelled

    async def _load(self, name: str) -> _Speaker:
        return await asyncio.to_thread(_Speaker, self._repository, name, self._options)

    async def _load_default(self, language: Language) -> None:
        names = DEFAULT_VOICES[language]
        try:
            self._speakers[language] = await first_available(names, self._load)
        except ModelUnavailable:
            log.warning(
                "Could not download %s; Piper will not speak %s.",
                names[-1],
                LANGUAGE_NAMES[language],
            )


def _chosen_voices(voice: str | dict[Language, str] | None) -> dict[Language, str]:
    if isinstance(voice, str):
        voice = {"zh" if Path(voice).name.startswith("zh") else "en": voice}
    for name in (voice or {}).values():
        if not (name.endswith(".onnx") or _VOICE_NAME.fullmatch(name)):
            raise SaysoError(
                f'"{name}" is not a Piper voice; give a name such as en_US-john-medium, '
                "or the path of an .onnx file."
            )
    return voice or {}


def _fetch(repository: str, name: str) -> tuple[Path, Path]:
    """A voice's settings and its model."""
    if parts := _VOICE_NAME.fullmatch(name):
        model = "{family}/{locale}/{name}/{quality}/".format(**parts.groupdict()) + f"{name}.onnx"
        return download(repository, f"{model}.json"), download(repository, model)
    return Path(f"{name}.json").expanduser(), Path(name).expanduser()


@lru_cache(maxsize=len(LANGUAGES))  # `sayso say` and its server speak with the same model
def _session(model_file: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    # Spinning threads would take the cores from the recogniser and the event loop.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model_file, options, providers=["CPUExecutionProvider"])


class _Speaker:
    """One voice model. Every method blocks, and may run on several threads at once."""

    def __init__(self, repository: str, name: str, options: PiperOptions) -> None:
        settings_file, model_file = _fetch(repository, name)
        try:
            settings = piper_tts.PiperConfig.from_dict(json.loads(settings_file.read_bytes()))
            session = _session(model_file)
        except OSError as error:
            raise ModelUnavailable(f"Cannot read {error.filename}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, *_BAD_MODEL) as error:
            raise ModelUnavailable(f"{model_file} or its .json is not a Piper voice.") from error
        if settings.phoneme_type != piper_tts.PhonemeType.ESPEAK:
            raise ModelUnavailable(f"{name} needs a phonemizer other than espeak; choose another.")
        self._voice = piper_tts.PiperVoice(session, settings)
        scales = [
            settings.noise_scale * options.variation,
            settings.length_scale / options.speed,
            settings.noise_w_scale * options.variation,
        ]
        self._inputs = {"scales": np.array(scales, np.float32)}
        if settings.num_speakers > 1:
            if options.speaker >= settings.num_speakers:
                raise SaysoError(f"The speakers of {name} are 0 to {settings.num_speakers - 1}.")
            self._inputs["sid"] = np.array([options.speaker], np.int64)

    def phonemize(self, text: str) -> list[list[str]]:
        """A list for each run of the model. Piper holds a lock around espeak, which needs one."""
        # Without the closing space, espeak carries a last dot over into the next caller's text.
        sentences = self._voice.phonemize(_NOT_TEXT.sub(" ", text).translate(_PUNCTUATION) + " ")
        runs = []
        for phonemes in sentences:
            while len(phonemes) > MAX_PHONEMES:
                spaces = (at for at in range(MAX_PHONEMES, 0, -1) if phonemes[at] == " ")
                cut = next(spaces, MAX_PHONEMES)
                runs.append(phonemes[:cut])
                phonemes = phonemes[cut:]
            runs.append(phonemes)
        return [phonemes for phonemes in runs if phonemes]

    def say(self, phonemes: list[str], run: onnxruntime.RunOptions) -> Sound:
        known = self._voice.config.phoneme_id_map
        ids = self._voice.phonemes_to_ids([phoneme for phoneme in phonemes if phoneme in known])
        text = {"input": np.array([ids], np.int64), "input_lengths": np.array([len(ids)], np.int64)}
        wave = self._voice.session.run(None, text | self._inputs, run)[0].ravel()
        gain = PEAK / max(float(np.abs(wave).max()), 0.05)
        return Sound(from_floats(wave * gain), self._voice.config.sample_rate)
