"""From times as people say them to moments. `now` is always in the owner's time zone."""

import math
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sayso.ports import Json
from sayso.storage.timers import Timer

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
SMALL_HOURS = 4  # until then, "tomorrow morning" is the morning that is coming

Slots = Mapping[str, Any]


def moment(day: date, clock: time, now: datetime) -> datetime:
    """A time that the clocks skip comes that much later, and one that they repeat comes first.

    It is in UTC, since Python compares two times of one zone by their clocks alone.
    """
    return datetime.combine(day, clock.replace(fold=0), now.tzinfo).astimezone(UTC)


def next_time(clock: time, weekdays: Collection[int], now: datetime) -> datetime:
    """The first after `now`, on any day if `weekdays` is empty."""
    days = (now.date() + timedelta(days=ahead) for ahead in range(8))
    moments = (moment(day, clock, now) for day in days if not weekdays or day.weekday() in weekdays)
    return next(each for each in moments if each > now.astimezone(UTC))


def length_s(slots: Slots) -> int:
    return int(
        slots.get("hours", 0) * 3600 + slots.get("minutes", 0) * 60 + slots.get("seconds", 0)
    )


def added_s(slots: Slots) -> int:
    """In "add a minute to the ten minute timer", the minute fills `by_minutes`."""
    by = {unit: slots.get(f"by_{unit}", 0) for unit in ("hours", "minutes", "seconds")}
    return int(slots.get("sign", 1)) * length_s(by)


def left_s(timer: Timer, now: datetime) -> int:
    return timer.paused_s or max(1, math.ceil((timer.due_at - now).total_seconds()))


def clocks(slots: Slots) -> list[time]:
    """What a time of day may mean: two readings for "seven", and none for "13 AM"."""
    hour, part, minute = slots.get("hour", 12), slots.get("part"), slots.get("minute", 0)
    if minute > 59:
        return []
    early = hour % 12
    if hour == 0 or hour > 12:
        hours = [] if hour and part in ("am", "morning") else [hour]
    else:
        hours = {
            None: [early, early + 12],
            "am": [early],
            "morning": [] if hour == 12 else [early],
            "noon": [hour if hour > 9 else early + 12],
            "pm": [early + 12],
            "night": [early if early <= SMALL_HOURS else early + 12],
        }[part]
    totals = (each * 60 + minute - slots.get("minutes_to", 0) for each in hours)
    return [time(*divmod(total % 1440, 60)) for total in totals]


def timing(slots: Slots, now: datetime) -> Json | None:
    """The arguments of `timers.set` that say when. None if that is unsure, or past."""
    if length_s(slots):
        return {unit: slots[unit] for unit in ("hours", "minutes", "seconds") if unit in slots}
    if not (options := clocks(slots)):
        return None
    repeat = [int(day) for day in slots.get("repeat", "")]
    repeat += [slots["weekday"]] if "each" in slots else []
    is_soon = not repeat and "weekday" not in slots and not slots.get("day")
    if len(options) > 1 and (not is_soon or (slots.get("waking") and _is_for_waking(options[0]))):
        options = [_likelier(options[0], options[1], slots)]
    clock = min(options, key=lambda each: next_time(each, (), now))
    if repeat:
        return {"time": f"{clock:%H:%M}", "repeat": [WEEKDAYS[day] for day in repeat]}
    day = _day(slots, clock, now)
    if moment(day, clock, now) <= now.astimezone(UTC):
        return None
    return {"time": f"{clock:%H:%M}", "date": day.isoformat()}


def _is_for_waking(clock: time) -> bool:
    return 5 <= clock.hour < 12


def _likelier(first: time, second: time, slots: Slots) -> time:
    """For a day that is not today: alarms are early, and reminders fall in waking hours."""
    earliest = SMALL_HOURS if slots["kind"] == "alarm" else 7
    return first if earliest <= first.hour < earliest + 12 else second


def _day(slots: Slots, clock: time, now: datetime) -> date:
    # "Friday night at one" is on Saturday.
    is_after_midnight = slots.get("part") == "night" and clock.hour <= SMALL_HOURS
    ahead = slots.get("day", 0 if "this" in slots else None)
    if ahead is None or (ahead == 0 and is_after_midnight):
        weekdays = [(slots["weekday"] + is_after_midnight) % 7] if "weekday" in slots else []
        return next_time(clock, weekdays, now).astimezone(now.tzinfo).date()
    is_still_night = now.hour < SMALL_HOURS <= clock.hour < 12 and slots["kind"] == "alarm"
    ahead += is_after_midnight - (ahead == 1 and is_still_night)
    return now.date() + timedelta(days=ahead)
