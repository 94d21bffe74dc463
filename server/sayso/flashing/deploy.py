"""Copying the firmware to a board that runs MicroPython."""

from collections.abc import Mapping

from tqdm import tqdm

from sayso.errors import SaysoError
from sayso.flashing.profile import FIRMWARE
from sayso.flashing.repl import NoPrompt, Repl
from sayso.updates.bundle import Bundle
from sayso_firmware import slots
from sayso_firmware.screen import font
from sayso_firmware.tools import makers


def deploy(repl: Repl, bundle: Bundle, extras: Mapping[str, bytes]) -> None:
    """New firmware goes to the spare slot, so a pulled cable leaves the old one working."""
    compiled = bundle.compiled(repl.value("sys.implementation._mpy"))
    slot = repl.read_json(slots.STATE_PATH).get("slot")
    files = {font.PATH: (FIRMWARE / "root" / font.PATH).read_bytes(), **extras}
    files = {path: data for path, data in files.items() if not repl.has(path, data)}
    if not slot or not all(repl.has(f"{slot}/{name}", data) for name, data in compiled.items()):
        slot = slots.other_than(slot or "")
        repl.remove_tree(slot)
        # The slot comes first, since it is how an unfinished install is known for ours.
        files = {f"{slot}/{name}": data for name, data in compiled.items()} | files
    if files:
        total = sum(map(len, files.values()))
        with tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None) as bar:
            for path, data in files.items():
                repl.write(path, data, bar.update)
    repl.write_json(f"{slot}/{slots.MANIFEST}", {"version": bundle.version})
    repl.write_json(slots.STATE_PATH, {"slot": slot})
    repl.write("main.py", (FIRMWARE / "root" / "main.py").read_bytes())


def remove_tools(repl: Repl, names: set[str]) -> None:
    """Raises SaysoError, before removing any, if one of the files is not there."""
    present = repl.names(makers.FOLDER) if makers.FOLDER in repl.names() else []
    if missing := names.difference(present):
        listed = ", ".join(present) or "none"
        raise SaysoError(f"The board has no tool file {min(missing)} (it has: {listed}).")
    for name in names:
        repl.run(f"os.remove({f'{makers.FOLDER}/{name}'!r})")


def enter_firmware(repl: Repl) -> None:
    """Start afresh, with the installed firmware ready to import."""
    repl.soft_reset()
    repl.run(f"sys.path.insert(0, '/' + stored({slots.STATE_PATH!r})['slot'])")


def self_test(repl: Repl) -> None:
    """Leave the board's `SelfTest` in the variable `test`."""
    enter_firmware(repl)
    try:
        repl.run("from sayso_firmware.setup.selftest import SelfTest\ntest = SelfTest()")
    except NoPrompt as error:
        raise SaysoError(
            "The firmware does not finish starting: check the cable, and that no file of your "
            "own tools loops or waits outside its functions."
        ) from error
