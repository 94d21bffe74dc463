"""Requests from one server to another, with their answers, failures and cancellations."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Any

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from sayso.conversation.switchboard import Offline
from sayso.errors import SaysoError
from sayso.fleet.session import HEARTBEAT_S, send
from sayso.ports import Json
from sayso.storage.presence import PresenceStore
from sayso.tools.toolbox import ToolError

log = logging.getLogger(__name__)

ANSWER_S = 900  # an announcement waits for the device to be free, and may ring for minutes
MAX_SERVED = 10_000
LOST = "The other server was lost before it answered, so this may or may not have been done."

_FAILURES: dict[str, type[Exception]] = {"offline": Offline, "tool": ToolError, "": SaysoError}


class Requests:
    """Lasts for one session. A request is sent once and never repeated, since it may act."""

    def __init__(
        self,
        engine: Engine,
        number: int,
        serve: Callable[[Json], Awaitable[object]],
        group: asyncio.TaskGroup,
    ) -> None:
        self.number = number
        self._engine, self._serve, self._group = engine, serve, group
        self._ids = count()
        self._is_open = True
        # Both by the other server's number and the request's id.
        self._asked: dict[tuple[int, int], asyncio.Future[Json]] = {}
        self._served: dict[tuple[int, int], asyncio.Task[None]] = {}

    async def ask(self, server: int, request: Json) -> Any:
        """Raises what the other server raised, or Offline."""
        key = (server, next(self._ids))
        answer = self._asked[key] = asyncio.get_running_loop().create_future()
        try:
            if not self._is_open:
                raise Offline(LOST)
            async with asyncio.timeout(ANSWER_S):
                await self._send(key, request=request)
                outcome = await answer
        except (SQLAlchemyError, TimeoutError) as error:
            raise Offline(LOST) from error
        except asyncio.CancelledError:
            with suppress(RuntimeError):  # the session is ending too
                self._group.create_task(self._send_if_possible(key, cancel=True))
            raise
        finally:
            del self._asked[key]
        if "failure" in outcome:
            raise _FAILURES[outcome["failure"]](outcome["reason"])
        return outcome["result"]

    def receive(self, message: Json) -> None:
        """Raises ValueError."""
        match message:
            case {"from": int(server), "id": int(n), "request": dict(request)}:
                self._served[server, n] = self._group.create_task(
                    self._answer((server, n), request)
                )
            case {"from": int(server), "id": int(n), "outcome": dict(outcome)}:
                self._settle((server, n), outcome)
            case {"from": int(server), "id": int(n), "cancel": True}:
                self._cancel((server, n))
            case _:
                raise ValueError("an unknown message")

    async def watch(self) -> None:
        """End what concerns a server that has died."""
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            if asked := list(self._asked):
                with suppress(SQLAlchemyError):  # the session itself notices a lost database
                    alive = await asyncio.to_thread(PresenceStore(self._engine).servers)
                    self._give_up([key for key in asked if key[0] not in alive])

    def close(self) -> None:
        self._is_open = False
        self._give_up(list(self._asked))

    def _give_up(self, keys: list[tuple[int, int]]) -> None:
        for key in keys:
            self._settle(key, {"failure": "offline", "reason": LOST})

    def _settle(self, key: tuple[int, int], outcome: Json) -> None:
        if (answer := self._asked.get(key)) and not answer.done():
            answer.set_result(outcome)

    def _cancel(self, key: tuple[int, int]) -> None:
        if task := self._served.pop(key, None):
            task.cancel()

    async def _answer(self, key: tuple[int, int], request: Json) -> None:
        try:
            if len(self._served) > MAX_SERVED:
                raise SaysoError("The other server has too many requests under way.")
            await self._send_if_possible(key, outcome={"result": await self._serve(request)})
        except (SaysoError, ToolError) as error:
            name = next(name for name, kind in _FAILURES.items() if isinstance(error, kind))
            await self._send_if_possible(
                key, outcome={"failure": name, "reason": str(error)[:4000]}
            )
        except Exception:
            log.exception("A request from another server failed")
            await self._send_if_possible(key, outcome={"failure": "", "reason": "It failed."})
        finally:
            self._served.pop(key, None)

    async def _send(self, key: tuple[int, int], **message: object) -> None:
        await send(self._engine, key[0], {"from": self.number, "id": key[1], **message})

    async def _send_if_possible(self, key: tuple[int, int], **message: object) -> None:
        """Unlike a request, an answer or a cancellation does no harm by coming twice."""
        for _ in range(3):
            with suppress(SQLAlchemyError):
                return await self._send(key, **message)
            await asyncio.sleep(HEARTBEAT_S)
