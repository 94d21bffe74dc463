"""What the owner chose, and what the board was given when it was flashed or paired."""

from sayso_firmware import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATH = "settings.json"
PROFILE_PATH = "profile.json"
DEFAULTS = {
    "ssid": "",
    "password": "",
    "checkin_url": "",
    "url": "",
    "token": "",
    "client_id": "",
    "update_key": "",
    "auto_update": True,
    "flashed_at": None,
    "language": "en",
    "audio_format": "pcm",
    "hands_free": False,
    "muted": False,
    "voice_interrupt": False,
    "volume": 70,
    "screen_brightness": 80,
    "light": None,  # its state, only for the length of a restart
}


class Settings:
    """Changes wait for `save`, because writing to flash disturbs the sound."""

    def __init__(self) -> None:
        self._values = store.read(PATH)
        self._changed = False

    def __getitem__(self, key: str) -> "Any":
        return self._values.get(key, DEFAULTS[key])

    def __setitem__(self, key: str, value: object) -> None:
        if self[key] != value:
            self._values[key] = value
            self._changed = True

    def save(self) -> None:
        if self._changed:
            self._changed = False  # first, so that a full disk is not tried at every step
            store.write(PATH, self._values)
