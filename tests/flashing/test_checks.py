"""What `sayso flash` refuses before it touches a board."""

import errno
import hashlib
import http.server
import os
import threading
from types import SimpleNamespace

import pytest
import serial
import trustme

from sayso.cli.arguments import build_parser
from sayso.errors import SaysoError
from sayso.flashing import image, ports, provision
from sayso.flashing.order import read_order
from sayso.flashing.profile import built_in, load_profile
from tests.standins.rom_loader import image_for


def order(*options):
    return read_order(build_parser().parse_args(["flash", *map(str, options)]))


@pytest.mark.parametrize("name", built_in())
def test_built_in_profiles_load(name):
    assert load_profile(name).name == name


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("light.pin = 6", "microphone.sd and light.pin are both on GPIO 6"),
        ("speaker.sck = 5", "microphone.sck and speaker.sck are both on GPIO 5"),
        ("light.pin = 35", "light.pin cannot be GPIO 35, which is wired to the PSRAM"),
        ("buttons.talk = 19", "buttons.talk cannot be GPIO 19, which is the USB"),
        ("power_pins = [23]", "GPIO 23, which the ESP32-S3 does not have"),
        ("light.pins = 9", "pins: is not a known key"),
        ('light.pin = "9"', "pin: input should be a valid integer"),
        ("i2c = false", "needs i2c"),
        ("battery.pin = 17", "GPIO 1 to 10"),
        ("light.pin = ", "is not valid TOML"),
    ],
)
def test_a_wrong_profile_is_refused_by_name(tmp_path, text, complaint):
    (tmp_path / "mine.toml").write_text(f'extends = "breadboard"\n{text}\n')
    with pytest.raises(SaysoError, match=complaint):
        load_profile(tmp_path / "mine.toml")


def test_files_saved_by_notepad(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
        return tmp_path / name

    authority = trustme.CA()
    certificate = authority.cert_pem.bytes().decode()
    given = order(
        *("--profile", save("我的.toml", 'extends = "breadboard"\nbuttons.hold = false\n')),
        *("--tools", save("fan.py", "ON = 1\n")),
        *("--ca", save("ca.pem", authority.private_key_pem.bytes().decode() + certificate)),
    )
    assert given.profile.buttons.hold is None
    assert given.files == {"my_tools/fan.py": b"ON = 1\n", "ca.pem": certificate.encode()}


@pytest.mark.parametrize(
    ("option", "name", "contents", "complaint"),
    [
        ("--tools", "fan.py", b"\ndef f(:", "line 2: SyntaxError"),
        ("--tools", "my fan.py", b"", "only letters"),
        ("--ca", "ca.pem", b"hello", "no certificate"),
        ("--image", "esp32.bin", image_for(chip_id=0), "not a whole MicroPython"),
        ("--image", "app.bin", image_for()[0x10000:], "not a whole MicroPython"),
        ("--image", image.STANDARD.filename, image_for(), "wrong checksum"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_wrong_file(tmp_path, option, name, contents, complaint):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(SaysoError, match=complaint):
        order(option, tmp_path / name)


def test_the_image_follows_the_psram():
    assert image.release_for(["Embedded PSRAM 8MB (AP_3v3)"]) is image.OCTAL_PSRAM
    assert image.release_for(["Embedded PSRAM 2MB (AP_3v3)"]) is image.STANDARD


def test_a_download_is_verified_and_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(image.platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    (tmp_path / "cache").mkdir()
    (tmp_path / "a.bin").write_bytes(b"image")
    monkeypatch.chdir(tmp_path)
    good = image.Release("a.bin", hashlib.sha256(b"image").hexdigest())
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(image, "DOWNLOADS", f"http://127.0.0.1:{site.server_port}/")
        try:
            with pytest.raises(SaysoError, match="wrong checksum"):
                image.download(image.Release("a.bin", "0" * 64))
            with pytest.raises(SaysoError, match="--image"):
                image.download(image.Release("b.bin", good.sha256))
            assert image.download(good) == b"image"
        finally:
            site.shutdown()
    assert image.download(good) == b"image"


def test_finding_the_port(monkeypatch):
    near, far = os.openpty()
    board = SimpleNamespace(device=os.ttyname(far), vid=0x303A)
    plugged = [SimpleNamespace(device="a modem", vid=None)]
    monkeypatch.setattr(ports.list_ports, "comports", lambda: plugged)
    with pytest.raises(SaysoError, match="cable that carries data"):
        ports.find_port(None)
    plugged.append(board)
    assert ports.find_port(None) == board.device
    with serial.Serial(board.device, exclusive=True), pytest.raises(SaysoError, match="in use"):
        ports.find_port(None)
    plugged.append(SimpleNamespace(device="another", vid=0x1A86))
    with pytest.raises(SaysoError, match="Several boards"):
        ports.find_port(None)
    with pytest.raises(SaysoError, match="not a serial port"):
        ports.find_port("no such port")
    assert "dialout" in ports.explain("port", OSError(errno.EACCES, "denied"))
    os.close(near)
    os.close(far)


def test_a_new_server_gets_no_old_secret():
    stored = provision.merged({"ssid": "Home"}, order("--server", "old.local"))
    stored |= {"token": "secret", "client_id": "secret"}
    assert provision.merged(stored, order("--server", "old.local:8000"))["token"] == "secret"
    assert "secret" not in provision.merged(stored, order("--server", "new.local")).values()


def test_the_default_server_is_this_computer():
    assert provision.address_towards("127.0.0.1") == "127.0.0.1"
