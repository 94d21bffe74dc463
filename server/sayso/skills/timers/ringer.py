"""Rings what falls due on the devices that are connected to this server.

Several servers may watch one table. A ring is claimed there first, and the claim lapses if its
server dies, so a timer is neither rung twice nor lost.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from sayso.conversation.switchboard import Offline, Switchboard
from sayso.skills.timers.loudness import Loudness
from sayso.skills.timers.schedule import next_time
from sayso.skills.timers.wording import Wording
from sayso.storage.postgres import is_postgres
from sayso.storage.rings import RingStore
from sayso.storage.timers import Timer, TimerStore
from sayso.tasks import alongside

log = logging.getLogger(__name__)

POLL_S = 0.5
RECHECK_S = 0.2  # shorter than any confirmation of a cancellation
SETTLE_S = 1  # a device that has just connected is about to say why
CLAIM_S = 9
LATE_S = 30
KEPT_S = 300  # a ring can be snoozed for this long
LAST_WRITES_S = 2
RING_S = {"timer": 3, "alarm": 30, "reminder": 0}  # of chiming after the words


class Ringer:
    def __init__(self, database: Engine, switchboard: Switchboard, zone: ZoneInfo) -> None:
        self._store, self._rings = TimerStore(database), RingStore(database)
        self._is_alone = not is_postgres(database)
        self._switchboard = switchboard
        self._zone = zone
        self._connected_at: dict[str, float] = {}
        self._serving: dict[str, asyncio.Task[None]] = {}
        self._ringing: dict[str, Timer] = {}  # or waiting for the device to be free
        self._unheard: set[str] = set()  # of those devices
        # Heard, though the database could not be told. Each has the time of its next ring.
        self._unrecorded: dict[Timer, datetime | None] = {}
        switchboard.on_connect.append(self._note_connection)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with alongside(self._watch(), self._forget_old_rings()):
                yield
        finally:
            if rings := list(self._serving.values()):
                await asyncio.wait(rings, timeout=LAST_WRITES_S)
                for ring in rings:
                    ring.cancel()
                await asyncio.wait(rings)

    async def just_rang(self, mac: str, within_s: float = KEPT_S) -> list[Timer]:
        """The one that was heard, then one that waits for the present turn to end."""
        present = self._ringing.get(mac)
        if present and mac not in self._unheard:
            return [present]
        ring = await asyncio.to_thread(self._rings.last, mac)
        last = ring.timer if ring.ended_at and ring.ended_at > _from_now(-within_s) else None
        return [timer for timer in (last, present) if timer]

    async def dismiss(self, timer: Timer) -> None:
        """Also ends a ring that has yet to sound."""
        if self._ringing.get(timer.mac) == timer:
            del self._ringing[timer.mac]
            await self._finish(timer, self._next_ring(timer))
        await self.forget_ring(timer.mac)

    async def forget_ring(self, mac: str) -> None:
        with suppress(OperationalError):
            await asyncio.to_thread(self._rings.dismiss, mac)

    def _note_connection(self, mac: str) -> None:
        self._connected_at[mac] = time.monotonic()

    async def _forget_old_rings(self) -> None:
        while True:
            await asyncio.sleep(KEPT_S)
            with suppress(SQLAlchemyError):
                await asyncio.to_thread(self._rings.forget, _from_now(-KEPT_S))

    async def _watch(self) -> None:
        def waiting() -> set[str]:
            return self._store.devices_due(_from_now(POLL_S)) | self._rings.devices_owed()

        while True:
            await asyncio.sleep(POLL_S)
            if not self._connected_at:
                continue
            try:
                due = await asyncio.to_thread(waiting)
            except SQLAlchemyError as error:
                log.warning("Cannot read the timers: %s", type(error).__name__)
                continue
            for mac in (due & self._connected_at.keys()) - self._serving.keys():
                self._serving[mac] = asyncio.create_task(self._serve(mac))

    async def _serve(self, mac: str) -> None:
        """Ring the device's earliest timer. The next poll finds the one after."""
        connected_at = self._connected_at[mac]
        loudness = Loudness(self._rings, self._switchboard, mac)
        try:
            await asyncio.sleep(connected_at + SETTLE_S - time.monotonic())
            if mac not in self._switchboard.here():  # the server that has it now will ring
                raise Offline
            if not (timer := await self._once_due(mac)) or await self._ring(timer, loudness):
                await loudness.turn_back()
        except Offline:
            if self._connected_at[mac] == connected_at:
                del self._connected_at[mac]
        except Exception:
            log.exception("%s: a timer could not be rung", mac)
            await asyncio.sleep(CLAIM_S)
        finally:
            del self._serving[mac]

    async def _once_due(self, mac: str) -> Timer | None:
        for timer in [timer for timer in self._unrecorded if timer.mac == mac]:
            await self._finish(timer, self._unrecorded[timer])
        for timer in await asyncio.to_thread(self._store.pending, mac):
            due_at = self._unrecorded.get(timer, timer.due_at)
            if due_at and timer.paused_s is None and due_at <= _from_now(POLL_S):
                await asyncio.sleep((due_at - _from_now(0)).total_seconds())
                return timer
        return None

    async def _ring(self, timer: Timer, loudness: Loudness) -> bool:
        """Return whether it was heard."""
        if not await self._claim(timer):
            return False
        was_heard, self._ringing[timer.mac] = False, timer
        self._unheard.add(timer.mac)
        try:
            async with alongside(self._keep_claim(timer)):
                await loudness.turn_up()
                was_heard = await self._announce_unless_withdrawn(timer)
                if was_heard and timer.mac in self._ringing:
                    self._unheard.discard(timer.mac)
                    await self._finish(timer, self._next_ring(timer))
                    await self._note_ring(timer)
        finally:
            self._ringing.pop(timer.mac, None)
            self._unheard.discard(timer.mac)
            if not was_heard:
                await self._hold(timer, None)
        return was_heard

    async def _announce_unless_withdrawn(self, timer: Timer) -> bool:
        """A ring waits for the present turn to end, and that turn may cancel or pause it."""
        now, due_at = datetime.now(self._zone), self._unrecorded.get(timer) or timer.due_at
        is_late = (now - due_at).total_seconds() > LATE_S
        words = Wording(timer.language, now).ring(replace(timer, due_at=due_at), is_late)
        ring_s = 0 if is_late else RING_S[timer.kind]
        ring = asyncio.create_task(self._switchboard.announce(timer.mac, words, ring_s))
        try:
            while not (await asyncio.wait([ring], timeout=RECHECK_S))[0]:
                with suppress(SQLAlchemyError):
                    if not await asyncio.to_thread(self._store.stands, timer):
                        return False
            return ring.result()
        finally:
            ring.cancel()
            await asyncio.gather(ring, return_exceptions=True)

    async def _claim(self, timer: Timer) -> bool:
        try:
            until = _from_now(CLAIM_S)
            return await asyncio.to_thread(self._store.claim, timer, _from_now(0), until)
        except OperationalError:
            if not self._is_alone:
                raise
            return True  # a full disk must not silence an alarm

    async def _keep_claim(self, timer: Timer) -> None:
        while True:
            await asyncio.sleep(CLAIM_S / 3)
            await self._hold(timer, _from_now(CLAIM_S))

    async def _hold(self, timer: Timer, until: datetime | None) -> None:
        with suppress(SQLAlchemyError):  # which is no reason to stop in mid-ring
            await asyncio.to_thread(self._store.hold, timer, until)

    async def _finish(self, timer: Timer, next_at: datetime | None) -> None:
        self._unrecorded[timer] = next_at
        with suppress(SQLAlchemyError):
            await asyncio.to_thread(self._store.finish, timer, next_at)
            self._unrecorded.pop(timer, None)

    async def _note_ring(self, timer: Timer) -> None:
        with suppress(SQLAlchemyError):
            await asyncio.to_thread(self._rings.note, timer)
        if timer.mac not in self._ringing:  # the words that stopped it have dismissed it meanwhile
            await self.forget_ring(timer.mac)

    def _next_ring(self, timer: Timer) -> datetime | None:
        """However many repeats were missed, they were reported as one."""
        if not timer.weekdays or timer.clock is None:
            return None
        after = max(_from_now(0), timer.due_at).astimezone(self._zone)
        return next_time(timer.clock, timer.weekdays, after)


def _from_now(seconds: float) -> datetime:
    return datetime.now(UTC) + timedelta(seconds=seconds)
