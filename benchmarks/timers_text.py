"""How many public requests about timers skip the model, and whether any other is taken for one.

python -m benchmarks.timers_text --data ../shared/data [--show]
"""

import argparse
import json
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.report import print_table
from sayso.language import LANGUAGES
from sayso.skills.phrasebook import Understood, phrasebook, understand
from sayso.skills.timers.schedule import added_s, length_s, timing

Row = dict[str, Any]

FILES = ("alarms-and-time", "home-assistant", "commands", "not-commands")
EXPECTED = {
    "alarm_set": "set",
    "alarm_remove": "cancel",
    "alarm_query": "list",
    "HassStartTimer": "set",
    "HassCancelTimer": "cancel",
    "HassCancelAllTimers": "cancel",
    "HassTimerStatus": "list",
    "HassPauseTimer": "change",
    "HassUnpauseTimer": "change",
    "HassIncreaseTimer": "change",
    "HassDecreaseTimer": "change",
}
# What changes something in an ordinary conversation, with no further question.
ACTIONS = (
    "set",
    "cancel",
    "change",
    "snooze",
    "persona",
    "part",
    "remember",
    "forget",
    "forget_last",
)
NOW = datetime(2026, 3, 4, 10, 20, tzinfo=UTC)


def rows_of(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def verdict(row: Row) -> str:
    """One of right, to the model, wrong, and left alone."""
    said, wanted = understand(row["text"]), EXPECTED.get(row["intent"])
    if said and said.intent == "set" and timing(said.slots, NOW) is None:
        said = None
    if said is None or said.intent not in (*ACTIONS, "list"):
        return "to the model" if wanted else "left alone"
    # The sources file "remind me" and "remember that" under the calendar.
    if row["intent"] == "calendar_set" and said.intent in ("set", "remember"):
        wanted = said.intent
    if row["intent"] == "calendar_query" and said.slots.get("kind") == "reminder":
        wanted = "list"
    return "right" if said.intent == wanted and _slots_agree(said, row) else "wrong"


def _slots_agree(said: Understood, row: Row) -> bool:
    """Only Home Assistant's labels give values."""
    if said.intent == "change":
        paused = {"HassPauseTimer": True, "HassUnpauseTimer": False}.get(row["intent"])
        sign = -1 if row["intent"] == "HassDecreaseTimer" else 1
        wanted = (paused, sign * length_s(row["slots"]))
        return (said.slots.get("paused"), added_s(said.slots)) == wanted
    if row["intent"] != "HassStartTimer":
        return True
    name = row["slots"].get("name")
    return length_s(said.slots) == length_s(row["slots"]) and said.slots.get("text") == name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--show", action="store_true", help="print each request that is not left alone"
    )
    options = parser.parse_args()
    verdicts, table, times_ms = ("right", "to the model", "wrong", "left alone"), [], []
    for language in LANGUAGES:
        phrasebook(language)
        for name in FILES:
            counts: Counter[str] = Counter()
            for row in rows_of(options.data / "text" / f"{name}-{language}.jsonl"):
                began = time.perf_counter()
                counts[result := verdict(row)] += 1
                times_ms.append((time.perf_counter() - began) * 1000)
                if options.show and result != "left alone":
                    print(result, row["intent"], row["text"], understand(row["text"]), sep=" | ")
            table.append([f"{name}-{language}", *(counts[each] for each in verdicts)])
    print_table(["File", *verdicts], table)
    median, p99 = np.percentile(times_ms, [50, 99])
    print(f"Matching took {median:.2f} ms (p99 {p99:.2f}).")


if __name__ == "__main__":
    main()
