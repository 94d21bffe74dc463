"""A switchboard that also reaches the devices on the other servers."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import asdict
from itertools import islice
from typing import Any

import psycopg
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from sayso.conversation.switchboard import Line, Offline, Switchboard, ToolListing
from sayso.errors import SaysoError
from sayso.fleet.peers import FleetPeers
from sayso.fleet.requests import Requests
from sayso.fleet.session import Session, open_session, send
from sayso.ports import Json
from sayso.storage.postgres import place_of, reason_of
from sayso.storage.presence import PresenceStore
from sayso.tasks import alongside
from sayso.tools.toolbox import Call

log = logging.getLogger(__name__)

RETRY_S = 1
MACS_PER_REPORT = 500

_DATABASE_ERRORS = (psycopg.Error, SQLAlchemyError)


class FleetSwitchboard(Switchboard):
    """A device on this server is reached with no help from the database."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self.peers = FleetPeers(engine)
        self._presence = PresenceStore(engine)
        self._requests: Requests | None = None  # None while the database is lost
        self._since: dict[str, float] = {}
        self._unreported: set[str] = set()
        self._has_news = asyncio.Event()
        self._has_joined = asyncio.Event()

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        """Be one of the fleet for as long as the block runs. Raises SaysoError."""
        async with alongside(self._stay()):
            await self._has_joined.wait()
            yield

    @contextmanager
    def connected(self, mac: str, line: Line) -> Iterator[None]:
        self._since[mac] = time.monotonic()
        self._note(mac)
        try:
            with super().connected(mac, line):
                yield
        finally:
            if mac not in self._lines:
                self._since.pop(mac, None)
                self._note(mac)

    async def online(self) -> set[str]:
        if requests := self._requests:
            with suppress(SQLAlchemyError):
                others = await asyncio.to_thread(self._presence.elsewhere, requests.number)
                return others.union(self.here())
        return await super().online()

    async def tools(self, mac: str) -> list[ToolListing]:
        if mac in self._lines:
            return await super().tools(mac)
        return [ToolListing(**tool) for tool in await self._ask(mac, do="tools")]

    async def call(self, mac: str, call: Call) -> str:
        if mac in self._lines:
            return await super().call(mac, call)
        return str(await self._ask(mac, do="call", name=call.name, arguments=call.arguments))

    async def announce(self, mac: str, text: str, ring_s: float | None = None) -> bool:
        if mac in self._lines:
            return await super().announce(mac, text, ring_s)
        return bool(await self._ask(mac, do="announce", text=text, ring_s=ring_s))

    async def hang_up(self, mac: str) -> None:
        if mac in self._lines:
            return await super().hang_up(mac)
        with suppress(Offline):
            await self._ask(mac, do="hang_up")

    async def _ask(self, mac: str, **request: object) -> Any:
        cut_off = Offline(f"The device {mac} is not on this server, and the database is down.")
        if (requests := self._requests) is None:
            raise cut_off
        try:
            server = await asyncio.to_thread(self._presence.holder, mac)
        except SQLAlchemyError as error:
            raise cut_off from error
        if server is None:
            raise Offline(f"The device {mac} is not connected.")
        return await requests.ask(server, {"mac": mac, **request})

    async def _serve(self, request: Json) -> object:
        """Only for devices that are here, so that no request goes round in a circle."""
        if "topic" in request:
            return await self.peers.serve(request)
        mac = request["mac"]
        match request["do"]:
            case "tools":
                return [asdict(tool) for tool in await super().tools(mac)]
            case "call":
                return await super().call(mac, Call(request["name"], request["arguments"]))
            case "announce":
                return await super().announce(mac, request["text"], request["ring_s"])
            case "hang_up":
                await super().hang_up(mac)
                return None
        raise SaysoError("The device's server runs another version of Sayso.")

    async def _stay(self) -> None:
        while True:
            try:
                async with open_session(self._engine) as session:
                    await self._take_part(session)
            except _DATABASE_ERRORS as error:
                if not self._has_joined.is_set():
                    place = place_of(self._engine.url)
                    raise SaysoError(f"Cannot listen to {place}: {reason_of(error)}.") from error
            await asyncio.sleep(RETRY_S)

    async def _take_part(self, session: Session) -> None:
        await asyncio.to_thread(self._presence.sweep)
        log.info("Joined the fleet on %s as server %d.", place_of(self._engine.url), session.number)
        self._note(*self._lines)
        try:
            async with asyncio.TaskGroup() as group:
                requests = self._requests = Requests(
                    self._engine, session.number, self._serve, group
                )
                self._has_joined.set()
                group.create_task(requests.watch())
                group.create_task(self.peers.take_part(requests))
                group.create_task(self._report(session.number))
                try:
                    await session.listen(lambda message: self._receive(requests, message))
                finally:
                    self._requests = None
                    requests.close()
        except* _DATABASE_ERRORS as errors:
            log.warning("Lost the database, and trying again: %s.", reason_of(errors.exceptions[0]))

    def _receive(self, requests: Requests, message: Json) -> None:
        match message:
            case {"moved": list(macs)}:
                self._note(*self._lines.keys() & macs)  # it may have come back since
            case {"from": int(server), "topic": str(topic), "notice": dict(notice)}:
                self.peers.receive(server, topic, notice)
            case _:
                requests.receive(message)

    def _note(self, *macs: str) -> None:
        self._unreported.update(macs)
        self._has_news.set()

    async def _report(self, number: int) -> None:
        """Tell the database who is here, and end the older link of a device that has two."""
        while await self._has_news.wait():
            self._has_news.clear()
            while macs := list(islice(self._unreported, MACS_PER_REPORT)):
                self._unreported.difference_update(macs)
                since = {mac: self._since.get(mac) for mac in macs}
                holders = await asyncio.to_thread(self._presence.report, number, since)
                moved: dict[int, list[str]] = {}
                for mac, (newest, *older) in holders.items():
                    if newest == number:
                        for server in older:
                            moved.setdefault(server, []).append(mac)
                    elif number in older and since[mac] == self._since.get(mac):
                        await super().hang_up(mac)
                for server, theirs in moved.items():
                    await send(self._engine, server, {"moved": theirs})
