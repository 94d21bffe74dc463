"""The same checks for a real board (`pytest hil --port PORT`) and for the simulated one."""

import os
import subprocess
import sys
import tomllib
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from benchmarks.standins import NO_DELAYS, stand_ins
from hil.background import background_loop, entered, wait_for
from sayso.board.bench import PASSWORD, SSID
from sayso.board.usb import UsbBoard
from sayso.config import Config
from sayso.flashing import ports
from sayso.flashing.deploy import self_test
from sayso.flashing.profile import DEFAULT_PROFILE, load_profile
from sayso.flashing.provision import PASSWORD_VARIABLE, address_towards
from sayso.flashing.repl import Repl
from sayso.server import claim_port, running_server
from sayso.tools.toolbox import Call
from tests.support.needs import program

FIGURES = {}


def pytest_addoption(parser):
    parser.addoption("--port", help="for hil/: a board that `sayso flash` has put on your Wi-Fi")


def pytest_terminal_summary(terminalreporter, config):
    if FIGURES and config.getoption("--port"):
        terminalreporter.section("measured on the board")
        for name, value in FIGURES.items():
            terminalreporter.line(f"{name}: {value}")


@dataclass
class Rig:
    """A board on a serial port, and a real server with real recognition that it talks to."""

    port: str
    address: str
    folder: Path
    services: object
    run: object
    figures: dict
    mac: str = ""
    connections: int = 0

    def on_connect(self, mac):
        self.mac = mac
        self.connections += 1

    def flash(self, *options):
        command = [sys.executable, "-m", "sayso", "flash", "--port", self.port]
        command += ["--server", self.address, "--data-dir", self.folder, *options]
        environment = os.environ | {PASSWORD_VARIABLE: PASSWORD}
        before = self.connections
        done = subprocess.run(command, env=environment, input="", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        self.wait_for_connection(before + 1)  # the self-test's, and then the firmware's
        return done.stdout

    def wait_for_connection(self, after):
        switchboard = self.services.assistant.switchboard
        wait_for(lambda: self.connections > after and self.run(switchboard.online()), 180)

    def call(self, name, **arguments):
        switchboard = self.services.assistant.switchboard
        return self.run(switchboard.call(self.mac, Call(name, arguments)))

    def hang_up(self):
        self.run(self.services.assistant.switchboard.hang_up(self.mac))

    @contextmanager
    def prompt(self):
        """Stop the firmware, and start it again afterwards."""
        with Repl(self.port, patience_seconds=20) as repl:
            try:
                yield repl
            finally:
                before = self.connections
                repl.reset()
        self.wait_for_connection(before)


@contextmanager
def borrowed(port):
    """Yield this computer's address as the board sees it, and give the board its settings back."""
    with Repl(ports.find_port(port)) as repl:
        settings = repl.read_json("settings.json")
        assert settings.get("ssid"), "run `sayso flash --wifi NAME` on this board first"
        self_test(repl)
        host = address_towards(repl.value("test.wifi()")["address"])
    try:
        yield host
    finally:
        with Repl(port, patience_seconds=20) as repl:
            repl.write_json("settings.json", settings)
            repl.reset()


@pytest.fixture(scope="session")
def rig(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hil")
    with ExitStack() as stack:
        run = stack.enter_context(background_loop())
        if not (port := request.config.getoption("--port")):
            board = UsbBoard(folder, program("micropython"), load_profile(DEFAULT_PROFILE))
            port = stack.enter_context(entered(run, board)).port
            _first_flash(port, folder)
        host = stack.enter_context(borrowed(port))
        providers = stack.enter_context(entered(run, stand_ins(NO_DELAYS)))
        config = Config.model_validate(tomllib.loads(providers.config(("llm", "tts"))))
        listener = stack.enter_context(claim_port(host, 0))
        services = stack.enter_context(entered(run, running_server(config, folder, listener)))
        rig = Rig(port, f"{host}:{listener.getsockname()[1]}", folder, services, run, FIGURES)
        services.assistant.switchboard.on_connect.append(rig.on_connect)
        rig.flash("--auto-update", "--no-hands-free", "--no-voice-interrupt")
        yield rig


def _first_flash(port, folder):
    command = [sys.executable, "-m", "sayso", "flash", "--port", port, "--data-dir", folder]
    command += ["--wifi", SSID, "--server", "127.0.0.1:1"]
    environment = os.environ | {PASSWORD_VARIABLE: PASSWORD}
    subprocess.run(command, env=environment, input=b"", check=True)
