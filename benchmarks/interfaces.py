"""Time what users call, small and large, with the local ASR and TTS and a stand-in LLM."""

import argparse
import asyncio
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp

from benchmarks.latency import NO_COMMA
from benchmarks.report import print_table, spread
from benchmarks.server_process import ServerProcess, server_process
from benchmarks.speakers import Clip, clip
from benchmarks.standins import REFERENCE, stand_ins
from benchmarks.stock_device import RATE, StockDevice, stock_device
from sayso.storage.database import open_database
from sayso.storage.tokens import TokenStore

MCP_CALLS = 20

times_ms: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timing(name: str) -> Iterator[None]:
    began_at = time.monotonic()
    yield
    times_ms[name].append((time.monotonic() - began_at) * 1000)


async def time_command(name: str, *arguments: str) -> None:
    command = (sys.executable, "-m", "sayso", *arguments)
    with timing(name):
        await asyncio.to_thread(subprocess.run, command, capture_output=True, check=True)


async def time_turn(name: str, device: StockDevice, speech: Clip) -> None:
    ended_at = await device.say(speech.packets) + speech.end / RATE
    sound = await device.wait("sound", ended_at - speech.end / RATE)
    times_ms[f"{name}: first sound"].append((sound.at - ended_at) * 1000)
    await device.wait("tts stop", sound.at)


async def time_mcp(server: ServerProcess, mac: str) -> None:
    token = TokenStore(open_database(server.data_folder)).issue("benchmark", "mcp")
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    volume = {"device": mac, "tool": "self.audio_speaker.set_volume", "arguments": {"volume": 50}}
    call = {"name": "call_device_tool", "arguments": volume}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as http:
        for _ in range(MCP_CALLS):
            with timing("/mcp: a call to a device's tool"):
                response = await http.post(f"http://127.0.0.1:{server.port}/mcp", json=request)
                assert '"isError":false' in await response.text(), await response.text()


async def time_server(config: str, speaker: int) -> None:
    first, hundredth = (clip([f"turn red light to {n}%"], speaker) for n in (30, 40))
    word, minute = clip(["Hello."], speaker), clip([NO_COMMA] * 10, speaker, pause_ms=400)
    minute = clip([NO_COMMA] * round(10 * 60 * RATE / minute.end), speaker, pause_ms=400)
    began_at = time.monotonic()
    async with server_process(config) as server:
        times_ms["Start, until ready"].append((time.monotonic() - began_at) * 1000)
        mac, token = server.pair()
        async with stock_device(server.url, mac, token) as device:
            await device.listen()
            await time_turn("A first turn", device, first)
            await time_turn("A one-word turn", device, word)
            await time_turn("A one-minute turn", device, minute)
            for number in range(96):  # typed and cut short, to save time
                typed_at = time.monotonic()
                await device.type(f"set the volume to {number}%")
                await device.wait("tts start", typed_at)
                await device.send(type="abort")
                await device.wait("tts stop", typed_at)
            await time_turn("A hundredth turn", device, hundredth)
            await time_mcp(server, mac)
        settings = ("--config", f"{server.data_folder}/sayso.toml")
        folder = ("--data-dir", f"{server.data_folder}/say")
        await time_command("sayso say", "say", "turn red light to 30%", *settings, *folder)


async def main(options: argparse.Namespace) -> None:
    for _ in range(10):
        await time_command("sayso --help", "--help")
    async with stand_ins(REFERENCE) as services:
        for speaker in range(options.rounds):
            await time_server(services.config(("llm",)), speaker)
    print_table(["Interface", "Median"], [[name, spread(ms)] for name, ms in times_ms.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="each starts a server")
    asyncio.run(main(parser.parse_args()))
