"""`sayso simulate`"""

import asyncio
import shlex
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from sayso.board import Event
from sayso.board.bench import PASSWORD, SSID, Bench
from sayso.cli.leds import shown_leds
from sayso.cli.running import run_async
from sayso.errors import SaysoError
from sayso.flashing.profile import DEFAULT_PROFILE, load_profile
from sayso.flashing.provision import PASSWORD_VARIABLE

_STEADY_SECONDS = 0.08


def run(arguments: Namespace) -> None:
    if sys.platform == "win32":
        raise SaysoError("This needs a pseudo-terminal, which Windows lacks: run it in WSL.")
    with tempfile.TemporaryDirectory(prefix="sayso-") as folder:
        run_async(_simulate(Path(folder), arguments.micropython, arguments.profile))


async def _simulate(folder: Path, micropython: str, profile: str | None) -> None:
    from sayso.board.usb import UsbBoard  # which Windows cannot import

    async with UsbBoard(folder, micropython, load_profile(profile or DEFAULT_PROFILE)) as board:
        flash = ["sayso", "flash", "--port", board.port, "--wifi", SSID]
        flash += ["--profile", profile] if profile else []
        print(
            "A blank board is plugged in until you press Ctrl-C. In another terminal, run:\n\n"
            f"    {PASSWORD_VARIABLE}={PASSWORD} {shlex.join(flash)}\n\n"
            "It then joins `sayso serve`, whose console can call its tools, under Devices.\n"
            "Its LEDs and output pins are shown here as they change.",
            flush=True,
        )
        board.bench.events.subscribe(_show_pin)
        await _show_leds(board.bench)


def _show_pin(event: Event) -> None:
    if event.kind == "pin":
        print("GPIO {}  {}".format(*event.value), flush=True)


async def _show_leds(bench: Bench) -> None:
    """Only once they are steady, or an effect would flood the terminal."""
    shown = bench.leds
    while True:
        before = bench.leds
        await asyncio.sleep(_STEADY_SECONDS)
        if shown != before == bench.leds:
            shown = before
            print(f"LEDs     {shown_leds(shown)}", flush=True)
