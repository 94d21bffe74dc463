"""Which part is on which pin: read from TOML and checked before it goes near a board."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

import sayso_firmware
from sayso.errors import SaysoError
from sayso.places import TomlFile, present

FIRMWARE = Path(sayso_firmware.__file__).parent
DEFAULT_PROFILE = "breadboard"

_RESERVED = {
    **dict.fromkeys((19, 20), "is the USB port's"),
    **dict.fromkeys(range(26, 33), "is wired to the flash chip"),
    **dict.fromkeys(range(33, 38), "is wired to the PSRAM of R8 modules"),
    **dict.fromkeys((43, 44), "is the serial console's"),
}
_GPIOS = {*range(22), *range(26, 49)}
_SHARED_BY_A_CODEC = ({"microphone.sck", "speaker.sck"}, {"microphone.ws", "speaker.ws"})

Pin = Annotated[int, "pin"]
OptionalPin = Annotated[int | None, "pin"]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Speaker(Part):
    sck: Pin
    ws: Pin
    sd: Pin


class Microphone(Speaker):
    gain_db: int = Field(24, ge=0, le=48, multiple_of=6)


class Buttons(Part):
    talk: Pin = 0
    hold: OptionalPin = None
    louder: OptionalPin = None
    quieter: OptionalPin = None


class Strip(Part):
    kind: Literal["ws2812"]
    pin: Pin
    count: int = Field(1, ge=1, le=300)


class ThreeLeds(Part):
    kind: Literal["pwm"]
    red: Pin
    green: Pin
    blue: Pin
    active_low: bool = False


class I2c(Part):
    sda: Pin
    scl: Pin


class Oled(Part):
    kind: Literal["ssd1306"]
    height: Literal[32, 64]
    address: int = Field(0x3C, ge=8, le=0x77)
    upside_down: bool = False


class Lcd(Part):
    kind: Literal["st7789"]
    height: Literal[240, 320]
    mosi: Pin
    sck: Pin
    dc: Pin
    cs: OptionalPin = None
    reset: OptionalPin = None
    backlight: OptionalPin = None
    backlight_active_low: bool = False
    spi_mode: int = Field(0, ge=0, le=3)
    invert: bool = True


class Codec(Part):
    kind: Literal["es8311"]
    address: int = Field(0x18, ge=8, le=0x77)


class Battery(Part):
    pin: Pin
    divider: float = Field(2.0, ge=1, le=20)
    charging: OptionalPin = None


class Profile(Part):
    name: str
    microphone: Microphone
    speaker: Speaker
    buttons: Buttons = Buttons()
    light: Annotated[Strip | ThreeLeds, Field(discriminator="kind")] | None = None
    display: Annotated[Oled | Lcd, Field(discriminator="kind")] | None = None
    codec: Codec | None = None
    i2c: I2c | None = None
    battery: Battery | None = None
    power_pins: list[int] = []

    def pins(self) -> Iterator[tuple[str, int]]:
        yield from (("power_pins", pin) for pin in self.power_pins)
        for name, part in self:
            if isinstance(part, Part):
                for key, field in type(part).model_fields.items():
                    if "pin" in field.metadata and getattr(part, key) is not None:
                        yield f"{name}.{key}", getattr(part, key)


def built_in() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in (FIRMWARE / "profiles").glob("*.toml")))


def load_profile(name_or_file: str | Path) -> Profile:
    """Raises SaysoError."""
    path = built_in().get(str(name_or_file), Path(name_or_file))
    name = re.sub(r"[^A-Za-z0-9-]+", "-", path.stem).strip("-")[:32] or "custom"
    file = _read(path)
    table = {**_extended(file), "name": name}
    try:
        profile = Profile.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        missing = first["loc"][-1:] if first["type"] == "missing" else ()
        key = ".".join(map(str, [*present(table, first["loc"]), *missing]))
        reason = "is not a known key" if first["type"] == "extra_forbidden" else first["msg"]
        place = file.place(first["loc"])
        raise SaysoError(f"{place}: {key}: {reason[0].lower()}{reason[1:]}.") from error
    for fault, *keys in _faults(profile):
        # Of the keys that clash, the file may hold only one, and inherit the others.
        ways = (key.split(".") for key in keys)
        way = max(ways, key=lambda way: len(present(file.table, way)) / len(way))
        raise SaysoError(f"{file.place(way)}: {fault}.")
    return profile


def _read(path: Path) -> TomlFile:
    try:
        return TomlFile.read(path)
    except OSError as error:
        names = ", ".join(built_in())
        raise SaysoError(f"The profile {path} is no readable file, nor one of {names}.") from error


def _extended(file: TomlFile) -> dict[str, Any]:
    table = dict(file.table)
    if (base := table.pop("extends", None)) is None:
        return table
    if str(base) not in built_in():
        names = ", ".join(built_in())
        raise SaysoError(f"{file.place(['extends'])}: extends must be one of {names}.")
    merged = _extended(_read(built_in()[base]))
    for key, part in table.items():
        old = merged.get(key)
        alike = isinstance(part, dict) and isinstance(old, dict)
        alike = alike and part.get("kind") in (None, merged[key].get("kind"))
        merged[key] = merged[key] | part if alike else part
    return _without_false(merged)


def _without_false(table: dict[str, Any]) -> dict[str, Any]:
    """`false` takes away a part or a pin that the extended profile has."""
    return {
        key: _without_false(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not False or key == "invert"
    }


def _faults(profile: Profile) -> Iterator[tuple[str, ...]]:
    """Each fault, then the keys that may be to blame."""
    users: dict[int, str] = {}
    for name, pin in profile.pins():
        if pin not in _GPIOS:
            yield f"{name} is GPIO {pin}, which the ESP32-S3 does not have", name
        elif pin in _RESERVED:
            yield f"{name} cannot be GPIO {pin}, which {_RESERVED[pin]}", name
        elif pin in users and not (profile.codec and {name, users[pin]} in _SHARED_BY_A_CODEC):
            yield f"{users[pin]} and {name} are both on GPIO {pin}", name, users[pin]
        users[pin] = name
    microphone, speaker = profile.microphone, profile.speaker
    if profile.codec and (microphone.sck, microphone.ws) != (speaker.sck, speaker.ws):
        fault = "a codec needs the same sck and ws for microphone and speaker"
        yield fault, "codec", "speaker", "microphone"
    if not profile.i2c and (profile.codec or isinstance(profile.display, Oled)):
        yield "an SSD1306 or ES8311 needs i2c = { sda = ..., scl = ... }", "i2c", "codec", "display"
    if profile.battery and not 1 <= profile.battery.pin <= 10:
        fault = "battery.pin must be GPIO 1 to 10, since Wi-Fi takes the other converter"
        yield fault, "battery.pin"
