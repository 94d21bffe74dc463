"""What each server tells the others about things that live in its process, such as a bridge."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Engine

from sayso.conversation.switchboard import Offline
from sayso.errors import SaysoError
from sayso.fleet.requests import LOST, Requests
from sayso.fleet.session import HEARTBEAT_S, send
from sayso.ports import Json
from sayso.storage.presence import PresenceStore

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Topic:
    notice: Callable[[], Json]
    on_notices: Callable[[Mapping[int, Json]], None]
    serve: Callable[[Json], Awaitable[object]]


class FleetPeers:
    """Implements `outside.peers.Peers`. A notice lasts as long as its server's session."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._topics: dict[str, _Topic] = {}
        self._notices: dict[str, dict[int, Json]] = {}  # by topic and server
        self._requests: Requests | None = None

    def share(
        self,
        topic: str,
        notice: Callable[[], Json],
        on_notices: Callable[[Mapping[int, Json]], None],
        serve: Callable[[Json], Awaitable[object]],
    ) -> None:
        self._topics[topic] = _Topic(notice, on_notices, serve)
        on_notices(self._notices.get(topic, {}))

    async def ask(self, server: int, topic: str, request: Json) -> Any:
        if self._requests is None:
            raise Offline(LOST)
        return await self._requests.ask(server, {"topic": topic, **request})

    async def serve(self, request: Json) -> object:
        return await self._topics[request["topic"]].serve(request)

    def receive(self, server: int, topic: str, notice: Json) -> None:
        self._set(topic, self._notices.get(topic, {}) | {server: notice})

    async def take_part(self, requests: Requests) -> None:
        """Send each notice that has changed, or that a new server lacks. Raises SQLAlchemyError."""
        self._requests = requests
        told: dict[tuple[int, str], Json] = {}
        try:
            while True:
                known = {server for notices in self._notices.values() for server in notices}
                alive = await asyncio.to_thread(PresenceStore(self._engine).servers)
                self._forget(known - alive)
                before, told = told, {}
                for name, topic in list(self._topics.items()):
                    notice = topic.notice()
                    for server in alive - {requests.number}:
                        told[server, name] = notice
                        if notice != before.get((server, name), {}):
                            await self._tell(server, requests.number, name, notice)
                await asyncio.sleep(HEARTBEAT_S)
        finally:
            self._requests = None
            for name in self._notices:
                self._set(name, {})

    async def _tell(self, server: int, sender: int, topic: str, notice: Json) -> None:
        try:
            await send(self._engine, server, {"from": sender, "topic": topic, "notice": notice})
        except SaysoError as error:
            log.warning("The other servers cannot be told of this one's %s. %s", topic, error)

    def _forget(self, dead: set[int]) -> None:
        for topic, notices in self._notices.items():
            if notices.keys() & dead:
                self._set(topic, {server: notices[server] for server in notices.keys() - dead})

    def _set(self, topic: str, notices: dict[int, Json]) -> None:
        self._notices[topic] = notices
        if topic in self._topics:
            self._topics[topic].on_notices(notices)
