"""Questions about a photo, put to any chat service that takes images in OpenAI's way."""

import asyncio
import base64
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from sayso.config import ProviderConfig
from sayso.deciding.chat.markup import MarkupFilter
from sayso.errors import ProviderError, SaysoError
from sayso.providers.chat.openai import OpenAIChat
from sayso.providers.chat.presets import PRESETS

TIMEOUT_S = 25  # a stock device waits for 30
MAX_ANSWER_CHARACTERS = 1200  # even escaped, this fits a stock device's 8 KB

_INSTRUCTIONS = "Answer in the language of the question, in at most three plain sentences."


class Vision:
    def __init__(self, config: ProviderConfig) -> None:
        """Raises SaysoError."""
        if config.provider not in PRESETS:
            raise SaysoError(f"[vision] needs one of these providers: {', '.join(PRESETS)}.")
        self._chat = OpenAIChat(config)
        self._timeout_s = config.timeout_s or TIMEOUT_S

    async def look(self, photo: bytes, media_type: str, question: str) -> str:
        """Raises ProviderError."""
        address = f"data:{media_type};base64,{base64.b64encode(photo).decode()}"
        content = [
            {"type": "image_url", "image_url": {"url": address}},
            {"type": "text", "text": f"{question}\n\n{_INSTRUCTIONS}"},
        ]
        stream = self._chat.stream([{"role": "user", "content": content}], [])
        answer, markup = "", MarkupFilter()
        try:
            async with asyncio.timeout(self._timeout_s), aclosing(stream):
                async for piece in stream:
                    answer += markup.feed(piece) if isinstance(piece, str) else ""
                    if len(answer) > MAX_ANSWER_CHARACTERS:
                        break
        except TimeoutError as error:
            raise ProviderError("The vision model did not answer in time.") from error
        if not (answer := (answer + markup.finish()).strip()):
            raise ProviderError("The vision model gave no answer.")
        return answer[:MAX_ANSWER_CHARACTERS]

    async def aclose(self) -> None:
        await self._chat.close()


@asynccontextmanager
async def open_vision(config: ProviderConfig | None) -> AsyncIterator[Vision | None]:
    """With no [vision] table there is none: photos go nowhere that the owner has not named."""
    if config is None:
        yield None
    else:
        with config.placing_errors():
            vision = Vision(config)
        async with aclosing(vision):
            yield vision
