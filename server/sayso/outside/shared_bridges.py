"""A bridge dials one server of a fleet, and the devices on all of them get its tools."""

from collections.abc import Mapping
from functools import partial

from sayso.outside.abilities import Ability, OnProgress
from sayso.outside.host import McpHost
from sayso.outside.peers import Peers, ask
from sayso.ports import Json
from sayso.tools.toolbox import ToolError

TOPIC = "bridges"


def share_bridges(host: McpHost, peers: Peers) -> None:
    """The rules and the approval are for the server that asks."""

    def notice() -> Json:
        listed: Json = {}
        for each in host.bridged():
            if each.run:  # a watch needs the connection itself
                details = [each.description, each.schema, each.only_reads]
                listed.setdefault(each.server, {})[each.name] = details
        return listed

    def on_notices(notices: Mapping[int, Json]) -> None:
        host.borrow(
            Ability(bridge, name, about, schema, reads, partial(call, server, bridge, name))
            for server, bridges in sorted(notices.items())
            for bridge, tools in bridges.items()
            for name, (about, schema, reads) in tools.items()
        )

    async def call(server: int, bridge: str, name: str, arguments: Json, _: OnProgress) -> str:
        return await ask(peers, server, TOPIC, bridge=bridge, name=name, arguments=arguments)

    async def serve(request: Json) -> str:
        for each in reversed(host.bridged()):
            if each.run and (each.server, each.name) == (request["bridge"], request["name"]):
                return await each.run(request["arguments"], lambda _: None)
        raise ToolError(f"{request['bridge']} is no longer connected.")

    peers.share(TOPIC, notice, on_notices, serve)
