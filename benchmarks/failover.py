"""From the loss of a server until its devices' commands are obeyed through the other one.

One device is the real firmware. All reach two servers on PostgreSQL through nginx with TLS.
A killed server's sockets close. With --freeze they stay open, as when its machine loses power.
--crowd adds devices that connect again as a board does, and needs `ulimit -n` above twice that.
"""

import argparse
import asyncio
import os
import random
import shutil
import signal
import time
from contextlib import suppress

from websockets.exceptions import WebSocketException

from benchmarks.fleet import Fleet, running_fleet, running_postgres
from benchmarks.report import spread
from benchmarks.standins import stand_ins
from benchmarks.stock_device import stock_device
from sayso.board import SimulatedBoard
from sayso.tasks import alongside

COMMAND = "turn red light to 30%"
AT_ONCE = 20


class Crowd:
    def __init__(self, fleet: Fleet, size: int) -> None:
        self._url = fleet.url
        self._credentials = [fleet.servers[0].pair(number) for number in range(2, size + 2)]
        self._door = asyncio.Semaphore(AT_ONCE)
        self.connected: set[str] = set()
        self.returned_at: dict[str, float] = {}

    async def run(self) -> None:
        await asyncio.gather(*(self._stay(*each) for each in self._credentials))

    async def until_whole(self) -> None:
        while len(self.connected) < len(self._credentials):  # noqa: ASYNC110
            await asyncio.sleep(0.1)

    async def _stay(self, mac: str, token: str) -> None:
        await self._door.acquire()
        is_first, retry_s = True, 0.25
        while True:
            with suppress(OSError, WebSocketException):
                async with stock_device(self._url, mac, token, has_microphone=False) as device:
                    await device.wait("tools_listed")
                    if is_first:
                        self._door.release()
                    else:
                        self.returned_at[mac] = time.monotonic()
                    is_first = False
                    self.connected.add(mac)
                    await device.socket.wait_closed()
            self.connected.discard(mac)
            await asyncio.sleep(retry_s * random.uniform(1, 1.25))
            retry_s = min(2 * retry_s, 16)


async def lose_a_server(fleet: Fleet, interpreter: str | None, freeze: bool, crowd: Crowd) -> float:
    mac, token = fleet.servers[0].pair()
    files = {"ca.pem": fleet.authority}
    await crowd.until_whole()
    async with SimulatedBoard(fleet.url, mac, token, interpreter, files=files) as board:
        await asyncio.sleep(random.uniform(1, 2.5))
        victim = fleet.holder(mac)
        (survivor,) = (server for server in fleet.servers if server is not victim)
        await fleet.offer_next(victim)  # the worst case: the board's first attempt is in vain
        lost_at = time.monotonic()
        victim.process.send_signal(signal.SIGSTOP if freeze else signal.SIGKILL)
        try:
            await board.until(lambda: f"{mac} connected" in survivor.log and board.state == "idle")
            await board.type(COMMAND)
            await board.until(lambda: board.events.values("call"))
            took_s = time.monotonic() - lost_at
            await crowd.until_whole()
        finally:
            if freeze:
                victim.process.kill()
    if times := [(at - lost_at) * 1000 for at in crowd.returned_at.values()]:
        print(f"{len(times)} others came back: {spread(times)}, the last {max(times):.0f} ms")
    return took_s * 1000


async def main(options: argparse.Namespace) -> None:
    interpreter, times = shutil.which("micropython"), []
    with running_postgres() as postgres:
        async with stand_ins() as services:
            for _ in range(options.trials):
                async with running_fleet(postgres.new_database(), services.config()) as fleet:
                    os.environ["SSL_CERT_FILE"] = str(fleet.authority)
                    crowd = Crowd(fleet, options.crowd)
                    async with alongside(crowd.run()):
                        times.append(await lose_a_server(fleet, interpreter, options.freeze, crowd))
    print(f"On {'MicroPython' if interpreter else 'CPython'}: {spread(times)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--freeze", action="store_true")
    parser.add_argument("--crowd", type=int, default=0, metavar="DEVICES")
    asyncio.run(main(parser.parse_args()))
