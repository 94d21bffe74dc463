"""The one client for every server that speaks OpenAI's chat protocol."""

import asyncio
import logging
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from typing import Literal

import aiohttp
from pydantic import Field

from sayso.config import ProviderConfig
from sayso.errors import SaysoError
from sayso.language import Language
from sayso.ports import ChatModel, Json, ToolCall
from sayso.providers.chat.presets import PRESETS
from sayso.providers.chat.prompted_tools import with_tools_in_prompt
from sayso.providers.chat.reasoning import UnopenedReasoning, always_thinks
from sayso.providers.chat.stream import BadStream, Completion, PartialCall, ReportedError
from sayso.providers.http import HttpOptions, HttpProvider, Refused, read_options

log = logging.getLogger(__name__)

LAST_BYTES_S = 0.05

ToolUse = Literal["native", "prompt", "none"]

_ABOUT_THINKING = re.compile("think|reasoning|思考", re.IGNORECASE)
_NO_FUNCTION_CALLING = re.compile(
    r"(?:not|n't) support\w* (?:for )?(?:tool|function)"
    r"|(?:tools?|function)[ _]?(?:call\w*|use)? (?:is |are )?(?:not |un)supported"
    r"|enable-auto-tool-choice|--jinja|不支持.{0,6}(?:工具|函数|function|tool)",
    re.IGNORECASE,
)


class ChatOptions(HttpOptions):
    tools: ToolUse = "native"
    thinking: bool = False  # true leaves it to the service
    body: Json = Field(default_factory=dict)  # added to every request


class OpenAIChat(HttpProvider, ChatModel):
    def __init__(self, config: ProviderConfig, language: Language | None = None) -> None:
        self._options = read_options(config, ChatOptions)
        self._preset = PRESETS[config.provider]
        super().__init__(config, self._preset.service)
        self._model = config.model or self._preset.model
        if not self._model and self.is_vendor:
            raise SaysoError(f'Provider "{config.provider}" needs a model; add model = "...".')
        any_server = config.provider == "openai" and not self.is_vendor
        switches = () if any_server or self._options.thinking else self._preset.thinking_off
        self._switches = [*switches, {}]
        self._prompts_tools = self._options.tools == "prompt"
        self._reasons_unopened = not self.is_vendor and always_thinks(self._model)
        self.uses_tools = self._options.tools != "none"
        # Marks what this service attached to a call, so that a fallback is never sent it.
        self._own = f"from {self.address}"

    async def stream(
        self, messages: Sequence[Json], tools: Sequence[Json]
    ) -> AsyncGenerator[str | ToolCall]:
        while True:
            switch, prompted = self._switches[0], self._prompts_tools
            try:
                async with aclosing(self._complete(self._request(messages, tools))) as items:
                    async for item in items:
                        yield item
                return
            except Refused as refusal:
                if (
                    switch
                    and refusal.status in (400, 422)
                    and _ABOUT_THINKING.search(refusal.detail)
                ):
                    self._switches = [other for other in self._switches if other != switch]
                elif tools and not prompted and _NO_FUNCTION_CALLING.search(refusal.detail):
                    log.warning("%s has no function calling; using the prompt.", self._model)
                    self._prompts_tools = True
                else:
                    raise

    def _request(self, messages: Sequence[Json], tools: Sequence[Json]) -> Json:
        request = self._switches[0] | self._options.body | {"stream": True}
        if self._model:
            request["model"] = self._model
        if tools and self._prompts_tools:
            return request | {"messages": with_tools_in_prompt(messages, tools)}
        if tools:
            request["tools"] = list(tools)
        return request | {"messages": [self._replayed(message) for message in messages]}

    def _replayed(self, message: Json) -> Json:
        if not message.get("tool_calls"):
            return message
        calls, reasoning = [], ""
        for call in message["tool_calls"]:
            own = call.get(self._own, {"fields": self._preset.foreign_call, "reasoning": ""})
            calls.append(own["fields"] | {key: call[key] for key in ("id", "type", "function")})
            reasoning += own["reasoning"]
        wanted = reasoning or self._preset.wants_reasoning_back
        return (
            message | {"tool_calls": calls} | ({"reasoning_content": reasoning} if wanted else {})
        )

    async def _complete(self, request: Json) -> AsyncGenerator[str | ToolCall]:
        completion, unopened = Completion(), UnopenedReasoning(self._reasons_unopened)
        async with self.post("chat/completions", json=request) as response:
            while not completion.done:
                data = await response.content.readany()
                text = self._read(completion, data or b"\n")
                if text := unopened.feed(text, completion.has_reasoning):
                    yield text
                self._reasons_unopened |= unopened.was_found
                if not data:
                    break
            # A connection is kept only if its answer was read to the end.
            with suppress(TimeoutError, aiohttp.ClientError):
                async with asyncio.timeout(LAST_BYTES_S):
                    await response.content.readany()
        if completion.prompt_tokens:
            log.debug("Prompt tokens: %s read, %s from the cache.", *completion.prompt_tokens)
        if not completion.done and not completion.finish_reason:
            raise self.failure("sent no complete chat stream; check base_url and the network")
        if completion.finish_reason in ("content_filter", "sensitive"):
            raise self.failure("withheld its answer under its content rules")
        if completion.calls and completion.finish_reason == "length":
            raise self.failure("ran out of tokens in a tool call; raise max_tokens or the context")
        # Text that ran out of tokens before the closing tag is still reasoning.
        if completion.finish_reason != "length":
            self._reasons_unopened = unopened.was_found
            if rest := unopened.finish():
                yield rest
        for call in completion.calls:
            yield self._whole(call, completion.reasoning if call is completion.calls[0] else "")

    def _read(self, completion: Completion, data: bytes) -> str:
        try:
            return completion.feed(data)
        except ReportedError as error:
            raise self.failure(f"failed while answering ({self.quote(error.args[0])})") from None
        except BadStream as error:
            raise self.failure(
                "sent something that is not a chat stream; check base_url"
            ) from error

    def _whole(self, call: PartialCall, reasoning: str) -> ToolCall:
        extra = {self._own: {"fields": call.extra, "reasoning": reasoning}}
        return ToolCall(call.id, call.name, call.arguments or "{}", extra)
