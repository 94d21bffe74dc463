"""The servers that a benchmark compares: Sayso, which it starts, and others by URL."""

import argparse
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from benchmarks.server_process import server_process
from benchmarks.standins import Delays, StandIns, stand_ins
from benchmarks.stock_device import StockDevice, stock_device


@dataclass(frozen=True)
class Target:
    name: str
    url: str
    credentials: Callable[[int], tuple[str, str]]
    _numbers: count[int] = field(default_factory=lambda: count(1))

    def device(self) -> AbstractAsyncContextManager[StockDevice]:
        return stock_device(self.url, *self.credentials(next(self._numbers)))


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--url", action="append", default=[], help="another server's WebSocket")
    parser.add_argument("--mac", default="02:00:00:00:00:01", help="the device id to give it")
    parser.add_argument("--token", default="", help="the token to give it")
    parser.add_argument("--port", type=int, default=8765, help="for the stand-in providers")
    return parser


@asynccontextmanager
async def contest(
    options: argparse.Namespace, delays: Delays, stages: tuple[str, ...] = ("asr", "llm", "tts")
) -> AsyncIterator[tuple[list[Target], StandIns]]:
    async with (
        stand_ins(delays, options.port) as services,
        server_process(services.config(stages)) as sayso,
    ):
        others = [
            Target(f"Peer {number}".removesuffix(" 1"), url, lambda _: (options.mac, options.token))
            for number, url in enumerate(options.url, 1)
        ]
        yield [Target("Sayso", sayso.url, sayso.pair), *others], services
