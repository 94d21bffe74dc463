"""What the core asks of providers. A provider sees neither the device nor the conversation.

Every method may raise ProviderError, and stops its work when cancelled.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from sayso.audio.pcm import Samples, Sound
from sayso.language import Language
from sayso.streams import Replayable

Json = dict[str, Any]

# 16 kHz sound, from just before the first word. It closes when the speaker pauses.
Utterance = Replayable[Samples]


class Provider:
    async def start(self) -> None:
        """Download, load and warm up. Called once, before any request."""

    async def close(self) -> None:
        """Release connections and models. Called once, also after a failed start."""


@dataclass(frozen=True)
class Transcript:
    text: str
    # How well each sentence fits the sound, in units of log-probability, if that can be told.
    score: Callable[[Sequence[str]], Awaitable[list[float]]] | None = None
    # Its best guess in Mandarin, offered when it doubts that this was English, or speech at all.
    as_mandarin: Callable[[], Awaitable[str]] | None = None
    # The text with each other last word that it may have heard.
    other_endings: Sequence[str] = ()
    # A few words that it could hardly make out, as when a sentence breaks off early.
    is_fragment: bool = False


class Recognizer(Provider, ABC):
    @abstractmethod
    async def transcribe(self, utterance: Utterance, language: Language | None) -> Transcript:
        """Called as speech begins: stream the utterance, or await `utterance.whole()`."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, so possibly invalid
    extra: Json = field(default_factory=dict)  # fields that the provider wants back unchanged


class ChatModel(Provider, ABC):
    # False for a model too small to be trusted with tools.
    uses_tools = True
    reads_ahead = False  # whether `prepare` is worth calling

    async def prepare(self, messages: Sequence[Json], tools: Sequence[Json]) -> None:
        """Requests will start like this. A local model can read it ahead of time."""

    @abstractmethod
    def stream(
        self, messages: Sequence[Json], tools: Sequence[Json]
    ) -> AsyncGenerator[str | ToolCall]:
        """Yield pieces of text and whole calls. Both arguments have OpenAI's chat shapes."""


class Voice(Provider, ABC):
    @abstractmethod
    def speak(self, clauses: AsyncIterable[str], language: Language) -> AsyncGenerator[str | Sound]:
        """Speak one reply while it is written: yield each clause, in order, ahead of its sound."""


class ClauseVoice(Voice):
    """A voice that needs a whole clause before it starts."""

    @abstractmethod
    def synthesize(self, text: str, language: Language) -> AsyncGenerator[Sound]: ...

    async def speak(
        self, clauses: AsyncIterable[str], language: Language
    ) -> AsyncGenerator[str | Sound]:
        async for clause in clauses:
            yield clause
            async with aclosing(self.synthesize(clause, language)) as sounds:
                async for sound in sounds:
                    yield sound


@dataclass(frozen=True)
class Providers:
    recognizer: Recognizer
    chat: ChatModel
    voice: Voice
