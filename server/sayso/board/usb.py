"""A blank board for `sayso flash`: MicroPython on the simulated chip, behind a pseudo-terminal."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import termios
import time
import tty
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from sayso.audio.pcm import HEARING_RATE
from sayso.board.bench import Bench
from sayso.board.chip.layout import RESET_STATUS
from sayso.board.events import Event, Played
from sayso.errors import SaysoError
from sayso.flashing.profile import Profile
from sayso.updates.bundle import runs_firmware

MAC = "02:5a:50:00:00:01"

_FILE_SYSTEM_BYTES = 0x200000  # of a 4 MB board, the smallest
_ECHO_SECONDS = 0.06
_RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n"
_BOOT = "import sys; sys.path.append(%r); from chip.disk import boot; boot(%r, %r)"
_PROBE = (
    "import ffi, json; from sys import implementation as it; from vfs import VfsLfs2;"
    "print(json.dumps([it.version, it._mpy]))"
)


class UsbBoard:
    """`port` is its serial port. Raises SaysoError if the interpreter will not do.

    The unix port differs from a board in three ways, which the relay hides: a reset ends the
    process, Ctrl-C must come as a signal while code runs, and input sent meanwhile is dropped.
    """

    def __init__(self, folder: Path, micropython: str | Path, profile: Profile) -> None:
        self._micropython = _checked(micropython)
        self.port = str(folder / "serial")  # a /dev/pts name would switch off mpremote's timeouts
        self.bench = Bench(folder, profile, MAC)
        self.microphone_is_wired = True
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        # Before that, an interrupt would leave the prompt on the computer's own files.
        self._is_mounted = False
        self._typed = b""
        self._held: bytes | None = None  # output after a soft reset, until the raw prompt is back

    async def __aenter__(self) -> Self:
        self.erase()
        self._outer, self._outer_far = _terminal()
        self._inner, self._inner_far = _terminal()
        (self._folder / "serial").symlink_to(os.ttyname(self._outer_far))
        await self.bench.open()
        self.bench.events.subscribe(self._on_event)
        self.bench.speaker.subscribe(self._echo)
        loop = asyncio.get_running_loop()
        loop.add_reader(self._outer, lambda: self._from_computer(os.read(self._outer, 65536)))
        loop.add_reader(self._inner, lambda: self._from_board(os.read(self._inner, 65536)))
        self._tasks = [asyncio.create_task(job) for job in (self._keep_running(), self._murmur())]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        self._stop()
        await self.bench.close()
        for descriptor in (self._outer, self._inner, self._outer_far, self._inner_far):
            asyncio.get_running_loop().remove_reader(descriptor)
            os.close(descriptor)

    def erase(self) -> None:
        (self._folder / "flash.img").write_bytes(b"\xff" * _FILE_SYSTEM_BYTES)

    async def _keep_running(self) -> None:
        while True:
            self._tend()
            await asyncio.sleep(0.005)

    def _tend(self) -> None:
        if self._process is None:
            self._start(run_main=True)
        elif (status := self._process.poll()) is not None:
            self._start(run_main=status in (RESET_STATUS, -signal.SIGKILL))
        elif self.bench.watchdog_has_bitten():
            self._process.kill()
        else:
            self._forward()

    def _start(self, run_main: bool) -> None:
        # MicroPython clears ISIG at its prompt, and restores it while it runs code.
        mode = termios.tcgetattr(self._inner_far)
        mode[tty.LFLAG] |= termios.ISIG
        termios.tcsetattr(self._inner_far, termios.TCSAFLUSH, mode)
        self._typed = b"" if run_main else b"\x01"
        self._held = None if run_main else b""
        self._is_mounted = False
        boot = _BOOT % (str(Path(__file__).parent), str(self._folder), run_main)
        self._process = subprocess.Popen(
            [self._micropython, "-i", "-c", boot],
            stdin=self._inner_far,
            stdout=self._inner_far,
            stderr=self._inner_far,
            cwd=self._folder,
            start_new_session=True,
        )

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def _on_event(self, event: Event) -> None:
        self._is_mounted |= event.kind == "mounted"

    def _from_computer(self, data: bytes) -> None:
        self._typed += data
        self._forward()

    def _forward(self) -> None:
        if not (self._typed and self._process and self._is_mounted):
            return
        if not termios.tcgetattr(self._inner_far)[tty.LFLAG] & termios.ISIG:
            with suppress(BlockingIOError):
                self._typed = self._typed[os.write(self._inner, self._typed) :]
        elif b"\x03" in self._typed:
            self._typed = self._typed.rpartition(b"\x03")[2]
            self._process.send_signal(signal.SIGINT)

    def _from_board(self, data: bytes) -> None:
        if self._held is not None:
            self._held += data
            if _RAW_BANNER not in self._held:
                return
            data = b"OK\r\nMPY: soft reboot\r\n" + self._held[self._held.index(_RAW_BANNER) :]
            self._held = None
        self._to_computer(data)

    def _to_computer(self, data: bytes) -> None:
        with suppress(BlockingIOError):  # nobody is reading
            os.write(self._outer, data)

    def _echo(self, played: Played) -> None:
        if self.microphone_is_wired:
            self.bench.sound_at(played.samples // 2, played.time + _ECHO_SECONDS)

    async def _murmur(self) -> None:
        """No real microphone gives perfect silence."""
        noise = np.random.default_rng(0).normal(0, 6, HEARING_RATE // 2).astype(np.int16)
        while not self._is_mounted:  # noqa: ASYNC110 - the chip's clock is unknown until then
            await asyncio.sleep(0.05)
        at = time.monotonic()
        while True:
            if self.microphone_is_wired:
                self.bench.sound_at(noise, at)
            at += 0.5
            await asyncio.sleep(at - time.monotonic() - 1)


def _checked(micropython: str | Path) -> Path:
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        path = Path(shutil.which(micropython) or micropython).absolute()
        probe = subprocess.run(
            [path, "-c", _PROBE], stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        )
        if runs_firmware(*json.loads(probe.stdout)):
            return path
    raise SaysoError(
        f"{micropython} is missing, or is not MicroPython 1.29 for x86-64. Install it with "
        "`conda install -c conda-forge micropython=1.29`, or name it with --micropython."
    )


def _terminal() -> tuple[int, int]:
    near, far = os.openpty()
    tty.setraw(far)
    os.set_blocking(near, False)
    return near, far
