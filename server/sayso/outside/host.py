"""Keeps the owner's servers connected, and is the one way to them for the rest of Sayso."""

import asyncio
import importlib
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from sqlalchemy.exc import SQLAlchemyError

from sayso.errors import SaysoError
from sayso.outside.abilities import Ability
from sayso.outside.definitions import MAX_SERVERS, Definition, Kind, read_entries
from sayso.ports import Json
from sayso.storage.mcp import MAX_NAME_CHARACTERS, WHOLE_SERVER, McpStore, Rule, Rules
from sayso.tools.toolbox import Call, Tool, Toolbox, ToolError
from sayso.tools.trace import Trace, mask

if TYPE_CHECKING:
    from sayso.outside.session import Session

log = logging.getLogger(__name__)

REREAD_S = 1  # the command line and other servers change the database too
FIRST_RETRY_S = 0.5
LAST_RETRY_S = 30
SETTLE_S = 30
MAX_BRIDGES = 64
OWNER_CALL_S = 3600

State = Literal["starting", "connected", "failed", "off"]


@dataclass(frozen=True)
class ToolReport:
    name: str
    description: str
    schema: Json
    only_reads: bool
    rule: Rule  # the one in force
    own_rule: Rule | None


@dataclass(frozen=True)
class ServerReport:
    name: str
    transport: Kind | Literal["bridge"]
    state: State
    problem: str
    rule: Rule | None
    tools: list[ToolReport]


@dataclass(eq=False)
class _Server:
    name: str
    transport: Kind | Literal["bridge"]
    state: State = "starting"
    problem: str = ""
    session: Session | None = None
    entry: Json = field(default_factory=dict)
    task: asyncio.Task[None] | None = None
    borrowed: list[Ability] = field(default_factory=list)  # of a bridge on another of the fleet

    @property
    def abilities(self) -> list[Ability]:
        return self.session.abilities if self.session else self.borrowed


