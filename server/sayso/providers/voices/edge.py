"""The read-aloud service of Microsoft's Edge browser, through edge-tts. It needs no key."""

import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing

import aiohttp
import edge_tts
from edge_tts.exceptions import EdgeTTSException, NoAudioReceived
from pydantic import Field

from sayso.audio.pcm import Sound
from sayso.config import ProviderConfig, Section
from sayso.errors import ProviderError, SaysoError
from sayso.language import LANGUAGES, Language
from sayso.providers.http import read_options
from sayso.providers.voices.base import RemoteVoice
from sayso.providers.voices.mp3 import decode_mp3

DEFAULT_VOICES: dict[Language, str] = {
    "en": "en-US-EmmaMultilingualNeural",
    "zh": "zh-CN-XiaoxiaoNeural",
}

# By its path, since the Python that runs Sayso is seldom the one on the PATH.
_UPGRADE = f"run `{sys.executable} -m pip install --upgrade edge-tts`, or try another network"
_LIST_VOICES = f"{sys.executable} -m edge_tts --list-voices"


class EdgeOptions(Section):
    speed: float = Field(default=1, ge=0.5, le=2)
    pitch_hz: int = Field(default=0, ge=-100, le=100)


class EdgeVoice(RemoteVoice):
    def __init__(self, config: ProviderConfig, language: Language | None) -> None:
        options = read_options(config, EdgeOptions)
        self._rate, self._pitch = f"{options.speed - 1:+.0%}", f"{options.pitch_hz:+}Hz"
        self._voices = DEFAULT_VOICES | _chosen_voices(config.voice)
        for name in self._voices.values():
            try:
                edge_tts.Communicate("", name)
            except ValueError:
                raise SaysoError(
                    f'"{name}" is not an Edge voice; `{_LIST_VOICES}` shows them.'
                ) from None

    async def synthesize(self, text: str, language: Language) -> AsyncGenerator[Sound]:
        async with aclosing(self._mp3(text, self._voices[language])) as mp3:
            async for sound in decode_mp3(mp3):
                yield sound

    async def _mp3(self, text: str, voice: str) -> AsyncGenerator[bytes]:
        request = edge_tts.Communicate(text, voice, rate=self._rate, pitch=self._pitch)
        try:
            async with aclosing(request.stream()) as messages:
                async for message in messages:
                    if message["type"] == "audio":
                        yield message["data"]
        except NoAudioReceived as error:
            raise ProviderError(
                f"Edge sent no sound; check that the voice {voice} exists, {_UPGRADE}."
            ) from error
        except aiohttp.ClientResponseError as error:
            raise ProviderError(f"Edge refused with HTTP {error.status}; {_UPGRADE}.") from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise ProviderError("Cannot reach Edge's speech service; check the network.") from error
        except EdgeTTSException as error:
            raise ProviderError(f"Edge's answer was not understood; {_UPGRADE}.") from error


def _chosen_voices(voice: str | dict[Language, str] | None) -> dict[Language, str]:
    if not isinstance(voice, str):
        return voice or {}
    # Chinese voices read English too, but most others answer Chinese with no sound.
    speaks_both = voice.startswith("zh-") or "Multilingual" in voice
    return dict.fromkeys(LANGUAGES, voice) if speaks_both else {"en": voice}
