"""Checks that `sayso flash` and hil/ run over USB, while the firmware proper is stopped."""

import gc
import struct
from math import pi, sin
from time import sleep_ms, ticks_diff, ticks_ms, ticks_us

import network

from sayso_firmware import texts
from sayso_firmware.app import App
from sayso_firmware.audio.microphone import FRAME_BYTES
from sayso_firmware.link import net

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TONE_PERIOD = 16  # samples: 1 kHz
_SERVER_MS = 15000


class SelfTest:
    def __init__(self) -> None:
        # A soft reset leaves the radio as it was, and it takes no settings while it is joining.
        station = network.WLAN(network.WLAN.IF_STA)
        if station.active() and not station.isconnected():
            station.disconnect()
        self._events: dict[str, Any] = {}
        self.app = App(self._events.__setitem__)

    def parts(self) -> "dict[str, Any]":
        """Flash red, green and blue, listen to the room, then beep and listen for that."""
        parts = self.app.parts
        if parts.light:
            for color in ("red", "green", "blue"):
                parts.light.set(color, 20)
                sleep_ms(200)
            parts.light.set(power=False)
        room = self._listen(False)
        beep = self._listen(True)
        parts.bus.open_microphone()
        gc.collect()
        began = ticks_us()
        gc.collect()
        return {
            "gc_pause_ms": ticks_diff(ticks_us(), began) / 1000,
            "heap_free": gc.mem_free(),
            "problems": parts.problems,
            "tools": [tool.name for tool in self.app.makers_tools],
            "room_level": room[0],
            "heard_beep": beep[1] > 4 * room[1] + 20 if parts.bus.full_duplex else None,
        }

    def wifi(self) -> "dict[str, Any]":
        wifi, settings = self.app.wifi, self.app.settings
        try:
            for _ in wifi.join(settings["ssid"], settings["password"]):
                sleep_ms(10)
        except net.LinkError as error:
            return {"problem": texts.text(error.args[0], "en")}
        return {"address": wifi.station.ifconfig()[0], "rssi": wifi.signal()}

    def server(self) -> str:
        """Return the key of the problem, or nothing if the server said hello."""
        self.app.settings.save()  # the server is about to bind the Client-Id
        began = ticks_ms()
        while not self.app.link.online and ticks_diff(ticks_ms(), began) < _SERVER_MS:
            self.app.step()
            if "offline" in self._events:
                return str(self._events["offline"])
        return "" if self.app.link.online else "no_server"

    def _listen(self, beep: bool) -> "tuple[int, int]":
        """Return the spread of the samples, and the strength of the tone among them."""
        microphone, speaker = self.app.parts.microphone, self.app.parts.speaker
        if beep:
            period = (int(8000 * sin(2 * pi * i / _TONE_PERIOD)) for i in range(_TONE_PERIOD))
            tone = bytearray(struct.pack("<16h", *period) * 20)
            speaker.set_volume(70)
            speaker.begin()
            for _ in range(30):
                speaker.add(tone, len(tone))
        microphone.discard()
        began = ticks_ms()
        while ticks_diff(ticks_ms(), began) < 500 or not speaker.is_drained():
            speaker.step()
            while microphone.capture():
                pass
            sleep_ms(4)
        levels = [(0, 0)]
        while microphone.take_frame():
            levels.append(_measure(struct.unpack("<%dh" % (FRAME_BYTES // 2), microphone.frame)))
        middle = len(levels) // 2
        return sorted(x[0] for x in levels)[middle], sorted(x[1] for x in levels)[middle]


def _measure(samples: "tuple[int, ...]") -> "tuple[int, int]":
    folded = [0] * _TONE_PERIOD  # the tone adds up here, and all else averages out
    for i, sample in enumerate(samples):
        folded[i % _TONE_PERIOD] += sample
    tone = (max(folded) - min(folded)) * _TONE_PERIOD // len(samples)
    return (max(samples) - min(samples)) // 2, tone // 2
