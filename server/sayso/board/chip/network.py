"""`network`. The networks in range are the bench's; sockets are the computer's own."""

from . import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STAT_IDLE = 1000
STAT_CONNECTING = 1001
STAT_GOT_IP = 1010
STAT_NO_AP_FOUND = 201
STAT_WRONG_PASSWORD = 202
ACCESS_POINT_ADDRESS = "192.168.4.1"

_JOIN_US = 20000


def hostname(name: str) -> None:
    if len(name) > 32:
        raise ValueError("hostname too long")


class _Interface:
    def __init__(self) -> None:
        self.active = False
        self.config: dict[str, Any] = {"pm": 1}
        self.failure = 0
        self.joining: tuple[str, str] | None = None
        self.since_us = 0


_interfaces = (_Interface(), _Interface())


class WLAN:
    IF_STA, IF_AP = 0, 1
    PM_NONE, PM_PERFORMANCE = 0, 1

    def __init__(self, interface: int) -> None:
        self._is_station = interface == WLAN.IF_STA
        self._radio = _interfaces[interface]

    def active(self, on: "bool | None" = None) -> bool:
        if on is not None:
            self._radio.active = on
        return self._radio.active

    def config(self, name: str = "", **values: object) -> "Any":
        if name == "mac":
            return bytes.fromhex(wire.world["mac"].replace(":", ""))
        self._require_active()
        if values:
            self._require_not_trying()
        self._radio.config.update(values)
        if "ssid" in values:
            wire.tell("access_point", values["ssid"])
        return self._radio.config.get(name)

    def connect(self, ssid: str, password: str) -> None:
        self._require_active()
        self._require_not_trying()
        self._radio.joining = (ssid, password)
        self._radio.since_us = wire.now_us()

    def disconnect(self) -> None:
        self._require_active()
        self._radio.joining = None

    def status(self, name: str = "") -> int:
        radio = self._radio
        if name == "rssi":
            if not self.isconnected():
                raise OSError("Wifi Not Connected")
            return -55
        if radio.joining is None:
            return radio.failure or STAT_IDLE
        password = wire.world["networks"].get(radio.joining[0])
        if wire.now_us() - radio.since_us >= _JOIN_US:
            if password == radio.joining[1]:
                radio.failure = 0
                return STAT_GOT_IP
            radio.failure = STAT_NO_AP_FOUND if password is None else STAT_WRONG_PASSWORD
        return radio.failure or STAT_CONNECTING  # a failure stands until the next success

    def isconnected(self) -> bool:
        return self.status() == STAT_GOT_IP

    def scan(self) -> "list[tuple[bytes, bytes, int, int, int, bool]]":
        self._require_active()
        names = [] if self._is_trying() else sorted(wire.world["networks"])
        return [(name.encode(), bytes(6), 6, -50 - i, 3, False) for i, name in enumerate(names)]

    def ifconfig(self) -> "tuple[str, str, str, str]":
        address = "127.0.0.1" if self._is_station else ACCESS_POINT_ADDRESS
        return address, "255.255.255.0", address, address

    def _is_trying(self) -> bool:
        return self._radio.joining is not None and not self.isconnected()

    def _require_not_trying(self) -> None:
        if self._is_trying():
            raise OSError("Wifi Internal State Error")

    def _require_active(self) -> None:
        if not self._radio.active:
            raise OSError("Wifi Not Started")
