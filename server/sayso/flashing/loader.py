"""The chip's ROM loader, through esptool."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from esptool import cmds
from esptool.util import FatalError

from sayso.errors import SaysoError
from sayso.flashing.image import APP_OFFSET

_BAUD = 460800


class Loader:
    def __init__(self, port: str) -> None:
        try:
            chip = cmds.detect_chip(port, connect_attempts=3)
        except (FatalError, OSError) as error:
            raise SaysoError(
                f"The board on {port} does not answer: hold its BOOT button, tap RESET, "
                "let go of BOOT, and run this again."
            ) from error
        self.chip = chip

    def start(self) -> None:
        if self.chip.CHIP_NAME != "ESP32-S3":
            raise SaysoError(f"This is an {self.chip.CHIP_NAME}, and Sayso needs an ESP32-S3.")
        self.features: list[str] = self.chip.get_chip_features()
        self.chip = cmds.run_stub(self.chip)
        self.chip.change_baud(_BAUD)
        cmds.attach_flash(self.chip)

    def is_blank(self) -> bool:
        return self._holds(0, b"\xff" * 2 * APP_OFFSET)

    def has_image(self, image: bytes) -> bool:
        """Only the program is compared, since what lies before it changes as the board runs."""
        return self._holds(APP_OFFSET, image[APP_OFFSET:])

    def write(self, image: bytes, erase: bool) -> None:
        """esptool checks what it wrote against the flash."""
        cmds.write_flash(self.chip, [(0, image)], erase_all=erase)

    def leave(self) -> None:
        chip = self.chip
        # `machine.bootloader` sets this flag, which esptool clears only before its RTS reset.
        chip.write_reg(chip.RTC_CNTL_OPTION1_REG, 0, chip.RTC_CNTL_FORCE_DOWNLOAD_BOOT_MASK)
        # Unlike the RTS line, the watchdog also ends a boot mode that was entered by hand.
        cmds.reset_chip(chip, "watchdog-reset")

    def _holds(self, address: int, data: bytes) -> bool:
        expected = hashlib.md5(data, usedforsecurity=False).hexdigest()
        return bool(self.chip.flash_md5sum(address, len(data)) == expected)


@contextmanager
def rom_loader(port: str) -> Iterator[Loader]:
    """Raises SaysoError."""
    loader = Loader(port)
    try:
        with loader.chip:
            loader.start()
            yield loader
    except (FatalError, OSError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise SaysoError(f"Writing failed ({reason}): try another cable or USB port.") from error
