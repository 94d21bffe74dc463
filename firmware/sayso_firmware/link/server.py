"""The one connection to the server: kept open, and made again whenever it is lost."""

import os
import select
from random import getrandbits
from time import sleep_ms, ticks_diff, ticks_ms

from sayso_firmware.link import net, websocket
from sayso_firmware.link.address import Url
from sayso_firmware.link.wifi import Wifi
from sayso_firmware.settings import Settings
from sayso_protocol import ProtocolError, messages
from sayso_protocol.framing import FRAME_MS, SAMPLE_RATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class Listener(Protocol):
        def on_online(self) -> None: ...
        def on_offline(self, problem: str) -> None: ...
        def on_pairing(self, code: str) -> None: ...
        def on_message(self, message: messages.Message) -> None: ...
        def on_audio(self, packet: bytearray, size: int) -> None: ...
        def has_room(self) -> bool: ...


PING_AFTER_MS = 5000
DEAD_AFTER_MS = 15000
_FIRST_RETRY_MS = 250
_LAST_RETRY_MS = 16000
# lwIP's window of 5760 bytes carries PCM only if a round trip takes under 180 ms, with no loss.
_SLOW_TRIP_MS = 130
_STABLE_MS = 10000  # a link that lasted this long starts its back-off afresh
_FRAMES_PER_STEP = 24  # so that a flood cannot keep the loop from the button
_RESERVED_BYTES = 5500  # of the send queue, which sound may not take from messages


