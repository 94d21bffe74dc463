"""A Xiaozhi server that says only what a test tells it to, written from the protocol's rules."""

import asyncio
import json
import struct
from contextlib import asynccontextmanager
from itertools import count

import audioop
import numpy as np
from aiohttp import WSMsgType, web

from sayso.board import SimulatedBoard

MAC, TOKEN, CODE = "02:00:00:00:00:01", "the-token", "123456"


class Line:
    """One connection. `messages` has all that the board said, bar its hello and MCP."""

    def __init__(self, socket, request, hello):
        self.socket, self.request, self.hello = socket, request, hello
        self.is_adpcm = hello["audio_params"]["format"] == "adpcm"
        self.messages = []
        self.frames = []
        self._ids = count(1)
        self._answers = {}

    def said(self):
        """Such as ["listen start auto", "abort"]."""
        keys = ("type", "state", "mode")
        return [" ".join(message[k] for k in keys if k in message) for message in self.messages]

    def samples(self):
        frames = self.frames
        if self.is_adpcm:
            frames = [audioop.adpcm2lin(f[4:], 2, struct.unpack_from("<hB", f))[0] for f in frames]
        assert all(len(frame) == 640 for frame in frames)
        return np.frombuffer(b"".join(frames), np.int16)

    async def send(self, kind, **fields):
        await self.socket.send_str(json.dumps({"type": kind, **fields}, ensure_ascii=False))

    async def send_sound(self, samples):
        state = (0, 0)
        for start in range(0, len(samples), 320):
            frame = samples[start : start + 320].tobytes()
            if self.is_adpcm:
                header = struct.pack("<hBx", *state)
                codes, state = audioop.lin2adpcm(frame, 2, state)
                frame = header + codes
            await self.socket.send_bytes(frame)

    async def reply(self, samples):
        await self.send("tts", state="start")
        await self.send_sound(samples)
        await self.send("tts", state="stop")

    async def rpc(self, method, params):
        number = next(self._ids)
        self._answers[number] = asyncio.get_running_loop().create_future()
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        await self.send("mcp", payload=request)
        return await asyncio.wait_for(self._answers[number], 30)

    async def call(self, name, **arguments):
        result = (await self.rpc("tools/call", {"name": name, "arguments": arguments}))["result"]
        assert not result["isError"], result
        return json.loads(result["content"][0]["text"])

    async def sync(self):
        """Return once the board has dealt with all that was sent, and the other way round."""
        await self.rpc("ping", {})

    async def read(self):
        async for frame in self.socket:
            if frame.type == WSMsgType.BINARY:
                self.frames.append(frame.data)
            elif frame.type == WSMsgType.TEXT:
                message = json.loads(frame.data)
                if message["type"] == "mcp":
                    self._answers.pop(message["payload"]["id"]).set_result(message["payload"])
                else:
                    self.messages.append(message)


class ScriptedServer:
    def __init__(self):
        self.lines = []
        self.token = TOKEN
        self.checkins = []
        self.is_activated = False
        self.audio_params = None  # what to announce; by default, what the board asked for

    @property
    def line(self):
        return self.lines[-1]

    async def talk(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            raise web.HTTPForbidden
        socket = web.WebSocketResponse(timeout=0.1)
        await socket.prepare(request)
        line = Line(socket, request, await socket.receive_json())
        self.lines.append(line)
        audio = self.audio_params or line.hello["audio_params"]
        await line.send("hello", transport="websocket", session_id="s", audio_params=audio)
        await line.read()
        return socket

    async def check_in(self, request):
        self.checkins.append((request.headers, await request.json()))
        if self.is_activated:
            return web.json_response({"websocket": {"url": self.url, "token": TOKEN, "version": 1}})
        activation = {"code": CODE, "message": f"Enter {CODE}", "challenge": MAC}
        return web.json_response({"activation": activation})

    async def activate(self, request):
        assert await request.json() == {}
        return web.Response(status=200 if self.is_activated else 202)


@asynccontextmanager
async def scripted_server(tls=None):
    server = ScriptedServer()
    app = web.Application()
    app.router.add_get("/xiaozhi/v1/", server.talk)
    app.router.add_post("/xiaozhi/ota/", server.check_in)
    app.router.add_post("/xiaozhi/ota/activate", server.activate)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
        server.address = f"{'localhost' if tls else '127.0.0.1'}:{runner.addresses[0][1]}"
        server.url = f"{'wss' if tls else 'ws'}://{server.address}/xiaozhi/v1/"
        yield server
    finally:
        await runner.cleanup()


@asynccontextmanager
async def board_and_server(interpreter, token=TOKEN, **options):
    async with (
        scripted_server() as server,
        SimulatedBoard(server.url, MAC, token, interpreter, **options) as board,
    ):
        try:
            yield board, server
        finally:
            print(board.console())  # shown when the test fails


async def becomes(board, state):
    await board.until(lambda: board.state == state)


def noise(seconds, seed=0):
    """Sound with no zero in it, so that it can be told from silence sample by sample."""
    rng = np.random.default_rng(seed)
    size = round(seconds * 16000)
    return (rng.integers(1, 9000, size) * rng.choice([-1, 1], size)).astype(np.int16)


def tone(seconds):
    return (8000 * np.sin(np.arange(round(seconds * 16000)) * np.pi / 20)).astype(np.int16)