class McpHost:
    """Names, descriptions and problems in its reports are other people's text."""

    def __init__(self, store: McpStore, trace: Trace) -> None:
        self.trace = trace
        self.abilities: dict[str, Ability] = {}  # by full name, with none that is denied
        self.changed = asyncio.Event()
        self._store = store
        self._servers: list[_Server] = []
        self._elsewhere: list[_Server] = []
        self._rules: Rules = {}
        self._has_read = False

    async def run(self, only: str | None = None) -> None:
        """Keep every server connected, or only the one named."""
        async with asyncio.TaskGroup() as group:
            while True:
                with suppress(SQLAlchemyError):  # what runs goes on running
                    self._rules = await asyncio.to_thread(self._store.rules)
                    entries = await asyncio.to_thread(self._store.entries)
                    await self._follow(
                        {n: e for n, e in entries.items() if only in (None, n)}, group
                    )
                await asyncio.sleep(REREAD_S)

    async def settled(self) -> None:
        """Wait until every server has connected or failed once, but not for one that hangs."""
        deadline = time.monotonic() + SETTLE_S
        while not self._has_read or any(s.state == "starting" for s in self._servers):
            if time.monotonic() > deadline:
                return
            await asyncio.sleep(0.05)

    async def servers(self) -> list[ServerReport]:
        rules = await asyncio.to_thread(self._store.rules)
        return [_report(server, rules) for server in (*self._servers, *self._elsewhere)]

    async def definitions(self) -> str:
        """The `mcpServers` JSON, secrets included."""
        entries = await asyncio.to_thread(self._store.entries)
        return json.dumps({"mcpServers": entries}, indent=2, ensure_ascii=False)

    async def define(self, text: str, keep_others: bool = False) -> list[str]:
        """Save `mcpServers` JSON, all or nothing, and return its names. Raises SaysoError."""
        entries = read_entries(text)
        others = await asyncio.to_thread(self._store.entries) if keep_others else {}
        if len(others | entries) > MAX_SERVERS:
            raise SaysoError(f"There can be at most {MAX_SERVERS} MCP servers.")
        await asyncio.to_thread(self._store.save, entries, keep_others)
        return list(entries)

    async def set_rule(self, server: str, tool: str | None, rule: Rule | None) -> None:
        """With no tool it is the server's; with no rule the default returns. Raises SaysoError."""
        names = server + (tool or "")
        if max(len(server), len(tool or "")) > MAX_NAME_CHARACTERS or not names.isprintable():
            raise SaysoError(f"A name is one line of at most {MAX_NAME_CHARACTERS} characters.")
        await asyncio.to_thread(self._store.set_rule, server, tool or WHOLE_SERVER, rule)

    async def permitted(self, full_name: str) -> tuple[Ability, Rule]:
        """As things stand at this moment. Raises ToolError."""
        self._rules = await asyncio.to_thread(self._store.rules)
        self._collect()
        if ability := self.abilities.get(full_name):
            return ability, ability.rule(self._rules)
        if any(each.full_name == full_name for each in self._all_abilities()):
            raise ToolError("The owner has denied this tool.")
        raise ToolError(f"There is no tool named {full_name} at the moment.")

    async def call(self, server: str, call: Call) -> str:
        """The owner's own call, which needs no approval. Raises ToolError."""
        if self.session(server) is None and all(s.name != server for s in self._elsewhere):
            problems = [each.problem for each in self._servers if each.name == server]
            raise ToolError(" ".join([f"No MCP server named {server!r} is connected.", *problems]))
        ability, _ = await self.permitted(f"{server}__{call.name}")
        if (run := ability.run) is None:
            raise ToolError("Only a device can watch a resource.")
        tool = Tool(
            call.name, "", ability.schema, lambda a: run(a, lambda _: None), timeout_s=OWNER_CALL_S
        )
        return await Toolbox([tool]).call(call)

    def session(self, server: str) -> Session | None:
        return next((s.session for s in reversed(self._servers) if s.name == server), None)

    async def bridge(
        self, token_name: str, frames: AsyncIterator[str], send: Callable[[str], Awaitable[None]]
    ) -> None:
        """Use a server that has dialled in, for as long as it lasts. Raises SaysoError."""
        if sum(server.transport == "bridge" for server in self._servers) >= MAX_BRIDGES:
            raise SaysoError(f"At most {MAX_BRIDGES} bridges can be connected.")
        server = _Server(token_name, "bridge")
        self._servers.append(server)
        try:
            await _import_sdk()
            from sayso.outside.session import Session
            from sayso.outside.transports import over_frames

            session = Session(token_name, self.trace)
            transport = over_frames(frames, send)
            await session.run(transport, "legacy", lambda: self._listed(server, session), True)
        except Exception as error:  # noqa: BLE001
            log.warning("MCP bridge %r was dropped. %s", server.name, _cause(error))
        finally:
            self._servers.remove(server)
            self._collect()

    def bridged(self) -> list[Ability]:
        """Of the bridges that dialled this very process."""
        return [each for s in self._servers if s.transport == "bridge" for each in s.abilities]

    def borrow(self, abilities: Iterable[Ability]) -> None:
        """All those of the bridges on the fleet's other servers."""
        self._elsewhere = [
            _Server(name, "bridge", "connected", borrowed=list(its))
            for name, its in groupby(abilities, lambda each: each.server)
        ]
        self._collect()

    async def _follow(self, entries: dict[str, Json], group: asyncio.TaskGroup) -> None:
        for server in [s for s in self._servers if s.entry and s.entry != entries.get(s.name)]:
            self._servers.remove(server)
            self._collect()
            if server.task:
                server.task.cancel()
                await asyncio.wait([server.task])  # its successor may need what it holds
        for name in sorted(entries.keys() - {s.name for s in self._servers if s.entry}):
            definition = Definition.model_validate(entries[name])
            server = _Server(name, definition.kinds[0], entry=entries[name])
            self._servers.append(server)
            if definition.is_on:
                server.task = group.create_task(self._keep_connected(server, definition))
            else:
                server.state = "off"
        self._has_read = True
        self._collect()

    async def _keep_connected(self, server: _Server, definition: Definition) -> None:
        await _import_sdk()
        delay_s = FIRST_RETRY_S
        while True:
            began_at, problems = time.monotonic(), []
            for kind, mode in _ways(definition):
                problems.append(await self._connect(server, definition, kind, mode))
                if server.state == "connected":
                    del problems[:-1]
                    break
            cause, clue = problems[0]
            if server.state != "failed":
                log.warning("MCP server %r failed; see `sayso mcp list`. %s", server.name, cause)
            if server.state == "connected" and time.monotonic() - began_at > LAST_RETRY_S:
                delay_s = FIRST_RETRY_S
            server.state, server.problem, server.session = "failed", f"{cause} {clue}".strip(), None
            self._collect()
            await asyncio.sleep(delay_s)
            delay_s = min(2 * delay_s, LAST_RETRY_S)

    async def _connect(
        self, server: _Server, definition: Definition, kind: Kind, mode: str
    ) -> tuple[str, str]:
        """Return why it ended: in our words, and in the server's."""
        from sayso.outside.session import Session
        from sayso.outside.transports import Dialler

        try:
            definition = definition.expanded()
            secrets = definition.secrets()
        except (SaysoError, ValueError) as error:
            return _cause(error), ""
        dialler, session = Dialler(definition), Session(server.name, self.trace, secrets)

        def on_listed() -> None:
            server.transport = kind
            self._listed(server, session)

        try:
            await session.run(dialler.transport(kind), mode, on_listed, False)
            cause = "The connection ended."
        except Exception as error:  # noqa: BLE001
            cause = _cause(error)
        return cause, mask(dialler.clue, secrets)[:300]

    def _listed(self, server: _Server, session: Session) -> None:
        if server.state != "connected":
            log.info("MCP server %r has %d tools.", session.name, len(session.abilities))
        server.name, server.session = session.name, session
        server.state, server.problem = "connected", ""
        self._collect()

    def _all_abilities(self) -> list[Ability]:
        return [each for s in (*self._elsewhere, *self._servers) for each in s.abilities]

    def _collect(self) -> None:
        """Of two with one name the newer wins, as when a bridge dials again."""
        newest = {each.full_name: each for each in self._all_abilities()}
        usable = {name: each for name, each in newest.items() if each.rule(self._rules) != "deny"}
        if usable != self.abilities:
            self.changed.set()
        self.abilities = usable


