"""The self-test's findings, in words."""

from collections.abc import Iterator
from typing import Any

from sayso_firmware.texts import text

_PSRAM_HEAP_BYTES = 1_000_000

Finding = tuple[str, str]  # "ok", "note" or "FAIL", and a sentence


def of_parts(report: dict[str, Any]) -> Iterator[Finding]:
    yield from (("FAIL", problem) for problem in report["problems"])
    if report["tools"]:
        yield "ok", f"Your own tools are loaded: {', '.join(report['tools'])}."
    if report["room_level"] == 0:
        yield "FAIL", "The microphone is silent: check its wires, and tie its L/R pin to ground."
    else:
        yield "ok", f"The microphone hears the room, at {report['room_level']} of 32767."
    if report["heard_beep"]:
        yield "ok", "The microphone heard the speaker's beep."
    else:
        yield "note", "If you heard no beep just now, check the speaker's wires."
    memory = f"{report['heap_free'] // 1024} KB of memory is free"
    if report["heap_free"] < _PSRAM_HEAP_BYTES:
        yield "note", f"Only {memory}: if the board has PSRAM, run this again with --erase."
    else:
        yield "ok", f"{memory}, and collecting it takes {report['gc_pause_ms']:.0f} ms."


def of_wifi(report: dict[str, Any], ssid: str) -> Finding:
    if "problem" in report:
        return "FAIL", f"{report['problem']} Run this again with --wifi."
    return "ok", f"It joined {ssid} as {report['address']}, at {report['rssi']} dBm."


def of_server(problem: str, url: str) -> Finding:
    if not problem:
        return "ok", f"The server at {url} said hello."
    if problem == "no_server":
        return "note", f"Nothing answers at {url} yet: start `sayso serve`, and the board connects."
    if problem == "refused":
        return "FAIL", (
            "The server refused the board's token: enter the code that the board is about to "
            "show, or pass a --token from that server's `sayso devices add`."
        )
    return "FAIL", text(problem, "en")
