"""From the configuration to providers that are ready for a turn."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from sayso.config import Config, ProviderConfig
from sayso.language import Language
from sayso.ports import Providers, Voice
from sayso.providers.catalog import EMBEDDED, Stage, create
from sayso.providers.fallback.chain import Chain, Member
from sayso.providers.fallback.chat import ChatChain
from sayso.providers.fallback.recognizer import RecognizerChain
from sayso.providers.fallback.voice import VoiceChain

# A service gets less time when another provider is waiting to take over.
TIMEOUT_S: dict[Stage, float] = {"asr": 4, "llm": 8, "tts": 3}
LAST_TIMEOUT_S: dict[Stage, float] = {"asr": 15, "llm": 30, "tts": 15}


@asynccontextmanager
async def open_providers(config: Config) -> AsyncIterator[Providers]:
    """Raises SaysoError. A mistake in the configuration is found before any download."""
    recognizer = RecognizerChain(members("asr", config.asr, config.language))
    chat = ChatChain(members("llm", config.llm, config.language))
    voice = VoiceChain(members("tts", with_local_voice(config.tts), config.language))
    async with started(recognizer, chat, voice):
        yield Providers(recognizer, chat, voice)


@asynccontextmanager
async def open_local_voice(language: Language | None) -> AsyncIterator[Voice]:
    """Piper alone, saying a sentence the same way every time."""
    steady = ProviderConfig(provider="piper", options={"variation": 0})
    voice = VoiceChain(members("tts", [steady], language))
    async with started(voice):
        yield voice


@asynccontextmanager
async def started(*chains: Chain[Any]) -> AsyncIterator[None]:
    """They load side by side. A failure waits for the rest, whose threads cannot be stopped."""
    async with AsyncExitStack() as stack:
        for chain in chains:
            stack.push_async_callback(chain.close)
        for failure in await asyncio.gather(*(c.start() for c in chains), return_exceptions=True):
            if failure:
                raise failure
        yield


def members(
    stage: Stage, tables: Sequence[ProviderConfig], language: Language | None
) -> list[Member[Any]]:
    built = []
    for index, table in enumerate(tables):
        with table.placing_errors():
            built.append(member(stage, tables, index, language))
    return built


def member(
    stage: Stage, tables: Sequence[ProviderConfig], index: int, language: Language | None
) -> Member[Any]:
    table = tables[index]
    usual_s = (LAST_TIMEOUT_S if index == len(tables) - 1 else TIMEOUT_S)[stage]
    is_embedded = table.provider in EMBEDDED
    # On a loaded machine an embedded model is slow, which is no reason to give up on it.
    timeout_s = table.timeout_s or (None if is_embedded else usual_s)
    provider = create(stage, table, language)
    return Member(stage, label(tables, index), provider, timeout_s, is_embedded)


def label(tables: Sequence[ProviderConfig], index: int) -> str:
    """The provider's name, with its place in the list if it stands there twice."""
    name = tables[index].provider
    return name if sum(table.provider == name for table in tables) == 1 else f"{name} #{index + 1}"


def with_local_voice(tables: Sequence[ProviderConfig]) -> list[ProviderConfig]:
    """With Piper at the end, the user hears a sentence even when the network is down."""
    has_piper = any(table.provider in EMBEDDED for table in tables)
    return [*tables] if has_piper else [*tables, ProviderConfig(provider="piper")]


def members_of(providers: Providers) -> list[Member[Any]]:
    """Every provider in use, each with its `health`."""
    stages = (providers.recognizer, providers.chat, providers.voice)
    return [each for stage in stages if isinstance(stage, Chain) for each in stage.members]
