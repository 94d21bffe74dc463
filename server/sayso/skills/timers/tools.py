"""One device's timers as tools. Each result is a sentence fit to be spoken."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sayso.deciding.skill import Caller
from sayso.language import Language
from sayso.ports import Json
from sayso.skills.calls import one_of, stored
from sayso.skills.timers.schedule import WEEKDAYS, left_s, length_s, moment, next_time
from sayso.skills.timers.wording import Wording
from sayso.storage.timers import KINDS, MAX_DAYS_AHEAD, MAX_TIMERS, Timer, TimerStore
from sayso.tools.toolbox import Postponed, Tool, ToolError, arguments_schema

_AMOUNT_LIMIT = 999_999
_AMOUNT = {"type": "number", "minimum": 0, "maximum": _AMOUNT_LIMIT}
_SET = arguments_schema(
    kind=one_of(KINDS),
    optional={
        "label": "string",
        "hours": _AMOUNT,
        "minutes": _AMOUNT,
        "seconds": _AMOUNT,
        "time": {"type": "string", "description": "HH:MM, 24-hour"},
        "date": {"type": "string", "description": "YYYY-MM-DD"},
        "repeat": {"type": "array", "items": one_of(WEEKDAYS)},
    },
)
_CHANGE = arguments_schema(
    id="integer",
    optional={"paused": "boolean", "add_seconds": _AMOUNT | {"minimum": -_AMOUNT_LIMIT}},
)
_CANCEL = arguments_schema(ids={"type": "array", "items": {"type": "integer"}})


@dataclass(frozen=True)
class TimerTools:
    store: TimerStore
    caller: Caller
    zone: ZoneInfo
    language: Language

    def offered(self, verbatim: bool = True) -> list[Tool]:
        """`verbatim`: the results will be spoken as they are."""
        about_set = "Set a timer, alarm or reminder, after a duration or at a time."
        about_list = "Get the time now, and the timers, alarms and reminders."
        return [
            Tool("timers.set", about_set, _SET, self._set if verbatim else self._set_for_model),
            Tool("timers.list", about_list, arguments_schema(), self._list),
            Tool("timers.cancel", "Cancel by the ids from timers.list.", _CANCEL, self._cancel),
            Tool("timers.change", "Pause, resume, lengthen or shorten one.", _CHANGE, self._change),
        ]

    def wording(self) -> Wording:
        return Wording(self.language, datetime.now(self.zone))

    async def pending(self) -> list[Timer]:
        return await stored(self.store.pending, self.caller.mac)

    async def _set(self, arguments: Json) -> str:
        words, pending = self.wording(), await self.pending()
        timer = self._timer(arguments, words.now)
        if not any(replace(other, id=0) == timer for other in pending):
            if len(pending) >= MAX_TIMERS:
                raise ToolError(
                    f"A device holds at most {MAX_TIMERS}; one must be cancelled first."
                )
            timer = await stored(self.store.add, timer)
        warning = "" if self.caller.stays_connected else words.say("out_of_reach")
        return words.joined(words.confirmation(timer), warning)

    async def _set_for_model(self, arguments: Json) -> str:
        words = await self._set(arguments)
        if not self.caller.stays_connected:
            raise Postponed(words, words)  # a model might leave the warning out
        return words

    async def _list(self, arguments: Json) -> str:
        words = self.wording()
        lines = [f"id {timer.id}: {words.status(timer)}" for timer in await self.pending()]
        return "\n".join([f"It is {words.now:%A %Y-%m-%d %H:%M}.", *(lines or ["None is set."])])

    async def _cancel(self, arguments: Json) -> str:
        chosen: Sequence[Timer] = [t for t in await self.pending() if t.id in arguments["ids"]]
        if not chosen or len(chosen) < len(set(arguments["ids"])):
            raise ToolError("Nothing was cancelled: take the ids from timers.list.")
        await stored(self.store.cancel, self.caller.mac, [timer.id for timer in chosen])
        return self.wording().cancellation(chosen)

    async def _change(self, arguments: Json) -> str:
        timer = next((each for each in await self.pending() if each.id == arguments["id"]), None)
        if timer is None or timer.kind != "timer":
            raise ToolError("Take the id of a timer from timers.list. An alarm must be set anew.")
        words = self.wording()
        left = left_s(timer, words.now) + int(arguments.get("add_seconds", 0))
        if left < 1:
            return words.joined(words.say("too_short"), words.status(timer))
        is_paused = arguments.get("paused", timer.paused_s is not None)
        moved = await stored(self.store.move, timer, left, is_paused)
        return self.wording().status(moved)

    def _timer(self, arguments: Json, now: datetime) -> Timer:
        timer = Timer(
            self.caller.mac, arguments["kind"], now, arguments.get("label", ""), self.language
        )
        seconds = length_s(arguments)
        weekdays = tuple(sorted({WEEKDAYS.index(day) for day in arguments.get("repeat", ())}))
        if bool(seconds) == bool(arguments.get("time")):
            raise ToolError("Give either a duration or a time.")
        if seconds:
            if weekdays or seconds > MAX_DAYS_AHEAD * 86400:
                raise ToolError(f"A duration cannot repeat, or exceed {MAX_DAYS_AHEAD} days.")
            due_at = now.astimezone(UTC) + timedelta(seconds=seconds)
            return replace(timer, due_at=due_at, seconds=seconds)
        try:
            clock = time.fromisoformat(arguments["time"].zfill(5)).replace(tzinfo=None)
            due_at = next_time(clock, weekdays, now)
            if arguments.get("date") and not weekdays:
                due_at = moment(date.fromisoformat(arguments["date"]), clock, now)
        except (ValueError, OverflowError) as error:
            raise ToolError("Write the time as HH:MM and the date as YYYY-MM-DD.") from error
        return replace(timer, due_at=due_at, clock=clock if weekdays else None, weekdays=weekdays)
