"""The tools that come with the board. Names are stock Xiaozhi's wherever it has one."""

from sayso_firmware.light import EFFECTS, Light
from sayso_firmware.tools import BOOLEAN, PERCENT, Tool, tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sayso_firmware.app import App
    from sayso_firmware.screen.screen import Screen

_BYTE = {"type": "integer", "minimum": 0, "maximum": 255}


def for_board(app: "App") -> list[Tool]:
    tools = _light(app.parts.light) if app.parts.light else []
    tools += _device(app) + _upkeep(app)
    if app.parts.screen:
        tools += _screen(app, app.parts.screen)
    if app.settings["hands_free"]:
        mute = tool("self.microphone.mute", "Stop listening for the wake word.")
        tools.append(mute(lambda: app.set_muted(True)))
    return tools


def _light(light: Light) -> list[Tool]:
    arguments = {
        "color": {"type": "string", "description": "a colour name or #rrggbb"},
        "brightness": PERCENT,
        "effect": {"type": "string", "enum": EFFECTS},
        "power": BOOLEAN,
    }
    set_light = tool(
        "self.light.set", "Change the light. What is omitted is kept.", arguments, tuple(arguments)
    )

    @tool("self.light.set_rgb", "Set the light's colour.", {"r": _BYTE, "g": _BYTE, "b": _BYTE})
    def set_rgb(r: int, g: int, b: int) -> None:
        light.set("#%02x%02x%02x" % (r, g, b))

    return [
        set_light(light.set),
        tool("self.light.get_state", "Read the light's state.")(light.state),
        tool("self.light.turn_on", "Turn the light on.")(light.set),
        tool("self.light.turn_off", "Turn the light off.")(lambda: light.set(power=False)),
        set_rgb,
    ]


def _device(app: "App") -> list[Tool]:
    @tool("self.get_device_status", "Read volume, screen, network and battery.")
    def get_status() -> "dict[str, Any]":
        rssi = app.wifi.signal()
        signal = "strong" if rssi >= -60 else "medium" if rssi >= -70 else "weak"
        status: dict[str, Any] = {
            "audio_speaker": {"volume": app.settings["volume"]},
            "network": {"type": "wifi", "ssid": app.settings["ssid"], "signal": signal},
        }
        if app.parts.screen:
            status["screen"] = {"brightness": app.settings["screen_brightness"]}
        if app.parts.battery:
            status["battery"] = app.parts.battery.state()
        return status

    set_volume = tool("self.audio_speaker.set_volume", "Set the volume.", {"volume": PERCENT})
    tools = [get_status, set_volume(app.set_volume)]
    if app.parts.battery:
        get_level = tool("self.battery.get_level", "Read the battery's charge in percent.")
        tools.append(get_level(app.parts.battery.state))
    return tools


def _screen(app: "App", screen: "Screen") -> list[Tool]:
    @tool("self.screen.set_brightness", "Set the screen's brightness.", {"brightness": PERCENT})
    def set_brightness(brightness: int) -> None:
        app.settings["screen_brightness"] = brightness
        screen.set_brightness(brightness)

    text = {"text": {"type": "string", "maxLength": 500}}
    show_text = tool("self.screen.show_text", "Show text on the screen.", text)
    return [set_brightness, show_text(screen.pin)]


def _upkeep(app: "App") -> list[Tool]:
    tools = [
        tool("self.get_system_info", "Read version and health.", user_only=True)(app.health),
        tool("self.reboot", "Restart the board.", user_only=True)(app.upkeep.restart),
    ]
    if app.upkeep.can_update:
        upgrade = tool("self.upgrade_firmware", "Install the server's firmware.", user_only=True)
        tools.append(upgrade(app.upkeep.update_now))
    return tools
