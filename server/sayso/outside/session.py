"""One live connection to a server, whichever revision of MCP it speaks."""

import asyncio
import json
import logging
import re
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from importlib.metadata import version
from typing import Any

from mcp import Client, MCPError, types
from mcp.client import Transport
from mcp.client.subscriptions import SubscriptionLost
from mcp.shared.exceptions import MCPDeprecationWarning
from mcp.shared.message import SessionMessage
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from sayso.outside.abilities import WATCH, Ability, OnProgress
from sayso.outside.transports import tapped
from sayso.plain import is_plain
from sayso.ports import Json
from sayso.tasks import alongside
from sayso.tools.toolbox import ToolError, is_schema
from sayso.tools.trace import Direction, Trace, mask

START_S = 120  # npx and uvx download the server first
ANSWER_S = 20
SILENT_CALL_S = 600  # each report of progress starts this afresh
CHECK_EVERY_S = 30
MIN_RELIST_GAP_S = 0.25
MAX_PAGES = 100
MAX_LISTED = 1000
MAX_NAME_CHARACTERS = 128
MAX_DESCRIPTION_CHARACTERS = 600
MAX_ABILITY_BYTES = 16_000
MAX_RESULT_CHARACTERS = 100_000

_CLIENT = types.Implementation(name="sayso", version=version("sayso"))
_URI = {"uri": {"type": "string"}}