class Link:
    def __init__(
        self, settings: Settings, wifi: Wifi, about: "dict[str, str]", cancel_echo: bool
    ) -> None:
        self.online = False
        self.dropped_frames = 0
        self.audio_format: str = settings["audio_format"]  # of the present connection
        self._settings = settings
        self._wifi = wifi
        self._about = about
        self._features = {"mcp": True, "sayso": True}
        if cancel_echo:
            self._features["aec"] = True
        self._socket = websocket.WebSocket()
        self._poller: Any = None
        self._jammed = False
        self._clock_is_set = False
        self._hurried = False
        if not settings["client_id"]:
            settings["client_id"] = _random_uuid()

    def identity(self) -> "dict[str, str]":
        return {
            "Device-Id": self._wifi.mac,
            "Client-Id": self._settings["client_id"],
            "User-Agent": "%s/%s" % (self._about["name"], self._about["version"]),
        }

    def credentials(self) -> "dict[str, str]":
        headers = self.identity()
        headers["Authorization"] = "Bearer " + self._settings["token"]
        return headers

    def send(self, message: "messages.Message") -> None:
        text = messages.encode(message).encode()
        try:
            self._socket.send(websocket.TEXT, bytearray(text + b"   "), len(text))
        except OSError:
            self._jammed = True  # the two ends would disagree from here on, so start again

    def send_audio(self, packet: bytearray, size: int) -> None:
        if self._socket.room() > _RESERVED_BYTES:
            self._socket.send(websocket.BINARY, packet, size)
        else:
            self.dropped_frames += 1

    def flush(self) -> None:
        if self.online:
            try:
                self._socket.flush()
            except OSError:
                self._jammed = True

    def wait(self, timeout_ms: int) -> None:
        """Sleep, but wake for the server."""
        if self._poller is None:
            sleep_ms(timeout_ms)
        else:
            for _ in self._poller.ipoll(timeout_ms):
                pass

    def hurry(self) -> None:
        """End the wait before the next attempt."""
        self._hurried = True

    def run(self, listener: "Listener") -> "net.Task[None]":
        retry_ms = _FIRST_RETRY_MS
        problem = ""
        while True:
            began = ticks_ms()
            try:
                yield from self._prepare()
                yield from self._pair_and_connect(listener, problem == "refused")
            except net.LinkError as error:
                problem = error.args[0]
            except (OSError, ValueError):
                problem = "no_server"
            listener.on_offline(problem)
            if problem == "lost" and ticks_diff(ticks_ms(), began) > _STABLE_MS:
                retry_ms = _FIRST_RETRY_MS
            # The random part keeps a house full of boards from all coming back at once.
            wait_ms = retry_ms + retry_ms * getrandbits(6) // 256
            began, self._hurried = ticks_ms(), False
            while not self._hurried and ticks_diff(ticks_ms(), began) < wait_ms:
                yield
            retry_ms = min(2 * retry_ms, _LAST_RETRY_MS)

    def _prepare(self) -> "net.Task[None]":
        settings = self._settings
        if not self._wifi.station.isconnected():
            yield from self._wifi.join(settings["ssid"], settings["password"])
        secure = settings["url"].startswith("wss") or settings["checkin_url"].startswith("https")
        if secure and not self._clock_is_set:
            from sayso_firmware.link.clock import set_clock

            self._clock_is_set = yield from set_clock(settings["flashed_at"])

    def _pair_and_connect(self, listener: "Listener", refused: bool) -> "net.Task[None]":
        """A refused token is tried again between rounds of pairing, in case it was a mistake."""
        settings = self._settings
        while settings["checkin_url"] and (refused or not settings["token"]):
            from sayso_firmware.link.pairing import pair

            settings.save()  # the server is about to bind the Client-Id
            about = {"version": 2, "mac_address": self._wifi.mac, "application": self._about}
            address = settings["checkin_url"]
            granted = yield from pair(address, self.identity(), about, listener.on_pairing)
            if granted:
                settings["url"], settings["token"] = granted
                settings.save()
                break
            try:
                if settings["token"]:
                    yield from self._connect(listener)
            except net.LinkError as error:
                if error.args[0] != "refused":
                    raise
        yield from self._connect(listener)

    def _connect(self, listener: "Listener") -> "net.Task[None]":
        url = Url(self._settings["url"])
        headers = self.credentials()
        headers["Protocol-Version"] = "1"
        stream = yield from net.dial(url)
        try:
            began = ticks_ms()
            yield from websocket.handshake(stream, url, headers)
            self._socket.attach(stream)
            self._jammed = False
            is_slow = yield from self._is_slow(began)
            self.audio_format = messages.ADPCM if is_slow else self._settings["audio_format"]
            audio = messages.audio_params(self.audio_format, SAMPLE_RATE, FRAME_MS)
            self.send(messages.device_hello(audio, self._features))
            self._check_hello((yield from net.until(self._next_message)))
            self.online = True
            listener.on_online()
            try:
                yield from self._serve(stream, listener)
            except (OSError, ProtocolError):
                raise net.LinkError("lost")
        finally:
            self.online = False
            self._poller = None
            stream.close()

    def _is_slow(self, began: "Any") -> "net.Task[bool]":
        """A slow handshake may be TLS or a busy server, so three pings must be slow too."""
        for _ in range(3):
            if ticks_diff(ticks_ms(), began) < _SLOW_TRIP_MS:
                return False
            began, self._socket.echoed = ticks_ms(), False
            self._socket.send(websocket.PING, self._socket.message, 1)
            yield from net.until(lambda: self._next_message() or self._socket.echoed or None)
        return ticks_diff(ticks_ms(), began) >= _SLOW_TRIP_MS

    def _next_message(self) -> "messages.Message | None":
        self._socket.flush()
        return self._decoded() if self._socket.receive() == websocket.TEXT else None

    def _check_hello(self, hello: "messages.Message") -> None:
        audio = hello.get("audio_params") if hello["type"] == "hello" else None
        wanted = (self.audio_format, SAMPLE_RATE)
        if not audio or (audio.get("format"), audio.get("sample_rate")) != wanted:
            raise net.LinkError("wrong_server")  # Opus played as PCM is loud noise

    def _decoded(self) -> "messages.Message | None":
        try:
            return messages.decode(str(self._socket.message[: self._socket.size], "utf-8"))
        except ValueError:
            return None

    def _serve(self, stream: "Any", listener: "Listener") -> "net.Task[None]":
        poller = select.poll()
        poller.register(stream, select.POLLIN)
        socket = self._socket
        heard_at = pinged_at = ticks_ms()
        while True:
            self._receive(listener)
            # While the speaker is full, TCP holds the rest back and there is nothing to wake for.
            self._poller = poller if listener.has_room() else None
            now = ticks_ms()
            if socket.heard:
                socket.heard = False
                heard_at = pinged_at = now
            elif ticks_diff(now, pinged_at) > PING_AFTER_MS:
                pinged_at = now
                socket.send(websocket.PING, socket.message, 0)
            dead = ticks_diff(now, heard_at) > DEAD_AFTER_MS
            if dead or self._jammed or not self._wifi.station.isconnected():
                raise net.LinkError("lost")
            yield

    def _receive(self, listener: "Listener") -> None:
        for _ in range(_FRAMES_PER_STEP):
            kind = self._socket.receive() if listener.has_room() else 0
            if kind == websocket.BINARY:
                listener.on_audio(self._socket.message, self._socket.size)
            elif kind == websocket.TEXT:
                message = self._decoded()
                if message:
                    listener.on_message(message)
            else:
                return


def _random_uuid() -> str:
    data = bytearray(os.urandom(16))
    data[6] = data[6] & 0x0F | 0x40
    data[8] = data[8] & 0x3F | 0x80
    digits = data.hex()
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))