async def _import_sdk() -> None:
    """It takes half a second, which a server with no use for it does not spend."""
    await asyncio.to_thread(importlib.import_module, "sayso.outside.session")


def _ways(definition: Definition) -> list[tuple[Kind, str]]:
    """Some older programs die of the newest revision's first request."""
    modes = {"stdio": ["auto", "legacy"], "http": ["auto"], "sse": ["legacy"]}
    return [(kind, mode) for kind in definition.kinds for mode in modes[kind]]


def _cause(error: BaseException) -> str:
    """Other people's messages are left out, since they quote URLs and tokens."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, SaysoError):
        return str(error)
    if isinstance(error, TimeoutError):
        return "It did not answer in time."
    if isinstance(error, FileNotFoundError | PermissionError):
        return f"Its command cannot be run: {error.strerror}."
    kind = type(error).__name__
    if kind in ("ConnectError", "ConnectTimeout"):
        return "Its address cannot be reached."
    return f"The connection failed ({kind})."


def _report(server: _Server, rules: Rules) -> ServerReport:
    tools = [
        ToolReport(
            each.name,
            each.description,
            each.schema,
            each.only_reads,
            each.rule(rules),
            rules.get((each.server, each.name)),
        )
        for each in server.abilities
    ]
    rule = rules.get((server.name, WHOLE_SERVER))
    return ServerReport(server.name, server.transport, server.state, server.problem, rule, tools)
