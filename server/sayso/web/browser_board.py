"""/api/board: the real firmware, with a page as its microphone, speaker, buttons and screen.

docs/api.md lists the messages.
"""

import asyncio
import json
import time
import zlib
from contextlib import ExitStack, suppress
from dataclasses import asdict
from typing import Annotated

import numpy as np
import soxr
from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect

from sayso.audio.pcm import HEARING_RATE
from sayso.board import SimulatedBoard
from sayso.board.events import Event
from sayso.errors import SaysoError
from sayso.language import Language
from sayso.tasks import alongside
from sayso.timeline import Timeline
from sayso.web.addresses import origin, own_host, socket_url
from sayso.web.services import Services, services_of

router = APIRouter()

MAC = "02:53:41:59:53:4f"  # in a range that no maker's board has
PROFILE = "breadboard-128x64"
MAX_BOARDS = 4  # each is a process, and one that was replaced takes a moment to go
MAX_UNSENT = 1000
MAX_MICROPHONE_LAG_S = 0.5
CUSHION_S = 0.06  # against the network's jitter
SCREEN_EVERY_S = 0.05
WATCH_EVERY_S = 0.5

_SOUND, _SCREEN = b"\x01", b"\x02"
_SHOWN = ("state", "leds", "stt", "subtitle")
_LISTENING_STAGES = ("transcript", "final")  # which mean nothing for a typed request
_BUTTONS = ("talk", "louder", "quieter")
_NAMES = {"en": "Browser board", "zh": "浏览器开发板"}


class _Over(Exception):
    """Its text tells the page why."""


@router.websocket("/api/board")
async def browser_board(
    page: WebSocket,
    rate: Annotated[int, Query(ge=8000, le=192000)] = HEARING_RATE,
    language: Language = "en",
    hands_free: bool = False,
) -> None:
    services, pages = services_of(page), page.app.state.board_pages
    await page.accept()
    pages.add(id(page))
    try:
        if len(pages) > MAX_BOARDS:
            raise _Over("replaced")
        host, port = services.listening_on
        url = socket_url(origin("http", own_host(host), port))
        token = await asyncio.to_thread(_pair, services, language)
        settings = {"language": language, "hands_free": hands_free}
        async with SimulatedBoard(url, MAC, token, profile=PROFILE, settings=settings) as board:
            await _Remote(page, board, rate).run()
    except (_Over, SaysoError, TimeoutError) as reason:
        with suppress(WebSocketDisconnect, RuntimeError):  # the page may have gone
            await page.send_json({"type": "over", "value": str(reason)})
            await page.close()
    finally:
        pages.discard(id(page))


def _pair(services: Services, language: Language) -> str:
    """The new token switches off the board of any other page."""
    token = services.devices.pair(MAC)
    if not services.devices.get(MAC).name:
        services.devices.label(MAC, _NAMES[language])
    return token


class _Remote:
    def __init__(self, page: WebSocket, board: SimulatedBoard, rate: int) -> None:
        self._page = page
        self._board = board
        self._resampler = soxr.ResampleStream(rate, HEARING_RATE, 1, dtype="int16", quality="LQ")
        self._fed_until = 0.0
        self._typed: str | None = None
        self._outbox: asyncio.Queue[str | bytes] = asyncio.Queue(MAX_UNSENT)

    async def run(self) -> None:
        board, observers = self._board, services_of(self._page).assistant.turn_observers
        self._tell("leds", board.leds)
        self._tell("state", board.state)
        with ExitStack() as stack:
            stack.callback(board.events.subscribe(self._on_event))
            stack.callback(
                board.speaker.subscribe(lambda b: self._post(_SOUND + b.samples.tobytes()))
            )
            observers.append(self._on_turn)
            stack.callback(observers.remove, self._on_turn)
            async with alongside(self._write(), self._show_screen(), self._watch()):
                await self._read()

    async def _read(self) -> None:
        while (event := await self._page.receive())["type"] != "websocket.disconnect":
            try:
                if event.get("text") is None:
                    self._hear(event["bytes"])
                else:
                    await self._obey(json.loads(event["text"]))
            except ValueError, RecursionError:
                self._tell("problem", "That is neither 16-bit sound nor a known message.")
            except SaysoError as error:
                self._tell("problem", str(error))

    async def _obey(self, message: object) -> None:
        match message:
            case {"type": "press", "value": button} if button in _BUTTONS:
                self._board.press(button)
            case {"type": "release", "value": button} if button in _BUTTONS:
                self._board.release(button)
            case {"type": "text", "value": str(text)}:
                self._typed = text.strip()
                await self._board.type(text)
            case _:
                raise ValueError

    def _hear(self, data: bytes) -> None:
        now = time.monotonic()
        if self._fed_until > now + MAX_MICROPHONE_LAG_S:
            return
        samples = self._resampler.resample_chunk(np.frombuffer(data, "<i2").copy())
        if self._fed_until < now:
            samples = np.pad(samples, (round(CUSHION_S * HEARING_RATE), 0))
        self._fed_until = self._board.feed(samples)

    def _on_event(self, event: Event) -> None:
        if event.kind in _SHOWN:
            self._tell(event.kind, event.value)

    def _on_turn(self, turn: Timeline) -> None:
        if turn.mac == MAC and turn.route != "nothing":
            words = {"heard": turn.heard, "reply": turn.reply, "failure": turn.failure}
            calls = [asdict(call) for call in turn.calls]
            idle = _LISTENING_STAGES if turn.heard == self._typed else ()
            stages = {name: ms for name, ms in turn.stages_ms.items() if name not in idle}
            self._tell("turn", words | {"route": turn.route, "calls": calls, "stages_ms": stages})

    def _tell(self, kind: str, value: object) -> None:
        self._post(json.dumps({"type": kind, "value": value}))

    def _post(self, frame: str | bytes) -> None:
        if not self._outbox.full():
            self._outbox.put_nowait(frame)

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # `_read` notices too
            while True:
                frame = await self._outbox.get()
                kind = "text" if isinstance(frame, str) else "bytes"
                await self._page.send({"type": "websocket.send", kind: frame})

    async def _show_screen(self) -> None:
        screen, changed, shown = self._board.screen, asyncio.Event(), b""
        assert screen
        screen.subscribe(lambda _: changed.set())
        while True:
            pixels = screen.pixels()
            size = np.array(pixels.shape[1::-1], "<u2").tobytes()
            if (frame := _SCREEN + size + zlib.compress(pixels.tobytes(), 1)) != shown:
                self._post(shown := frame)
            await changed.wait()
            await asyncio.sleep(SCREEN_EVERY_S)
            changed.clear()

    async def _watch(self) -> None:
        """Ends by raising _Over."""
        while not self._outbox.full():
            await asyncio.sleep(WATCH_EVERY_S)
            if self._board.events.values("offline"):
                raise _Over("replaced")
        raise _Over("too slow")
