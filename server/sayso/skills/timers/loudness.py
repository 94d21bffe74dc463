"""Turning a muted device up for a ring, and down again, however the ring ended."""

import asyncio
import json
from contextlib import suppress

from sqlalchemy.exc import OperationalError

from sayso.conversation.switchboard import Switchboard
from sayso.storage.rings import RingStore
from sayso.tools.toolbox import Call, ToolError

LEAST_VOLUME = 30


class Loudness:
    """Both methods raise Offline."""

    def __init__(self, rings: RingStore, switchboard: Switchboard, mac: str) -> None:
        self._rings = rings
        self._switchboard = switchboard
        self._mac = mac
        self._raised_from: int | None = None

    async def turn_up(self) -> None:
        """Asking the device also shows up a link that is dead."""
        before = await self._volume()
        if before is not None and before < LEAST_VOLUME:
            self._raised_from = before
            await self._owe(before)
            await self._set(LEAST_VOLUME)

    async def turn_back(self) -> None:
        """Unless somebody has set another volume since."""
        before = self._raised_from
        if before is None:
            before = (await asyncio.to_thread(self._rings.last, self._mac)).volume
        if before is None or (now := await self._volume()) is None:
            return
        if now != LEAST_VOLUME or await self._set(before):
            await self._owe(None)

    async def _owe(self, volume: int | None) -> None:
        with suppress(OperationalError):  # a full disk
            await asyncio.to_thread(self._rings.owe_volume, self._mac, volume)

    async def _volume(self) -> int | None:
        with suppress(ToolError, ValueError, LookupError, TypeError):
            status = await self._switchboard.call(self._mac, Call("self.get_device_status", {}))
            return int(json.loads(status)["audio_speaker"]["volume"])
        return None

    async def _set(self, volume: int) -> bool:
        with suppress(ToolError):
            call = Call("self.audio_speaker.set_volume", {"volume": volume})
            await self._switchboard.call(self._mac, call)
            return True
        return False
