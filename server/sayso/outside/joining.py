"""Putting the host into a server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from sqlalchemy import Engine

from sayso.conversation.assistant import Assistant
from sayso.outside.choice import Chooser
from sayso.outside.errands import Errands
from sayso.outside.host import McpHost
from sayso.outside.peers import InFleet
from sayso.outside.shared_bridges import share_bridges
from sayso.outside.skill import OutsideSkill
from sayso.skills.rooms import House, RoomsSkill
from sayso.storage.devices import DeviceStore
from sayso.tasks import alongside


@asynccontextmanager
async def hosting(assistant: Assistant, database: Engine, host: McpHost) -> AsyncIterator[None]:
    chooser = Chooser()
    errands = Errands(host, assistant.switchboard, assistant.providers.chat)
    if isinstance(assistant.switchboard, InFleet):
        share_bridges(host, assistant.switchboard.peers)
        errands.share(assistant.switchboard.peers)
    # First, so that no other skill takes the answer to its question.
    assistant.skills.insert(0, partial(OutsideSkill, host, chooser, errands))
    house = House(DeviceStore(database), assistant.switchboard)
    rooms = partial(RoomsSkill, house, assistant.commands, lambda: bool(host.abilities))
    assistant.skills.append(rooms)
    async with alongside(host.run(), errands.run(), _keep_learning(host, chooser)):
        yield


async def _keep_learning(host: McpHost, chooser: Chooser) -> None:
    while await host.changed.wait():
        host.changed.clear()
        await chooser.learn(list(host.abilities.values()))
