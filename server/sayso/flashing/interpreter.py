"""Getting the right MicroPython onto the board, without losing anything unasked."""

import sys
from dataclasses import dataclass

from sayso.errors import SaysoError
from sayso.flashing import ports
from sayso.flashing.image import download, release_for
from sayso.flashing.loader import rom_loader
from sayso.flashing.order import Order
from sayso.flashing.repl import NoPrompt, Repl
from sayso.updates.bundle import runs_firmware
from sayso_firmware import slots


@dataclass(frozen=True)
class Contents:
    is_suitable: bool  # the interpreter is one that the firmware runs on
    strangers: list[str]  # files of some other program


def prepare(port: str, order: Order) -> str:
    """Return the port on which MicroPython now answers. Raises SaysoError."""
    others = [name for name in ports.candidates() if name != port]
    try:
        with Repl(port) as repl:
            contents = _look(repl)
            erase = order.erase or _may_erase(contents.strangers)
            if contents.is_suitable and not erase and order.image is None:
                print("MicroPython is already there.")
                return port
            if ports.is_native_usb(port):  # which has no lines to reset the chip with
                repl.reset(into_loader=True)
        if port not in ports.candidates() or ports.is_native_usb(port):
            port = ports.after_reset(port, others)
    except NoPrompt:
        contents, erase = None, order.erase
    _write(port, order, erase, contents is None)
    port = ports.after_reset(port, others)
    with Repl(port, patience_seconds=30) as repl:  # the first start formats the flash
        found = _look(repl)
    if not found.is_suitable:
        raise SaysoError("That image is not MicroPython 1.29 or a later one with its bytecode.")
    return prepare(port, order) if found.strangers else port


def _look(repl: Repl) -> Contents:
    version, abi, machine = repl.value(
        "[getattr(sys.implementation, name, '') for name in ('version', '_mpy', '_machine')]"
    )
    is_another_chip = "ESP32" in machine and "S3" not in machine
    is_suitable = runs_firmware(version, abi) and not is_another_chip
    names = set(repl.names()) - {"boot.py"}
    is_unfinished = not names.isdisjoint(slots.NAMES) and "main.py" not in names
    is_ours = slots.STATE_PATH in names or is_unfinished
    return Contents(is_suitable, [] if is_ours else sorted(names))


def _may_erase(strangers: list[str]) -> bool:
    if strangers:
        _confirm(f"files of another program ({', '.join(strangers[:5])})")
    return bool(strangers)


def _confirm(what: str) -> None:
    if not sys.stdin.isatty():
        raise SaysoError(f"The board holds {what}; pass --erase to replace all that is on it.")
    answer = input(f"The board holds {what}. Erase all of it? [y/N] ")
    if answer.strip().lower() not in ("y", "yes"):
        raise SaysoError("The board was left as it is.")


def _write(port: str, order: Order, erase: bool, is_unknown: bool) -> None:
    with rom_loader(port) as loader:
        try:
            image = order.image or download(release_for(loader.features))
            is_there = loader.has_image(image)  # as on a Sayso board that was left in boot mode
            if is_unknown and not (erase or is_there):
                if not loader.is_blank():
                    _confirm("other firmware")
                erase = True
        except SaysoError:
            loader.leave()
            raise
        if erase or not is_there:
            print("Erasing, and writing MicroPython ..." if erase else "Writing MicroPython ...")
            loader.write(image, erase)
        loader.leave()
