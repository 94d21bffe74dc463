"""`sayso flash` as a user runs it: real esptool and mpremote, and a simulated board."""

import os
import shlex
import signal
import subprocess
import sys

import pytest

from hil.background import background_loop, entered
from sayso.board.bench import PASSWORD, SSID
from sayso.board.usb import MAC, UsbBoard
from sayso.flashing.deploy import enter_firmware
from sayso.flashing.profile import DEFAULT_PROFILE, load_profile
from sayso.flashing.repl import Repl
from sayso.storage.database import open_database
from sayso.storage.devices import DeviceStore
from tests.standins.rom_loader import RomLoader, image_for
from tests.support.needs import ROOT, program

pytestmark = pytest.mark.slow


class BoardInBootMode(UsbBoard):
    """The ROM loader has the port for as long as it is active."""

    def __init__(self, folder):
        super().__init__(folder, program("micropython"), load_profile(DEFAULT_PROFILE))
        self.loader = RomLoader()
        self.loader.on_erase = self.erase

    def _tend(self):
        if self.loader.is_active:
            self._stop()
        else:
            super()._tend()

    def _from_computer(self, data):
        if self.loader.is_active:
            self._to_computer(self.loader.receive(data))
        else:
            super()._from_computer(data)


@pytest.fixture
def board(tmp_path):
    (tmp_path / "image.bin").write_bytes(image_for())
    with background_loop() as run, entered(run, BoardInBootMode(tmp_path)) as board:
        yield board


@pytest.fixture
def flash(board, tmp_path):
    def run(*options, typed=None):
        """`typed` is what the user answers at a terminal; without it there is no terminal."""
        keyboard, terminal = os.openpty()
        os.write(keyboard, (typed or "").encode())
        done = subprocess.run(
            [sys.executable, "-m", "sayso", "flash", "--port", board.port, *options],
            stdin=subprocess.DEVNULL if typed is None else terminal,
            cwd=tmp_path,
            env=os.environ | {"SAYSO_WIFI_PASSWORD": PASSWORD, "XDG_DATA_HOME": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        os.close(keyboard)
        os.close(terminal)
        assert "Traceback" not in done.stderr and PASSWORD not in done.stdout, done.stderr
        return done.returncode, done.stdout + done.stderr

    return run


def stored(board, name="settings.json"):
    with Repl(board.port, 20) as repl:
        return repl.read_json(name)


def test_a_blank_board_then_the_same_board_again(board, flash, tmp_path):
    options = ("--server", "127.0.0.1:1", "--profile", "breadboard-128x64", "--hands-free")
    status, output = flash("--image", "image.bin", *options, typed=f"{SSID}\n")
    assert status == 0 and "heard the speaker's beep" in output, output
    assert board.loader.flash.startswith(image_for())
    first = stored(board)
    assert (first["ssid"], first["password"], first["hands_free"]) == (SSID, PASSWORD, True)
    assert DeviceStore(open_database(tmp_path / "sayso")).accepts(MAC, first["token"])

    board.loader.is_active = True  # left in boot mode, where its files cannot be seen
    status, output = flash("--image", "image.bin", "--tools", ROOT / "firmware/examples/relay.py")
    assert status == 0 and "tools are loaded: self.fan.set." in output, output
    assert first["client_id"] and stored(board) | {"flashed_at": first["flashed_at"]} == first
    assert stored(board, "profile.json")["name"] == "breadboard-128x64"
    assert [18, 0] in board.bench.events.values("pin")
    assert board.loader.erasures == 1

    assert "no tool file fan.py (it has: relay.py)" in flash("--remove-tools", "fan.py")[1]
    status, output = flash("--remove-tools", "relay.py")
    assert status == 0 and "self.fan.set" not in output, output


def test_the_self_test_starts_while_the_radio_still_seeks_a_missing_network(board, flash):
    board.loader.is_active = False
    assert flash()[0] == 0
    with Repl(board.port, 20) as repl:
        enter_firmware(repl)
        repl.run("import network; radio = network.WLAN(0); radio.active(True)")
        repl.run("radio.connect('missing', ''); from sayso_firmware.setup import selftest")
        assert repl.value("selftest.SelfTest().app.wifi.mac") == MAC


def test_sayso_simulate_prints_a_command_that_works(tmp_path):
    sayso = [sys.executable, "-m", "sayso"]
    missing = subprocess.run([*sayso, "simulate", "--micropython", "none"], capture_output=True)
    assert b"is not MicroPython 1.29" in missing.stderr

    command = [*sayso, "simulate", "--micropython", program("micropython")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as board:
        try:
            variable, _, *flash = shlex.split(next(x for x in board.stdout if "sayso flash" in x))
            flash += ["--server", "127.0.0.1:1", "--data-dir", tmp_path]
            flash += ["--tools", ROOT / "firmware/examples/relay.py"]
            environment = os.environ | dict([variable.split("=")])
            subprocess.run([*sayso, *flash], env=environment, input=b"", check=True)
        finally:
            board.send_signal(signal.SIGINT)
        shown = board.stdout.read()
    assert "GPIO 18  0" in shown and "LEDs" in shown and board.returncode == 130


def test_other_firmware_is_erased_only_after_a_yes(board, flash):
    board.loader.flash[:4] = b"\x00old"
    assert "pass --erase" in flash("--image", "image.bin")[1]
    assert "left as it is" in flash("--image", "image.bin", typed="\n")[1]
    assert board.loader.flash.startswith(b"\x00old")

    board.microphone_is_wired = False
    status, output = flash("--image", "image.bin", typed="y\n\n")
    assert status == 1 and "FAIL  The microphone is silent" in output, output
    assert "join the Wi-Fi network Sayso-0001" in output


def test_another_programs_files_are_not_overwritten(board, flash):
    board.loader.is_active = False
    with Repl(board.port, 20) as repl:
        repl.write_json("main.py", {"precious": 1})
    status, output = flash()
    assert status == 1 and "another program (main.py)" in output
    assert stored(board, "main.py") == {"precious": 1}
    assert "hold its BOOT button" in flash("--erase")[1]  # a pseudo-terminal has no reset line


def test_another_chip_is_refused(board, flash):
    board.loader = RomLoader(chip_id=5)
    assert "This is an ESP32-C3" in flash("--image", "image.bin")[1]
    assert board.loader.erasures == 0
