"""Makes a CPython process look enough like MicroPython to run the firmware.

The simulated board's process imports this as a top-level module and calls `install`.
"""

import builtins
import errno
import gc
import os
import select
import socket
import ssl
import sys
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

POLLIN, POLLOUT = 1, 4

_TICKS_PERIOD = 1 << 30
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class RingIO:
    def __init__(self, size: int) -> None:
        self._size = size
        self._data = bytearray()

    def any(self) -> int:
        return len(self._data)

    def write(self, data: bytes, size: int | None = None) -> int:
        taken = data[:size][: self._size - len(self._data)]
        self._data += taken
        return len(taken)

    def readinto(self, buffer: bytearray) -> int:
        count = min(len(buffer), len(self._data))
        buffer[:count] = self._data[:count]
        del self._data[:count]
        return count


class Stream:
    """A socket with MicroPython's stream methods, which answer None where they would block."""

    def __init__(self, family: int = socket.AF_INET, kind: int = socket.SOCK_STREAM) -> None:
        self.raw = socket.socket(family, kind)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.raw, name)

    def connect(self, address: tuple[str, int]) -> None:
        try:
            self.raw.connect(address)
        except BlockingIOError:
            raise OSError(errno.EINPROGRESS, "in progress") from None

    def accept(self) -> tuple[Stream, object]:
        stream = Stream.__new__(Stream)
        stream.raw, address = self.raw.accept()
        return stream, address

    def read(self, size: int) -> Any:
        return self._attempt(self.raw.recv, size)

    def readinto(self, buffer: bytearray, size: int) -> Any:
        return self._attempt(self.raw.recv_into, buffer, size)

    def write(self, data: bytes, start: int = 0, size: int | None = None) -> Any:
        return self._attempt(self.raw.send, bytes(data[start:][:size]))

    @staticmethod
    def _attempt(call: Callable[..., object], *arguments: object) -> object:
        try:
            return call(*arguments)
        except _WOULD_BLOCK:
            return None


class TlsContext:
    def __init__(self, protocol: int) -> None:
        self._context = ssl.SSLContext(protocol)
        self._context.maximum_version = ssl.TLSVersion.TLSv1_2

    def load_verify_locations(self, pem: bytes) -> None:
        self._context.load_verify_locations(cadata=pem.decode())

    def wrap_socket(self, stream: Stream, **options: Any) -> Stream:
        stream.raw = self._context.wrap_socket(stream.raw, **options)
        return stream


class Poll:
    """Watches one object, which is all that the firmware asks of a poller."""

    def register(self, target: Any, flags: int) -> None:
        self._target, self._flags = target, flags

    def poll(self, timeout_ms: int) -> list[tuple[object, int]]:
        target, flags = self._target, self._flags
        if not isinstance(target, Stream):
            if (ready := target.ioctl(3, flags)) < 0:
                raise OSError(-ready, "cannot poll")
        else:
            watched = ([target.raw], []) if flags == POLLIN else ([], [target.raw])
            ready = any(select.select(*watched, [target.raw], timeout_ms / 1000))
        return [(target, flags)] if ready else []

    ipoll = poll


def _pointer(code: Any, width: int) -> Callable[[Any], object]:
    def cast(buffer: Any) -> object:
        view = memoryview(buffer).cast("B")
        return view[: len(view) // width * width].cast(code)

    return cast


def _ticks_diff(later: int, earlier: int) -> int:
    return (later - earlier + _TICKS_PERIOD // 2) % _TICKS_PERIOD - _TICKS_PERIOD // 2


POINTERS = {"ptr8": _pointer("B", 1), "ptr16": _pointer("H", 2), "ptr32": _pointer("I", 4)}
MICROPYTHON = SimpleNamespace(viper=lambda function: function, RingIO=RingIO)


def install() -> None:
    # On the board the millisecond clock wraps after twelve days. Here it does in three seconds.
    epoch_ms = time.monotonic_ns() // 1_000_000 + 3000
    vars(time).update(
        unwrapped_us=lambda: time.monotonic_ns() // 1000,
        ticks_us=lambda: time.monotonic_ns() // 1000 % _TICKS_PERIOD,
        ticks_ms=lambda: (time.monotonic_ns() // 1_000_000 - epoch_ms) % _TICKS_PERIOD,
        ticks_diff=_ticks_diff,
        sleep_ms=lambda ms: time.sleep(ms / 1000),
        sleep_us=lambda us: time.sleep(us / 1_000_000),
    )
    vars(builtins).update(POINTERS)
    vars(gc).update(mem_alloc=lambda: 0, mem_free=lambda: 0, threshold=lambda size: None)
    vars(os).update(rename=os.replace)
    modules: dict[str, Any] = {
        "micropython": MICROPYTHON,
        "select": SimpleNamespace(poll=Poll, POLLIN=POLLIN, POLLOUT=POLLOUT),
        "socket": SimpleNamespace(**{**vars(socket), "socket": Stream}),
        "tls": SimpleNamespace(SSLContext=TlsContext, PROTOCOL_TLS_CLIENT=ssl.PROTOCOL_TLS_CLIENT),
    }
    sys.modules.update(modules)
