"""The whole firmware: one loop that gives each part a short turn. Nothing in it waits."""

import gc
from time import ticks_diff, ticks_ms

import machine

from sayso_firmware import slots, store, texts
from sayso_firmware.audio.sound import Sound
from sayso_firmware.controls import Controls
from sayso_firmware.conversation import IDLE, OFFLINE, SPEAKING, Conversation
from sayso_firmware.link.server import Link
from sayso_firmware.link.wifi import Wifi
from sayso_firmware.parts import Parts
from sayso_firmware.settings import PROFILE_PATH, Settings
from sayso_firmware.tools import builtin, makers
from sayso_firmware.tools.mcp import McpServer
from sayso_firmware.upkeep import Upkeep
from sayso_protocol import messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_AT_REST = (OFFLINE, IDLE)
_BUSY_WAIT_MS = 4
_IDLE_WAIT_MS = 15
_STATUS_COLORS = {
    "connecting": (24, 8, 0),
    "pairing": (24, 20, 0),
    "setup": (24, 20, 0),
    "updating": (0, 24, 0),
    "sending": (0, 16, 16),
    "listening": (0, 0, 48),
    "thinking": (16, 0, 32),
}


class App:
    """`observer` is told each event's kind and value. The simulated board and hil/ use it."""

    def __init__(self, observer: "Callable[[str, Any], None] | None" = None) -> None:
        machine.freq(240_000_000)  # the image for boards without octal PSRAM starts at 160 MHz
        self.state = ""
        self.settings = settings = Settings()
        profile = store.read(PROFILE_PATH)
        self.parts = parts = Parts(profile, settings)
        self.wifi = Wifi()
        self._observer = observer
        self._about = {"name": "sayso-" + profile["name"], "version": slots.running_version()}
        realtime = settings["voice_interrupt"] and parts.bus.full_duplex
        self.link = link = Link(settings, self.wifi, self._about, realtime)
        self._sound = sound = Sound(parts.bus, parts.microphone, parts.speaker, link.send_audio)
        self.conversation = Conversation(sound, link.send, self._show_state, realtime)
        self.upkeep = Upkeep(settings, link, parts.light, self._set_activity)
        tools = builtin.for_board(self)
        built_in = len(tools)
        parts.problems += makers.add_to(tools)
        self.makers_tools = tools[built_in:]
        self._mcp = McpServer(tools, self._about, lambda call: self._tell("call", call))
        self._controls = Controls(self)
        self._activity = ""  # pairing, setup or updating
        self._worst_step_ms = 0
        self._network = link.run(self)
        self.set_muted(settings["muted"])
        for problem in parts.problems:
            self._say("problem", problem)
        if not settings["ssid"] or not (settings["url"] or settings["checkin_url"]):
            self.start_set_up()
        gc.threshold(-1)  # from here on, collections are left to `Upkeep`

    def step(self) -> None:
        began = ticks_ms()
        parts, conversation = self.parts, self.conversation
        self._controls.step()
        next(self._network)
        conversation.step()
        self.link.flush()
        if parts.light:
            parts.light.step()
        if parts.screen and not parts.speaker.is_hungry():
            parts.screen.step()
        resting = conversation.state in _AT_REST and not conversation.stream
        self.upkeep.step(resting)
        self._worst_step_ms = max(self._worst_step_ms, ticks_diff(ticks_ms(), began))
        self.link.wait(_IDLE_WAIT_MS if resting and self.state == IDLE else _BUSY_WAIT_MS)

    def on_online(self) -> None:
        self._sound.set_format(self.link.audio_format)
        self._activity = ""
        self.upkeep.on_online()
        if self.parts.screen and not self.parts.problems:
            self.parts.screen.say("")
        self.conversation.set_online(True)

    def on_offline(self, problem: str) -> None:
        self._tell("offline", problem)
        self.conversation.set_online(False)
        self._set_activity("")
        self._say("problem", self._text(problem))

    def on_pairing(self, code: str) -> None:
        self._set_activity("pairing")
        self._tell("code", code)
        self._say("notice", self._text("code") % code)
        print("Pairing code:", code)  # for a board with no screen

    def has_room(self) -> bool:
        return self.parts.speaker.room() >= messages.MAX_BOARD_MESSAGE_BYTES

    def on_audio(self, packet: bytearray, size: int) -> None:
        self.conversation.on_audio(packet, size)

    def on_message(self, message: "messages.Message") -> None:
        kind = message["type"]
        self.conversation.on_message(message)
        if kind == "mcp":
            answer = self._mcp.answer(message["payload"])
            if answer:
                self.link.send(messages.mcp(answer))
                self.link.flush()
        elif kind == "stt":
            if self.parts.screen:
                self.parts.screen.pin("")
            self._say("stt", message["text"])
        elif kind == "tts" and "text" in message and message["state"] == "sentence_start":
            self._say("subtitle", message["text"])
        elif kind == "alert":
            self._say("notice", message["message"])
        elif kind == "system" and message["command"] == "reboot":
            self.upkeep.restart()
        if kind in ("llm", "alert") and message.get("emotion") in messages.EMOTIONS:
            self._tell("emotion", message["emotion"])
            if self.parts.screen:
                self.parts.screen.feel(message["emotion"])

    def set_volume(self, volume: int) -> None:
        self.settings["volume"] = volume
        self.parts.speaker.set_volume(volume)
        self._say("notice", self._text("volume") % volume)

    def set_muted(self, muted: bool) -> None:
        self.settings["muted"] = muted
        self.conversation.hands_free = self.settings["hands_free"] and not muted
        self._show_state()

    def start_set_up(self) -> None:
        if self._activity == "setup":
            return
        from sayso_firmware.setup.portal import Portal

        self._network.close()
        self.conversation.set_online(False)
        self._network = Portal(self.settings, self.wifi, self.upkeep.restart).run()
        self._set_activity("setup")
        self._say("notice", self._text("join") % self.wifi.name)

    def health(self) -> "dict[str, Any]":
        """`worst_step_ms` covers the time since it was last read."""
        worst_step_ms, self._worst_step_ms = self._worst_step_ms, 0
        gc.collect()
        return {
            "application": self._about,
            "update": self.upkeep.outcome,
            "on_trial": self.upkeep.on_trial,
            "problems": self.parts.problems,
            "heap_used": gc.mem_alloc(),
            "heap_free": gc.mem_free(),
            "worst_step_ms": worst_step_ms,
            "underruns": self.parts.speaker.underruns,
            "dropped_frames": self.link.dropped_frames,
            "rssi": self.wifi.signal(),
        }

    def _set_activity(self, activity: str) -> None:
        self._activity = activity
        self._show_state()

    def _show_state(self) -> None:
        conversation = self.conversation
        status = conversation.state
        if status in _AT_REST and self._activity:
            status = self._activity
        if status != self.state:
            self.state = status
            self._tell("state", status)
        if status == IDLE and self.settings["hands_free"]:
            status = (
                "muted" if self.settings["muted"] else "sending" if conversation.stream else IDLE
            )
        self._tell("status", status)
        if self.parts.screen:
            self.parts.screen.show_status(status, self._text(status), bool(conversation.stream))
        if self.parts.light:
            still_hearing = status == SPEAKING and conversation.stream
            self.parts.light.indicate(_STATUS_COLORS.get("sending" if still_hearing else status))

    def _say(self, kind: str, text: str) -> None:
        self._tell(kind, text)
        if self.parts.screen:
            self.parts.screen.say(text)

    def _tell(self, kind: str, value: object) -> None:
        if self._observer:
            self._observer(kind, value)

    def _text(self, key: str) -> str:
        return texts.text(key, self.settings["language"])


def run(watchdog: machine.WDT) -> None:
    """What the launcher calls. Its name and argument can never change."""
    app = App()
    print("Sayso", slots.running_version(), "on", app.wifi.mac)
    while True:
        app.step()
        watchdog.feed()
