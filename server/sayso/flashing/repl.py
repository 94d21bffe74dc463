"""A board's MicroPython prompt, through mpremote."""

import base64
import hashlib
import io
import json
import zlib
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import PurePosixPath
from typing import Any, Self

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from sayso.errors import SaysoError

_CHUNK_BITS = 12
_DIRECTORY = 0x4000
_HELPERS = f"""
import binascii, deflate, io, json, os, sys
def unpacked(text):
    packed = io.BytesIO(binascii.a2b_base64(text))
    return deflate.DeflateIO(packed, deflate.RAW, {_CHUNK_BITS}).read()
def stored(path):
    try:
        with open(path) as file: return dict(json.load(file))
    except (OSError, ValueError, TypeError): return {{}}
"""


class NoPrompt(SaysoError):
    """No MicroPython answers on the port."""


class Repl:
    """Entering it stops the firmware. Every method raises SaysoError."""

    def __init__(self, port: str, patience_seconds: float = 5) -> None:
        self.port = port
        self._patience_seconds = patience_seconds

    def __enter__(self) -> Self:
        try:
            self._transport = SerialTransport(self.port, timeout=10)
        except TransportError as error:
            raise NoPrompt(f"Cannot open {self.port}.") from error
        try:
            self.soft_reset()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # the chip's own USB port is gone after a reset
            self._transport.close()
        self._transport.serial.close()

    def soft_reset(self) -> None:
        # Twice, because opening the port resets some boards, which then miss the first Ctrl-C.
        for _ in range(2):
            with suppress(TransportError, OSError), redirect_stdout(io.StringIO()):
                self._transport.enter_raw_repl(timeout_overall=self._patience_seconds / 2)
                self.run(_HELPERS)
                return
        raise NoPrompt(f"MicroPython does not answer on {self.port}: press RESET and try again.")

    def run(self, code: str, seconds: float = 30) -> str:
        """Return what it prints."""
        try:
            output, failure = self._transport.exec_raw(code, timeout=seconds)
        except (TransportError, OSError) as error:
            raise NoPrompt("The board stopped answering: check the cable and retry.") from error
        if failure:
            reason = failure.decode(errors="replace").strip().splitlines()[-1]
            full = "ENOSPC" in reason or reason.endswith("OSError: 28")
            raise SaysoError("The board's flash is full." if full else f"The board says {reason}.")
        return str(output.decode(errors="replace"))

    def value(self, expression: str, seconds: float = 30) -> Any:
        output = self.run(f"print('\\n' + json.dumps({expression}))", seconds)
        try:
            return json.loads(output.rstrip().rpartition("\n")[2])
        except ValueError as error:
            raise SaysoError("The board's answer arrived damaged: try another cable.") from error

    def names(self, folder: str = ".") -> list[str]:
        return list(self.value(f"os.listdir({folder!r})"))

    def read_json(self, path: str) -> dict[str, Any]:
        """A missing or damaged file counts as empty. A fault of the cable does not."""
        return dict(self.value(f"stored({path!r})"))

    def write_json(self, path: str, contents: object) -> None:
        self.write(path, json.dumps(contents, ensure_ascii=False).encode())

    def has(self, path: str, data: bytes) -> bool:
        try:
            return bool(
                self._transport.fs_hashfile(path, "sha256") == hashlib.sha256(data).digest()
            )
        except OSError, TransportError:
            return False

    def write(self, path: str, data: bytes, advance: Callable[[int], object] = int) -> None:
        """Replace the file in one step. Compressed, it crosses a UART in a third of the time."""
        folders = [str(folder) for folder in reversed(PurePosixPath(path).parents[:-1])]
        make = "".join(f"try: os.mkdir({name!r})\nexcept OSError: pass\n" for name in folders)
        self.run(f"{make}file = open({path + '.new'!r}, 'wb')")
        for start in range(0, len(data), 1 << _CHUNK_BITS):
            chunk = data[start : start + (1 << _CHUNK_BITS)]
            packed = base64.b64encode(zlib.compress(chunk, 9, -_CHUNK_BITS))
            self.run(f"file.write(unpacked({packed!r}))")
            advance(len(chunk))
        self.run("file.close()")
        if not self.has(path + ".new", data):
            raise SaysoError(f"{path} arrived damaged: try another cable or USB port.")
        self.run(f"os.rename({path + '.new'!r}, {path!r})")

    def remove_tree(self, folder: str) -> None:
        self.run(f"""
def remove(folder):
    for name, kind in [entry[:2] for entry in os.ilistdir(folder)]:
        (remove if kind == {_DIRECTORY} else os.remove)(folder + "/" + name)
    os.rmdir(folder)
if {folder!r} in os.listdir(): remove({folder!r})
""")

    def start(self, code: str) -> None:
        """Run code that does not come back."""
        with suppress(TransportError, OSError):
            self._transport.exec_raw_no_follow(code)

    def reset(self, into_loader: bool = False) -> None:
        call = "bootloader" if into_loader else "reset"
        self.start(f"import machine, time; time.sleep_ms(100); machine.{call}()")