# These log whole URLs and messages. Sayso reports the same failures with the secrets masked.
for _name in ("mcp.client", "mcp.shared", "client", "httpx2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)
# Older servers know no other way to subscribe.
warnings.filterwarnings("ignore", "resources/(un)?subscribe", MCPDeprecationWarning)


class Session:
    def __init__(self, name: str, trace: Trace, secrets: Sequence[str] = ()) -> None:
        self.name = name
        self.abilities: list[Ability] = []
        self._trace = trace
        self._secrets = secrets
        self._look_again = asyncio.Event()
        self._ended = asyncio.Event()
        self._calls = 0
        self._watchers: list[tuple[str, Callable[[], None]]] = []

    async def run(
        self, transport: Transport, mode: str, on_listed: Callable[[], None], is_bridge: bool
    ) -> None:
        """Keep `abilities` current. Returns or raises once the connection is of no more use."""
        client = self._client = Client(
            tapped(transport, self._note, self._end),
            mode=mode,
            client_info=_CLIENT,
            message_handler=self._on_notification,
            cache=None,
            validate_tool_results=False,
        )
        async with asyncio.timeout(START_S) as start, client, alongside(self._listen()):
            start.reschedule(None)
            if is_bridge:
                given = client.server_info.name if client.server_info else ""
                self.name += ":" + re.sub(r"[^\w.-]+", "-", given)[:64]
            while not self._ended.is_set():
                self._look_again.clear()
                await self._list()
                on_listed()
                await asyncio.sleep(MIN_RELIST_GAP_S)
                with suppress(TimeoutError):
                    async with asyncio.timeout(CHECK_EVERY_S):
                        await self._look_again.wait()

    async def watch(
        self, uri: str, on_begun: Callable[[], None], on_change: Callable[[], None]
    ) -> None:
        """Runs until it is cancelled or the connection is lost. Raises ToolError."""
        with self._as_tool_errors():
            if self._is_modern:
                async with self._client.listen(resource_subscriptions=[uri]) as changes:
                    on_begun()
                    with suppress(SubscriptionLost):
                        async for _ in changes:
                            on_change()
            else:
                async with self._subscribed(uri, on_change):
                    on_begun()
                    await self._ended.wait()

    @asynccontextmanager
    async def _subscribed(self, uri: str, on_change: Callable[[], None]) -> AsyncIterator[None]:
        async with asyncio.timeout(ANSWER_S):
            await self._client.subscribe_resource(uri)
        self._watchers.append((uri, on_change))
        try:
            yield
        finally:
            self._watchers.remove((uri, on_change))
            if all(uri != other for other, _ in self._watchers):
                with suppress(MCPError, TimeoutError, RuntimeError):
                    async with asyncio.timeout(1):
                        await self._client.unsubscribe_resource(uri)

    @property
    def _is_modern(self) -> bool:
        return self._client.protocol_version in MODERN_PROTOCOL_VERSIONS

    def _note(self, direction: Direction, message: SessionMessage) -> None:
        if self._trace.is_followed:
            plain = message.message.model_dump(by_alias=True, exclude_unset=True, mode="json")
            self._trace.note(self.name, direction, plain, self._secrets)

    def _end(self) -> None:
        self._ended.set()
        self._look_again.set()

    async def _on_notification(self, message: object) -> None:
        if isinstance(message, types.ResourceUpdatedNotification):
            for uri, on_change in self._watchers:
                if message.params.uri.startswith(uri):
                    on_change()
        elif getattr(message, "method", "").endswith("/list_changed"):
            self._look_again.set()

    async def _listen(self) -> None:
        """The newest revision tells of changes only on request. Without it, the check remains."""
        if not self._is_modern:
            return
        with suppress(MCPError, RuntimeError):
            async with self._client.listen(
                tools_list_changed=True, prompts_list_changed=True, resources_list_changed=True
            ) as changes:
                async for _ in changes:
                    self._look_again.set()
        self._look_again.set()

    async def _list(self) -> None:
        """Also the sign of life, since the newest revision has no ping."""
        client, has = self._client, self._client.server_capabilities
        try:
            async with asyncio.timeout(ANSWER_S):
                tools = await _all(has.tools, client.list_tools, "tools")
                prompts = await _all(has.prompts, client.list_prompts, "prompts")
                resources = await _all(has.resources, client.list_resources, "resources")
                resources += await _all(
                    has.resources, client.list_resource_templates, "resource_templates"
                )
        except TimeoutError:
            if self._calls:  # many servers do one thing at a time
                return
            raise
        listed = [*map(self._tool, tools), *map(self._prompt, prompts), *self._readers(resources)]
        self.abilities = await asyncio.to_thread(lambda: list(filter(_is_usable, listed)))

    def _ability(self, name: str, about: str, schema: Json, only_reads: bool, run: Any) -> Ability:
        about = " ".join(about.split())[:MAX_DESCRIPTION_CHARACTERS]
        return Ability(self.name, name, about, schema, only_reads, run and partial(self._run, run))

    def _tool(self, tool: types.Tool) -> Ability:
        only_reads = bool(tool.annotations and tool.annotations.read_only_hint)
        run = partial(self._call_tool, tool.name)
        return self._ability(tool.name, tool.description or "", tool.input_schema, only_reads, run)

    def _prompt(self, prompt: types.Prompt) -> Ability:
        arguments = prompt.arguments or []
        schema = _schema(
            {a.name: {"type": "string", "description": a.description or ""} for a in arguments},
            [a.name for a in arguments if a.required],
        )
        about = f"{prompt.description or ''} (Gives a prompt to answer for the user.)"
        run = partial(self._get_prompt, prompt.name)
        return self._ability(f"prompt_{prompt.name}", about, schema, True, run)

    def _readers(self, resources: list[Any]) -> Iterator[Ability]:
        if not resources:
            return
        index = "; ".join(
            f"{each.name} ({getattr(each, 'uri', None) or each.uri_template})" for each in resources
        )
        about = f"Read by its uri, or list all with no uri: {index}"
        yield self._ability("read_resource", about, _schema(_URI), True, partial(self._read, index))
        if (has := self._client.server_capabilities.resources) and has.subscribe:
            about = f"Tell the user whenever it changes, or stop telling: {index}"
            schema = _schema(_URI | {"stop": {"type": "boolean"}}, ["uri"])
            yield self._ability(WATCH, about, schema, True, None)

    async def _run(
        self,
        request: Callable[[Json, OnProgress], Awaitable[str]],
        arguments: Json,
        on_progress: OnProgress,
    ) -> str:
        def progressed(report: str) -> None:
            with suppress(RuntimeError):  # the report came after the end
                silence.reschedule(asyncio.get_running_loop().time() + SILENT_CALL_S)
            on_progress(report)

        self._calls += 1
        try:
            with self._as_tool_errors():
                async with asyncio.timeout(SILENT_CALL_S) as silence:
                    return (await request(arguments, progressed))[:MAX_RESULT_CHARACTERS]
        finally:
            self._calls -= 1

    @contextmanager
    def _as_tool_errors(self) -> Iterator[None]:
        try:
            yield
        except MCPError as error:
            self._look_again.set()  # the server may have restarted and forgotten us
            raise ToolError(mask(error.message, self._secrets)) from None
        except TimeoutError:
            raise ToolError(f"{self.name} did not answer.") from None
        except ValidationError, RuntimeError:
            raise ToolError(f"{self.name} gave no usable answer.") from None

    async def _call_tool(self, name: str, arguments: Json, on_progress: OnProgress) -> str:
        async def progressed(progress: float, total: float | None, message: str | None) -> None:
            share = f"{progress / total:.0%}" if total else f"step {progress:g}"
            on_progress(f"{share} {message or ''}".strip()[:200])

        result = await self._client.call_tool(name, arguments, progress_callback=progressed)
        text = _text(result.content)
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise ToolError(mask(text, self._secrets) or "The tool failed.")
        return text

    async def _get_prompt(self, name: str, arguments: Json, _: OnProgress) -> str:
        prompt = await self._client.get_prompt(name, arguments)
        return _text(message.content for message in prompt.messages)

    async def _read(self, index: str, arguments: Json, _: OnProgress) -> str:
        if not arguments.get("uri"):
            return index
        return _text((await self._client.read_resource(arguments["uri"])).contents)


async def _all(capability: object, page_at: Callable[..., Awaitable[Any]], key: str) -> list[Any]:
    found: list[Any] = []
    cursor = None
    for _ in range(MAX_PAGES if capability else 0):
        try:
            page = await page_at(cursor=cursor)
        except MCPError as error:
            if key == "tools" or error.code == types.CONNECTION_CLOSED:
                raise
            break  # servers often declare more than they can list
        found += getattr(page, key)
        if not (cursor := page.next_cursor) or len(found) >= MAX_LISTED:
            break
    return found[:MAX_LISTED]


def _is_usable(ability: Ability) -> bool:
    """A model's service would refuse every request that held a bad schema."""
    fits = len(ability.name) <= MAX_NAME_CHARACTERS and ability.size <= MAX_ABILITY_BYTES
    return fits and is_plain(ability.schema) and is_schema(json.dumps(ability.schema))


def _schema(properties: Json, required: Sequence[str] = ()) -> Json:
    return {"type": "object", "properties": properties, "required": list(required)}


def _text(parts: Iterable[Any]) -> str:
    """Pictures and sound are only named."""
    contents = (getattr(part, "resource", part) for part in parts)
    return "\n".join(
        each.text if hasattr(each, "text") else f"[{getattr(each, 'uri', None) or each.type}]"
        for each in contents
    )
