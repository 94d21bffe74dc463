"""A WebSocket client (RFC 6455) that never blocks, and allocates nothing for audio."""

import binascii
import errno
import hashlib
import os
from random import getrandbits

from micropython import RingIO

from sayso_firmware import kernels
from sayso_firmware.link import net
from sayso_firmware.link.address import Url
from sayso_protocol import ProtocolError
from sayso_protocol.messages import MAX_BOARD_MESSAGE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TEXT = 1
BINARY = 2
PING = 9
_CONTINUATION = 0
_CLOSE = 8
_PONG = 10

_QUEUE_BYTES = 21504  # the pre-roll, and a page of tools behind it
_GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

_HEADER, _LENGTH, _PAYLOAD = 0, 1, 2


def handshake(stream: "Any", url: Url, headers: "dict[str, str]") -> "net.Task[None]":
    """Raises LinkError or OSError."""
    key = binascii.b2a_base64(os.urandom(16)).strip()
    upgrade = {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec-WebSocket-Key": key.decode(),
        "Sec-WebSocket-Version": "13",
    }
    upgrade.update(headers)
    status, answer = yield from net.request(stream, url, "GET", upgrade)
    if status in ("401", "403"):
        raise net.LinkError("refused")
    proof = binascii.b2a_base64(hashlib.sha1(key + _GUID).digest()).strip().decode()
    if status != "101" or answer.get("sec-websocket-accept") != proof:
        raise net.LinkError("wrong_server")


class WebSocket:
    """Its buffers outlive each connection, so reconnecting does not fragment the heap."""

    def __init__(self) -> None:
        self.message = bytearray(MAX_BOARD_MESSAGE_BYTES)
        self.size = 0  # of the message that `receive` last announced
        self.heard = False  # set by any incoming byte; the owner clears it
        self.echoed = False  # the same for a pong with a payload, which a heartbeat lacks
        self._parts = RingIO(MAX_BOARD_MESSAGE_BYTES)
        self._control = RingIO(128)  # a header, or the payload of a control frame
        self._queue = RingIO(_QUEUE_BYTES)
        self._scratch = bytearray(1024)
        self._outgoing = bytearray(1440)  # one TCP segment
        self._key = bytearray(4)
        self.attach(None)

    def attach(self, stream: "Any") -> None:
        self._stream = stream
        for ring in (self._parts, self._control, self._queue):
            while ring.readinto(self._scratch):
                pass
        self._sent = self._to_send = 0
        self._kind = self._opcode = 0
        self._final = self._overflowed = False
        self._expect(_HEADER, 2)

    def room(self) -> int:
        return _QUEUE_BYTES - self._queue.any()

    def send(self, opcode: int, payload: bytearray, size: int) -> None:
        """Queue a frame, masking `payload` in place up to a multiple of 4 bytes. Raises OSError."""
        if size + 8 > self.room():
            raise OSError(errno.ENOBUFS)
        head = self._scratch
        head[0] = 0x80 | opcode
        head[1] = 0x80 | min(size, 126)
        head[2] = size >> 8
        head[3] = size & 255
        for i in range(4):
            self._key[i] = getrandbits(8)
        kernels.mask(payload, (size + 3) // 4, self._key)
        self._queue.write(head, 2 if size < 126 else 4)  # type: ignore[call-arg]
        self._queue.write(self._key)
        self._queue.write(payload, size)  # type: ignore[call-arg]

    def flush(self) -> None:
        """Hand the network as much as it takes now. Raises OSError."""
        while self._sent < self._to_send or self._queue.any():
            if self._sent == self._to_send:
                self._sent = 0
                self._to_send = self._queue.readinto(self._outgoing)
            taken = self._stream.write(self._outgoing, self._sent, self._to_send - self._sent)
            if not taken:
                return
            self._sent += taken

    def receive(self) -> int:
        """Read up to the end of one frame.

        Returns TEXT or BINARY when that completes `message`, and otherwise 0.
        Raises OSError or ProtocolError.
        """
        while self._read_expected():
            if self._stage == _PAYLOAD:
                self._expect(_HEADER, 2)
                return self._end_frame()
            self._parse_header()
        return 0

    def _expect(self, stage: int, size: int) -> None:
        self._stage = stage
        self._missing = size

    def _read_expected(self) -> bool:
        is_data = self._stage == _PAYLOAD and self._opcode < _CLOSE
        while self._missing:
            count = self._stream.readinto(self._scratch, min(self._missing, len(self._scratch)))
            if count is None:
                return False
            if count == 0:
                raise OSError(errno.ECONNRESET)
            (self._parts if is_data else self._control).write(self._scratch, count)  # type: ignore[call-arg]
            self._missing -= count
            self.heard = True
        return True

    def _parse_header(self) -> None:
        self._control.readinto(self._scratch)
        first, second = self._scratch[0], self._scratch[1]
        if self._stage == _LENGTH:
            size = first << 8 | second
        else:
            self._start_frame(first)
            size = second  # a mask bit or a 64-bit length makes this more than 126
            if size == 126 and self._opcode < _CLOSE:
                self._expect(_LENGTH, 2)
                return
            if size >= 126:
                raise ProtocolError("a frame is masked or too large")
        if self._opcode < _CLOSE and self._parts.any() + size > MAX_BOARD_MESSAGE_BYTES:
            self._overflowed = True
        self._expect(_PAYLOAD, size)

    def _start_frame(self, first: int) -> None:
        self._final = first >= 0x80
        self._opcode = opcode = first & 0x7F  # with the reserved bits, which must be zero
        if TEXT <= opcode <= BINARY and not self._kind:
            self._kind = opcode
        elif not (self._kind if opcode == _CONTINUATION else _CLOSE <= opcode <= _PONG):
            raise ProtocolError("a frame is of the wrong kind")

    def _end_frame(self) -> int:
        if self._opcode == _CLOSE:
            raise OSError(errno.ECONNRESET)
        if self._opcode > _CLOSE:
            size = self._control.readinto(self.message)
            if self._opcode == PING:
                self.send(_PONG, self.message, size)
            elif size:
                self.echoed = True
            return 0
        if not self._final:
            return 0
        self.size = self._parts.readinto(self.message)
        kind = 0 if self._overflowed else self._kind
        self._kind = 0
        self._overflowed = False
        return kind
