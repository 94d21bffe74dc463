"""Work that would disturb the sound, and so waits until the board is at rest."""

import gc
from time import ticks_diff, ticks_ms

import machine

from sayso_firmware import slots
from sayso_firmware.link import net
from sayso_firmware.link.server import Link
from sayso_firmware.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sayso_firmware.light import Light

HEALTHY_AFTER_MS = 3000  # online for this long, new firmware is kept
TRIAL_MS = 120000  # not healthy by then, it has used up one of its boots
_SETTLE_MS = 500  # at rest for this long, no word is on its way and the last answer has left
_RESTART_ANYWAY_MS = 10000


class Upkeep:
    def __init__(
        self, settings: Settings, link: Link, light: "Light | None", show: "Callable[[str], None]"
    ) -> None:
        self.can_update = bool(settings["update_key"] and slots.running())
        self.on_trial = slots.is_on_trial()
        self.outcome = "rolled back" if slots.rejected_version() else ""
        self._settings = settings
        self._link = link
        self._light = light
        self._show = show
        self._started_at = self._online_at = self._busy_at = ticks_ms()
        self._settled = False
        self._restart_at: Any = None
        self._update_is_due = False
        self._retry_rejected = False
        self._update: net.Task[None] | None = None
        if light and settings["light"]:
            light.set(**settings["light"])
        settings["light"] = None  # after a power cut, it stays dark

    def on_online(self) -> None:
        self._online_at = ticks_ms()
        if self._settings["auto_update"] and self.can_update:
            self._update_is_due = True

    def restart(self) -> None:
        if self._restart_at is None:
            self._restart_at = self._busy_at = ticks_ms()
            self._settled = False

    def update_now(self) -> None:
        self.outcome = ""
        self._update_is_due = self._retry_rejected = True

    def step(self, resting: bool) -> None:
        now = ticks_ms()
        if not resting:
            self._busy_at = now
            self._settled = False
            self._pause_update()
        elif not self._settled and ticks_diff(now, self._busy_at) > _SETTLE_MS:
            self._settled = True
            gc.collect()  # now, so that it need not happen in the middle of the next turn
        if self._restart_at is not None:
            if self._settled or ticks_diff(now, self._restart_at) > _RESTART_ANYWAY_MS:
                # An update comes unasked, and must not leave the room dark.
                self._settings["light"] = self._light and self._light.state()
                self._settings.save()
                machine.reset()
        elif self._settled:
            self._settings.save()
            if self.on_trial:
                self._judge_trial()
            elif self._update_is_due:
                self._step_update()

    def _judge_trial(self) -> None:
        now = ticks_ms()
        if self._link.online and ticks_diff(now, self._online_at) > HEALTHY_AFTER_MS:
            slots.confirm()
            self.on_trial = False
        elif not self._link.online and ticks_diff(now, self._started_at) > TRIAL_MS:
            self.restart()

    def _step_update(self) -> None:
        if not self._link.online:
            self._pause_update()
            return
        self._update = self._update or self._run_update()
        try:
            next(self._update)
        except StopIteration:
            self._update = None
            self._update_is_due = self._retry_rejected = False

    def _pause_update(self) -> None:
        if self._update:
            self._update.close()
            self._update = None
            self._show("")

    def _run_update(self) -> "net.Task[None]":
        from sayso_firmware import update

        unwanted = "" if self._retry_rejected else slots.rejected_version()
        try:
            if (yield from update.fetch(self._settings, self._link, unwanted, self._show)):
                self.restart()
                return
            if not unwanted:
                self.outcome = "up to date"
        except (OSError, ValueError, net.LinkError) as error:
            self.outcome = "failed: %s" % error
        self._show("")
