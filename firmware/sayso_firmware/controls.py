"""What the buttons mean."""

from time import ticks_diff, ticks_ms

from sayso_firmware.conversation import PATIENCE_MS
from sayso_firmware.drivers.button import CLICK, HOLD, PRESS, RELEASE, Button

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sayso_firmware.app import App

_SET_UP_MS = 5000  # of holding the button in silence, since holding it and talking is a request
_OWN_CLICK_MS = 1200  # the sound of the press keeps the gate open this long
_DOUBLE_CLICK_MS = 400
_VOLUME_STEP = 10


class Controls:
    def __init__(self, app: "App") -> None:
        self._app = app
        self._buttons = list(app.parts.buttons.items())
        self._clicked_at: Any = None
        self._set_up_at_ms = _SET_UP_MS  # how far into the present hold

    def step(self) -> None:
        app = self._app
        for role, button in self._buttons:
            event = button.poll()
            if role == "talk":
                self._talk(event, button)
            elif role == "hold" and event == PRESS:
                app.conversation.press()
                app.conversation.hold()
            elif role == "hold" and event and event != HOLD:
                app.conversation.release()
            elif event == PRESS:
                change = _VOLUME_STEP if role == "louder" else -_VOLUME_STEP
                app.set_volume(min(max(app.settings["volume"] + change, 0), 100))

    def _talk(self, event: int, button: Button) -> None:
        conversation = self._app.conversation
        if event == PRESS:
            self._set_up_at_ms = _SET_UP_MS
            self._app.link.hurry()
            conversation.press()
        elif event == CLICK:
            self._click()
        elif event == HOLD:
            conversation.hold()
        elif event == RELEASE:
            conversation.release()
        held_ms = button.held_ms()
        if held_ms > _OWN_CLICK_MS and self._app.parts.microphone.gate.is_open():
            self._set_up_at_ms = PATIENCE_MS + _SET_UP_MS  # once any request is over
        if held_ms > self._set_up_at_ms:
            self._app.start_set_up()

    def _click(self) -> None:
        app = self._app
        now, before = ticks_ms(), self._clicked_at
        double = before is not None and 0 <= ticks_diff(now, before) < _DOUBLE_CLICK_MS
        self._clicked_at = None if double else now
        app.conversation.click()
        if app.state == "setup" and app.settings["ssid"]:
            app.upkeep.restart()
        elif double and app.settings["hands_free"]:
            app.set_muted(not app.settings["muted"])
