"""The other servers of a fleet, as bridges and background tasks need them."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Protocol, runtime_checkable

from sayso.conversation.switchboard import Offline
from sayso.ports import Json
from sayso.tools.toolbox import ToolError


class Peers(Protocol):
    def share(
        self,
        topic: str,
        notice: Callable[[], Json],
        on_notices: Callable[[Mapping[int, Json]], None],
        serve: Callable[[Json], Awaitable[object]],
    ) -> None:
        """`notice` is what this server has. `on_notices` gets the others', by server."""

    async def ask(self, server: int, topic: str, request: Json) -> Any:
        """Raises Offline, or what that server's `serve` raised."""


@runtime_checkable
class InFleet(Protocol):
    peers: Peers


async def ask(peers: Peers, server: int, topic: str, **request: object) -> str:
    """Raises ToolError."""
    try:
        return str(await peers.ask(server, topic, request))
    except Offline as error:
        raise ToolError(str(error)) from error
