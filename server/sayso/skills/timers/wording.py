"""What is said about a timer. `now` is in the owner's time zone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time

from sayso.deciding.commands.files import shipped
from sayso.language import Language
from sayso.skills.phrasebook import reply
from sayso.skills.timers.schedule import left_s
from sayso.storage.timers import Timer

MAX_LISTED = 5
_PARTS_OF_DAY = ["night"] * 6 + ["morning"] * 6 + ["noon"] + ["afternoon"] * 5 + ["evening"] * 6


@dataclass(frozen=True)
class Wording:
    language: Language
    now: datetime

    def say(self, key: str, **values: object) -> str:
        sentence = reply(self.language, key, **values).replace(",.", ".")
        return sentence[:1].upper() + sentence[1:]

    def joined(self, *parts: str) -> str:
        return self._word("gap").join(filter(None, parts))

    def confirmation(self, timer: Timer) -> str:
        name = self._name(timer, with_length=False)
        if timer.seconds:
            return self.say("set_length", name=name, length=self._length(timer.seconds))
        return self.say("set_time", name=name, when=self._when(timer))

    def listing(self, timers: Sequence[Timer], limit: int = MAX_LISTED) -> str:
        more = self.say("more", count=len(timers) - limit) if len(timers) > limit else ""
        return self.joined(*map(self.status, timers[:limit]), more)

    def status(self, timer: Timer) -> str:
        if timer.kind != "timer":
            return self.say("pending", name=self._name(timer), when=self._when(timer))
        left = left_s(timer, self.now)
        left = left if left < 600 else round(left / 60) * 60
        key = "left" if timer.paused_s is None else "paused"
        return self.say(key, name=self._name(timer), length=self._length(left))

    def cancellation(self, timers: Sequence[Timer]) -> str:
        if len(timers) > 1:
            return self.say("cancelled_all", count=len(timers))
        key = "cancelled" if timers[0].kind == "timer" else "cancelled_at"
        return self.say(key, name=self._name(timers[0]), when=self._when(timers[0]))

    def absence(self, key: str, kind: str) -> str:
        return self.say(key, kind=self._word(kind))

    def ring(self, timer: Timer, is_late: bool) -> str:
        name = self._name(timer)
        if is_late:
            return self.say("late", name=name, when=self._moment(timer.due_at))
        kind = "bare_reminder" if timer.kind == "reminder" and not timer.label else timer.kind
        clock = self._clock(self.now.time())
        return self.say(f"ring_{kind}", name=name, label=timer.label, clock=clock)

    def _word(self, key: str, **values: object) -> str:
        return reply(self.language, key, **values)

    def _name(self, timer: Timer, with_length: bool = True) -> str:
        if timer.label:
            return self._word(f"named_{timer.kind}", label=timer.label)
        if timer.kind == "timer" and timer.seconds and with_length:
            return self._word("timer_of", length=self._length(timer.seconds))
        return self._word(timer.kind)

    def _length(self, seconds: int) -> str:
        counts = {"hour": seconds // 3600, "minute": seconds // 60 % 60, "second": seconds % 60}
        return self.joined(
            *(self._word(unit + "s" * (n > 1), count=n) for unit, n in counts.items() if n)
        )

    def _clock(self, clock: time) -> str:
        part = shipped(self.language).names[_PARTS_OF_DAY[clock.hour]]
        key = "clock" if clock.minute else "on_the_hour"
        return self._word(key, hour=clock.hour % 12 or 12, minute=clock.minute, part=part)

    def _when(self, timer: Timer) -> str:
        if not timer.weekdays or timer.clock is None:
            return self._moment(timer.due_at)
        digits, clock = "".join(map(str, timer.weekdays)), self._clock(timer.clock)
        if digits in ("0123456", "01234", "56"):
            return self._word(f"every_{digits}", clock=clock)
        days = (self._calendar("weekdays", day) for day in timer.weekdays)
        return self._word("every", clock=clock, days=self._word("list_separator").join(days))

    def _moment(self, moment: datetime) -> str:
        local = moment.astimezone(self.now.tzinfo)
        ahead = (local.date() - self.now.date()).days
        key = {0: "today", 1: "tomorrow"}.get(ahead, "this_week" if 0 < ahead < 7 else "on_date")
        return self._word(
            key,
            clock=self._clock(local.time()),
            weekday=self._calendar("weekdays", local.weekday()),
            month=self._calendar("months", local.month - 1),
            day=local.day,
        )

    def _calendar(self, names: str, index: int) -> str:
        return shipped(self.language).names[names].split()[index]
