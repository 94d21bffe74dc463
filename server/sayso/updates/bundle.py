"""The firmware's files, compiled. USB and over-the-air installs use the same ones."""

import hashlib
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import mpy_cross

import sayso_firmware
import sayso_protocol
from sayso.errors import SaysoError

# By `sys.implementation._mpy`: bytecode 6.3 on the ESP32-S3, and on the PC that simulates one.
ESP32_S3_ABI, PC_ABI = 6 | 3 << 8 | 10 << 10, 6 | 3 << 8 | 2 << 10
ARCHITECTURES = {ESP32_S3_ABI: "xtensawin", PC_ABI: "x64"}
_OLDEST_MICROPYTHON = [1, 29]


@dataclass(frozen=True)
class Bundle:
    sources: dict[str, bytes]  # by path within a slot

    @cached_property
    def version(self) -> str:
        digest = hashlib.sha256(repr(sorted(self.sources.items())).encode()).hexdigest()
        return f"{version('sayso')}-{digest[:10]}"

    def compiled(self, abi: int) -> dict[str, bytes]:
        """Blocks. Raises SaysoError."""
        return {
            name.removesuffix(".py") + ".mpy": compile_source(name, source, ARCHITECTURES[abi])
            for name, source in self.sources.items()
        }


def runs_firmware(micropython_version: list[int], abi: int) -> bool:
    return micropython_version[:2] >= _OLDEST_MICROPYTHON and abi in ARCHITECTURES


def this_firmware() -> Bundle:
    sources = {}
    for package in (sayso_firmware, sayso_protocol):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("*.py")):
            if path.parent != folder / "root":
                sources[path.relative_to(folder.parent).as_posix()] = path.read_bytes()
    return Bundle(sources)


def compile_source(name: str, source: bytes, architecture: str = "xtensawin") -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "in.py"), Path(folder, "out.mpy")
        given.write_bytes(source)
        arguments = (f"-march={architecture}", "-s", name, "-o", made, given)
        compiler = mpy_cross.run(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = compiler.communicate()[0].decode(errors="replace").replace(str(given), name)
        if compiler.returncode:
            reason = ": ".join(line.strip() for line in output.strip().splitlines()[-2:])
            raise SaysoError(f"MicroPython cannot compile {name}: {reason}.")
        return made.read_bytes()
