"""Timers in a conversation: plain requests at once, and tools for the model."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from sayso.deciding.chat import Exchange
from sayso.deciding.skill import Caller, Claim, Skill
from sayso.language import Language
from sayso.skills.calls import make_call
from sayso.skills.phrasebook import understand
from sayso.skills.timers.ringer import Ringer
from sayso.skills.timers.schedule import Slots, added_s, clocks, length_s, timing
from sayso.skills.timers.tools import TimerTools
from sayso.skills.timers.wording import MAX_LISTED
from sayso.storage.timers import MAX_TIMERS, Timer, TimerStore
from sayso.timeline import Timeline
from sayso.tools.toolbox import Call, Tool

DISMISS_S = 60
SNOOZE_MINUTES = 9


class Timers(Skill):
    def __init__(self, store: TimerStore, ringer: Ringer, zone: ZoneInfo, caller: Caller) -> None:
        self._ringer = ringer
        self._zone = zone
        self._mac = caller.mac
        self._tools_in = partial(TimerTools, store, caller, zone)

    def overrules(self, request: str) -> bool:
        said = understand(request)
        return said is not None and said.intent in ("set", "cancel", "list", "change", "snooze")

    async def claim(self, request: str, language: Language) -> Claim | None:
        if (said := understand(request)) is None:
            return None
        tools = self._tools_in(language)
        if said.intent == "set" and (when := timing(said.slots, datetime.now(self._zone))):
            label = {"label": said.slots["text"]} if "text" in said.slots else {}
            call = Call("timers.set", {"kind": said.slots["kind"]} | when | label)
            return partial(self._set, tools, call)
        action = {
            "cancel": self._cancel,
            "list": self._list,
            "change": self._change,
            "snooze": self._snooze,
        }.get(said.intent)
        return partial(action, tools, said.slots) if action else None

    async def tools(self, request: str, language: Language) -> Sequence[Tool]:
        return self._tools_in(language).offered(verbatim=False)

    async def briefing(self, request: str) -> str:
        """The date alone: the time would make the model read its prompt anew every minute."""
        return f"Today is {datetime.now(self._zone):%A, %Y-%m-%d}."

    async def conclude(self, turn: Timeline) -> None:
        if any(call.name == "timers.set" for call in turn.calls):
            await self._ringer.forget_ring(self._mac)  # "cancel the timer" now means the new one

    async def _set(self, tools: TimerTools, call: Call, exchange: Exchange) -> str:
        if len(await tools.pending()) >= MAX_TIMERS:
            return tools.wording().say("too_many", count=MAX_TIMERS)
        return await make_call(tools.offered(), call, exchange)

    async def _list(self, tools: TimerTools, slots: Slots, exchange: Exchange) -> str | None:
        chosen = self._chosen(await tools.pending(), slots)
        if not chosen and ("if_any" in slots or "text" in slots):
            return None  # it may be about something else
        await make_call(tools.offered(), Call("timers.list", {}), exchange)
        return tools.wording().listing(chosen) or _absence(tools, slots)

    async def _cancel(self, tools: TimerTools, slots: Slots, exchange: Exchange) -> str | None:
        words = tools.wording()
        # "Turn off the alarm" just after it rang must not cancel tomorrow's.
        rang = await self._ringer.just_rang(self._mac, DISMISS_S)
        named = self._chosen(rang, slots)
        is_any_ring = slots == {"kind": "alarm"}  # people call a timer's sound that too
        if "all" not in slots and (named or (rang and is_any_ring)):
            await (self._ringer.dismiss(named[0]) if named else self._ringer.forget_ring(self._mac))
            others = self._chosen(await tools.pending(), slots)
            return words.joined(words.say("dismissed"), words.listing(others))
        chosen = self._chosen(await tools.pending(), slots)
        if not chosen:
            return None if "text" in slots else _absence(tools, slots)
        if _names_a_day(slots) and any(timer.weekdays for timer in chosen):
            return None  # that day alone, or for good?
        if len(chosen) > 1 and "all" not in slots:
            return await _ask_which(tools, chosen, exchange)
        call = Call("timers.cancel", {"ids": [timer.id for timer in chosen]})
        return await make_call(tools.offered(), call, exchange)

    async def _change(self, tools: TimerTools, slots: Slots, exchange: Exchange) -> str | None:
        chosen = self._chosen(await tools.pending(), slots)
        if not chosen:
            return None if "text" in slots else _absence(tools, slots)
        if "paused" in slots:
            change = {"paused": slots["paused"]}
            # "Resume the timer" means the one that is paused.
            chosen = [t for t in chosen if (t.paused_s is None) == slots["paused"]] or chosen
        else:
            change = {"add_seconds": added_s(slots)}
        if len(chosen) > 1 and "all" not in slots:
            return await _ask_which(tools, chosen, exchange)
        calls = (Call("timers.change", {"id": timer.id} | change) for timer in chosen)
        results = [await make_call(tools.offered(), call, exchange) for call in calls]
        return tools.wording().joined(*results[:MAX_LISTED])

    async def _snooze(self, tools: TimerTools, slots: Slots, exchange: Exchange) -> str | None:
        if (rang := next(iter(await self._ringer.just_rang(self._mac)), None)) is None:
            return None if "if_any" in slots else tools.wording().say("nothing_rang")
        await self._ringer.dismiss(rang)
        again = {"kind": rang.kind, "label": rang.label}
        again_in = {"seconds": length_s(slots) or SNOOZE_MINUTES * 60}
        return await self._set(tools, Call("timers.set", again | again_in), exchange)

    def _chosen(self, timers: Sequence[Timer], slots: Slots) -> list[Timer]:
        today = datetime.now(self._zone).date()
        ahead = (slots["weekday"] - today.weekday()) % 7 if "weekday" in slots else 0
        day = today + timedelta(days=slots.get("day", ahead))

        def fits(timer: Timer) -> bool:
            due = timer.due_at.astimezone(self._zone)
            clock = timer.clock or due.time()
            is_that_day = day.weekday() in timer.weekdays if timer.weekdays else due.date() == day
            return (
                timer.kind == slots["kind"]
                and length_s(slots) in (0, timer.seconds)
                and (not _names_a_time(slots) or clock in clocks(slots))
                and (not _names_a_day(slots) or is_that_day)
                and slots.get("text", "").lower() in timer.label.lower()
            )

        return list(filter(fits, timers))


async def _ask_which(tools: TimerTools, timers: Sequence[Timer], exchange: Exchange) -> str:
    await make_call(tools.offered(), Call("timers.list", {}), exchange)
    words = tools.wording()
    return words.joined(words.listing(timers), words.say("which"))


def _names_a_time(slots: Slots) -> bool:
    return "hour" in slots or "part" in slots


def _names_a_day(slots: Slots) -> bool:
    return "day" in slots or "weekday" in slots


def _absence(tools: TimerTools, slots: Slots) -> str:
    is_particular = length_s(slots) or _names_a_time(slots) or _names_a_day(slots)
    return tools.wording().absence("no_such" if is_particular else "none", slots["kind"])
