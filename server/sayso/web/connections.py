"""Uvicorn's protocols, with the bounds that they lack. docs/limits.md lists them."""

import asyncio
import socket

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame
from websockets.protocol import State

UNDELIVERED_S = 30
REQUEST_CHECK_S = 10
MIN_BYTES_PER_CHECK = 10_000
MAX_SERVICE_FRAMES = 1000  # pings, pongs and fragments: at once, and then in each 10 s
CLOSING_S = 2
HEARTBEAT_S = 1.5  # deploy/nginx.conf takes a server that is silent for 4 s to have frozen

_SERVICE_FRAMES_PER_SECOND = MAX_SERVICE_FRAMES / 10
_LAST_WORDS_BYTES = 16_384


def give_up_on_deaf_peers(listener: socket.socket) -> None:
    """Closing waits for unsent data, so a peer that never reads would keep its socket for ever."""
    if option := getattr(socket, "TCP_USER_TIMEOUT", None):  # Linux; connections inherit it
        listener.setsockopt(socket.IPPROTO_TCP, option, UNDELIVERED_S * 1000)


class BoundedHttp(H11Protocol):
    """Closes a connection whose request never comes, or only trickles."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch()

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def handle_websocket_upgrade(self, event: h11.Request) -> None:
        self._timer.cancel()
        super().handle_websocket_upgrade(event)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _watch(self) -> None:
        self._received = 0
        self._timer = self.loop.call_later(REQUEST_CHECK_S, self._check, self.cycle)

    def _check(self, cycle_before: object) -> None:
        is_their_turn = self.conn.their_state in (h11.IDLE, h11.SEND_BODY)
        has_advanced = self.cycle is not cycle_before or self._received >= MIN_BYTES_PER_CHECK
        if is_their_turn and not (has_advanced or self.flow.read_paused):
            self.transport.close()
        else:
            self._watch()


class BoundedSocket(WebSocketsSansIOProtocol):
    """Bounds the frames that never reach the application, and so escape its limits."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.close_timeout = CLOSING_S
        self._owed = self._counted_at = 0.0

    def data_received(self, data: bytes) -> None:
        if self.close_sent and len(data) > _LAST_WORDS_BYTES:
            self.transport.pause_reading()  # a flood that goes on after it was told to stop
        else:
            super().data_received(data)

    def start_keepalive(self) -> None:
        super().start_keepalive()
        if "X-Forwarded-For" in self.request.headers:
            self.loop.call_later(HEARTBEAT_S, self._beat)

    def _beat(self) -> None:
        """Show the proxy that we live. A pong needs no answer, so weak Wi-Fi cannot delay it."""
        if self.conn.state is State.OPEN and not self.transport.is_closing():
            self.conn.send_pong(b"")
            self.transport.write(b"".join(self.conn.data_to_send()))
            self.loop.call_later(HEARTBEAT_S, self._beat)

    def handle_ping(self) -> None:
        if self._allows_one_more():
            super().handle_ping()

    def handle_pong(self, event: Frame) -> None:
        if self._allows_one_more():
            super().handle_pong(event)

    def handle_cont(self, event: Frame) -> None:
        if event.fin or self._allows_one_more():
            super().handle_cont(event)

    def _allows_one_more(self) -> bool:
        now = self.loop.time()
        earned, self._counted_at = (now - self._counted_at) * _SERVICE_FRAMES_PER_SECOND, now
        self._owed = max(0, self._owed - earned) + 1
        if self._owed > MAX_SERVICE_FRAMES:
            self.transport.abort()
        return not self.transport.is_closing()
