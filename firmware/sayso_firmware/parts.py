"""The hardware that a profile describes, set up and ready."""

from machine import I2C, Pin

from sayso_firmware.audio.bus import Bus
from sayso_firmware.audio.microphone import Microphone
from sayso_firmware.audio.speaker import Speaker
from sayso_firmware.drivers import leds
from sayso_firmware.drivers.button import Button
from sayso_firmware.light import Light
from sayso_firmware.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sayso_firmware.drivers.battery import Battery
    from sayso_firmware.drivers.es8311 import ES8311
    from sayso_firmware.screen.screen import Screen


class Parts:
    """A chip that does not answer is listed in `problems`, and the board runs without it."""

    def __init__(self, profile: "dict[str, Any]", settings: Settings) -> None:
        self.problems: list[str] = []
        for pin in profile["power_pins"]:
            Pin(pin, Pin.OUT, value=1)
        wires = profile["i2c"]
        self._i2c: Any = wires and I2C(0, sda=Pin(wires["sda"]), scl=Pin(wires["scl"]), freq=400000)
        self.bus = Bus(profile, self._codec(profile["codec"]))
        self.microphone = Microphone(self.bus, profile["microphone"]["gain_db"])
        self.speaker = Speaker(self.bus, settings["volume"])
        self.buttons = {
            role: Button(pin) for role, pin in profile["buttons"].items() if pin is not None
        }
        self.screen = self._screen(profile["display"], settings)
        self.light = self._light(profile["light"])
        self.battery: Battery | None = None
        if profile["battery"]:
            from sayso_firmware.drivers import battery

            self.battery = battery.Battery(profile["battery"])

    def _codec(self, part: "dict[str, Any] | None") -> "ES8311 | None":
        if not part:
            return None
        from sayso_firmware.drivers.es8311 import ES8311

        try:
            return ES8311(self._i2c, part)
        except OSError:
            self.problems.append("The ES8311 does not answer: check SDA, SCL and its power.")
            return None

    def _screen(self, part: "dict[str, Any] | None", settings: Settings) -> "Screen | None":
        if not part:
            return None
        from sayso_firmware.screen.screen import Screen

        try:
            if part["kind"] == "ssd1306":
                from sayso_firmware.drivers.ssd1306 import SSD1306

                screen = Screen(SSD1306(self._i2c, part))
            else:
                from sayso_firmware.drivers.st7789 import ST7789

                screen = Screen(ST7789(part))
            screen.set_brightness(settings["screen_brightness"])
            return screen
        except OSError:
            self.problems.append("The display does not answer: check SDA, SCL and its power.")
            return None

    def _light(self, part: "dict[str, Any] | None") -> Light | None:
        if not part:
            return None
        driver = leds.Strip(part) if part["kind"] == "ws2812" else leds.ThreeLeds(part)
        return Light(driver, self.screen is not None)
