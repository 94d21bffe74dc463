"""What the owner asked for, read and checked before the board is touched."""

import re
import ssl
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from sayso.config import load_config
from sayso.errors import SaysoError
from sayso.flashing.image import read_image
from sayso.flashing.profile import Profile, load_profile
from sayso.storage.database import data_folder
from sayso.updates.bundle import compile_source
from sayso_firmware.link.address import endpoints
from sayso_firmware.tools import makers

CA_PATH = "ca.pem"

_MAX_FILE_BYTES = 65536
_SWITCHES = ("hands_free", "voice_interrupt", "auto_update", "language", "audio_format", "token")


@dataclass(frozen=True)
class Order:
    """What is None or absent stays as the board has it."""

    port: str | None
    profile: Profile | None
    image: bytes | None
    erase: bool
    settings: dict[str, Any]
    files: dict[str, bytes]
    unwanted_tools: set[str]  # file names
    data_folder: Path
    database_url: SecretStr


def read_order(arguments: Namespace) -> Order:
    """Raises SaysoError."""
    settings = {k: v for k in _SWITCHES if (v := getattr(arguments, k)) is not None}
    if arguments.token is not None and not re.fullmatch(r"[!-~]{1,256}", arguments.token):
        raise SaysoError("The token must be the one word that `sayso devices add` printed.")
    if arguments.wifi is not None:
        settings["ssid"] = checked_ssid(arguments.wifi)
    if arguments.server is not None:
        settings |= server_settings(arguments.server)
    files = dict(map(_tool_file, arguments.tools))
    if arguments.ca:
        files[CA_PATH] = _authority(arguments.ca)
    return Order(
        arguments.port,
        load_profile(arguments.profile) if arguments.profile else None,
        read_image(arguments.image) if arguments.image else None,
        arguments.erase,
        settings,
        files,
        {Path(name).name for name in arguments.remove_tools},
        data_folder(arguments.data_dir),
        load_config(arguments.config).database_url,
    )


def checked_ssid(name: str) -> str:
    if not 1 <= len(name.encode(errors="replace")) <= 32:
        raise SaysoError("A Wi-Fi network's name has 1 to 32 bytes.")
    return name


def server_settings(address: str) -> dict[str, str]:
    try:
        checkin_url, url = endpoints(address)
    except ValueError as error:
        raise SaysoError(
            f"{address[:80]!r} is not a server address such as 192.168.1.20:8000."
        ) from error
    return {"checkin_url": checkin_url, "url": url}


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise SaysoError(f"{path} is over {_MAX_FILE_BYTES // 1024} KB, too much for a board.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SaysoError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise SaysoError(f"{path} must be saved as UTF-8 text.") from error


def _tool_file(path: Path) -> tuple[str, bytes]:
    if not re.fullmatch(r"[\w-]+\.py", path.name, re.ASCII):
        raise SaysoError(f"Name {path.name} with only letters, digits, - and _, and then .py.")
    source = _text_of(path).encode()
    compile_source(path.name, source)
    return f"{makers.FOLDER}/{path.name}", source


def _authority(path: Path) -> bytes:
    """Only the certificates go to the board, even if the file also holds a private key."""
    pattern = r"-----BEGIN CERTIFICATE-----[\s\w+/=]+-----END CERTIFICATE-----"
    pem = "".join(f"{found}\n" for found in re.findall(pattern, _text_of(path), re.ASCII))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError) as error:
        raise SaysoError(f"{path} holds no certificate in PEM form.") from error
    return pem.encode()
