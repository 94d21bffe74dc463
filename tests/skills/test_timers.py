import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import update

from sayso.conversation.switchboard import Switchboard
from sayso.deciding.skill import Caller
from sayso.errors import SaysoError
from sayso.skills.timers import ringer as ringing
from sayso.skills.timers.ringer import Ringer
from sayso.skills.timers.skill import Timers
from sayso.storage.devices import DeviceStore
from sayso.storage.rings import RingStore
from sayso.storage.timers import MAX_TIMERS, Timer, TimerStore, timers
from sayso.tools.toolbox import Call, Toolbox, ToolError
from tests.skills.support import MAC, OTHER_MAC, take_turn
from tests.support.waiting import eventually

ZONE = ZoneInfo("Asia/Shanghai")


class Line:
    """A connected device with no tools."""

    def __init__(self, *outcomes):
        self.tools = self.NoTools()
        self.rings = []
        self._outcomes = list(outcomes)
        self.is_free, self.is_awaited = asyncio.Event(), False
        self.is_free.set()

    class NoTools:
        async def tools(self):
            return []

    def notice(self, call):
        pass

    async def announce(self, text, ring_s=None):
        self.is_awaited = True
        try:
            await self.is_free.wait()
        finally:
            self.is_awaited = False
        self.rings.append(text)
        await asyncio.sleep(0.05)
        return self._outcomes.pop(0) if self._outcomes else True


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(ringing, "POLL_S", 0.02)
    monkeypatch.setattr(ringing, "SETTLE_S", 0)


@pytest.fixture
def store(database):
    return TimerStore(database)


@pytest.fixture
def skill(store, database):
    return Timers(store, Ringer(database, Switchboard(), ZONE), ZONE, Caller(MAC, True))


@asynccontextmanager
async def one_server(database, line):
    switchboard = Switchboard()
    ringer = Ringer(database, switchboard, ZONE)
    with switchboard.connected(MAC, line):
        async with ringer.running():
            yield ringer


def due_now(kind="timer", **details):
    return Timer(MAC, kind, datetime.now(UTC), **details)


async def test_set_ask_and_cancel(skill, store):
    assert await take_turn(skill, "set a tea timer for 2 hours") == "Tea timer set for 2 hours."
    assert await take_turn(skill, "十分钟后叫我") == "计时器设好了，10分钟后响。"
    assert await take_turn(skill, "tea timer status") == "Your tea timer has 2 hours left."
    assert (await take_turn(skill, "cancel the timer")).endswith("Which one?")
    assert await take_turn(skill, "cancel the 5 minute timer") == "There is no such timer."
    assert await take_turn(skill, "cancel the egg timer") is None
    assert await take_turn(skill, "cancel my alarm") == "You have no alarms."
    assert await take_turn(skill, "取消十分钟的计时器") == "10分钟的计时器取消了。"
    assert [timer.label for timer in store.pending(MAC)] == ["tea"]


async def test_a_claim_changes_nothing_until_it_is_run(skill, store):
    assert await skill.claim("set a timer for 5 minutes", "en")
    assert not store.pending()


async def test_a_repeating_alarm_is_in_the_owners_zone_and_set_once(skill, store):
    for _ in range(2):
        words = await take_turn(skill, "wake me up at 6:45 on weekdays")
    assert words == "Alarm set for 6:45 AM on weekdays."
    [alarm] = store.pending(MAC)
    assert (alarm.due_at.time(), alarm.weekdays) == (time(22, 45), (0, 1, 2, 3, 4))
    assert await take_turn(skill, "cancel the alarm for monday") is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either"),
        ({"minutes": 5, "time": "07:00"}, "either"),
        ({"time": "25:00"}, "HH:MM"),
        ({"time": "07:00", "date": "2020-01-01"}, "passed"),
        ({"time": "07:00", "date": "9999-12-31"}, "400 days"),
        ({"hours": 1e308}, "hours"),
        ({"minutes": -1}, "minutes"),
        ({"minutes": 1, "label": "x" * 201}, "200 characters"),
    ],
)
async def test_the_model_is_told_what_is_wrong(skill, store, arguments, cause):
    with pytest.raises(ToolError, match=cause):
        toolbox = Toolbox(await skill.tools("", "en"))
        await toolbox.call(Call("timers.set", {"kind": "timer"} | arguments))
    assert not store.pending()


async def test_another_devices_timer_cannot_be_cancelled(skill, store):
    theirs = store.add(Timer(OTHER_MAC, "timer", datetime.now(UTC)))
    with pytest.raises(ToolError):
        await Toolbox(await skill.tools("", "en")).call(Call("timers.cancel", {"ids": [theirs.id]}))
    assert store.pending() == [theirs]


async def test_the_limit_is_said_aloud_and_removing_the_device_empties_it(skill, store, database):
    for _ in range(MAX_TIMERS):
        store.add(due_now())
    with pytest.raises(SaysoError, match="at most 50"):
        store.add(due_now())
    assert "Cancel one first" in await take_turn(skill, "set a timer for 5 minutes")
    DeviceStore(database).remove(MAC)
    assert not store.pending()


def test_one_of_many_gets_a_ring_until_its_claim_lapses(store):
    timer, now = store.add(due_now()), datetime.now(UTC)
    until = now + timedelta(seconds=9)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: store.claim(timer, now, until), range(8))) == 1
    assert store.claim(timer, until + timedelta(seconds=1), until + timedelta(seconds=9))


async def test_two_servers_ring_each_timer_once(store, database):
    line = Line()
    for label in "abcde":
        store.add(due_now(label=label))
    async with one_server(database, line), one_server(database, line):
        await eventually(lambda: not store.pending())
    assert sorted(line.rings) == [f"Your {label} timer is done." for label in "abcde"]


async def test_a_ring_that_was_not_heard_is_tried_again(store, database):
    line = Line(False)
    store.add(due_now("reminder", label="feed the cat"))
    async with one_server(database, line):
        await eventually(lambda: not store.pending())
    assert line.rings == ["Reminder: feed the cat."] * 2


async def test_missed_repeats_are_reported_once_and_dismissing_keeps_the_next(
    store, database, skill
):
    store.add(due_now("alarm", clock=time(7), weekdays=tuple(range(7))))
    with database.begin() as db:
        db.execute(update(timers).values(due_at=datetime(2026, 1, 5, 7, tzinfo=ZONE)))
    async with one_server(database, line := Line()):
        await eventually(lambda: store.pending()[0].due_at > datetime.now(UTC))
    assert line.rings == ["Sorry, this is late. Your alarm was due at 7 AM on January 5."]
    # The skill has a ringer of its own, as on another server.
    await take_turn(skill, "turn of the arm")  # misheard, so it is said again
    assert await take_turn(skill, "turn off the alarm") == (
        "OK. Your alarm is set for 7 AM every day."
    )
    assert store.pending()
    await take_turn(skill, "cancel the alarm")
    assert not store.pending()


async def test_pause_resume_lengthen_and_shorten(skill, store):
    assert await take_turn(skill, "pause the timer") == "You have no timers."
    await take_turn(skill, "set a tea timer for 2 hours")
    await take_turn(skill, "set a timer for 1 hour")
    assert (await take_turn(skill, "pause the timer")).endswith("Which one?")
    assert await take_turn(skill, "pause the tea timer") == (
        "Your tea timer is paused, with 2 hours left."
    )
    assert await take_turn(skill, "add ten minutes to the 2 hour timer") == (
        "Your tea timer is paused, with 2 hours 10 minutes left."
    )
    assert await take_turn(skill, "继续计时") == "Tea计时器还剩2小时10分钟。"
    assert await take_turn(skill, "一小时的计时器减少半小时") == "1小时的计时器还剩30分钟。"
    assert (await take_turn(skill, "take 3 hours off the tea timer")).startswith("It has less")
    await take_turn(skill, "暂停所有计时器")
    assert [round(timer.paused_s / 60) for timer in store.pending(MAC)] == [30, 130]


async def test_a_paused_timer_rings_only_once_it_is_resumed(skill, store, database):
    store.move(store.add(due_now(label="egg")), 1, is_paused=True)
    store.add(Timer(MAC, "timer", datetime.now(UTC) + timedelta(seconds=1.2), "tea"))
    async with one_server(database, line := Line()):
        await eventually(lambda: len(store.pending()) == 1)
        assert line.rings == ["Your tea timer is done."]
        assert await take_turn(skill, "resume the timer") == "Your egg timer has 1 second left."
        await eventually(lambda: not store.pending())


@pytest.mark.parametrize(
    ("words", "seconds"),
    [("snooze", 540), ("five more minutes", 300), ("再睡十分钟", 600), ("稍后提醒我", 540)],
)
async def test_a_snooze_rings_again_and_keeps_the_repeat(skill, store, database, words, seconds):
    assert await take_turn(skill, words) in (None, "Nothing has just rung.")
    store.add(due_now("alarm", label="gym", clock=time(7), weekdays=tuple(range(7))))
    async with one_server(database, Line()):
        await eventually(lambda: store.pending()[0].due_at > datetime.now(UTC))
    await take_turn(skill, words)
    await take_turn(skill, words)
    assert len(store.pending()) == 2
    assert {(t.label, t.seconds) for t in store.pending()} == {("gym", None), ("gym", seconds)}


@pytest.mark.parametrize("words", ["cancel the timer", "cancel all timers", "pause the timer"])
async def test_a_timer_that_falls_due_in_the_turn_that_stops_it_is_silent(store, database, words):
    line = Line()
    line.is_free.clear()
    store.add(due_now())
    async with one_server(database, line) as ringer:
        await eventually(lambda: line.is_awaited)
        await take_turn(Timers(store, ringer, ZONE, Caller(MAC, True)), words)
        await eventually(lambda: not line.is_awaited)
        line.is_free.set()
        await asyncio.sleep(0.1)
    assert not line.rings


@pytest.mark.parametrize(("words", "alarms"), [("turn off the alarm", 1), ("snooze", 2)])
async def test_words_are_about_the_ring_that_was_heard_not_the_next(store, database, words, alarms):
    store.add(due_now("alarm", clock=time(7), weekdays=tuple(range(7))))
    store.add(due_now("reminder", label="take the pill"))
    async with one_server(database, line := Line()) as ringer:
        await eventually(lambda: line.rings)
        line.is_free.clear()  # the words that stopped the alarm are being said
        await eventually(lambda: line.is_awaited)
        await take_turn(Timers(store, ringer, ZONE, Caller(MAC, True)), words)
        assert [timer.kind for timer in store.pending()] == ["reminder"] + ["alarm"] * alarms
        line.is_free.set()
        await eventually(lambda: len(store.pending()) == alarms)
    assert line.rings[1:] == ["Reminder: take the pill."]


@pytest.mark.parametrize("kind", ["timer", "reminder"])
async def test_any_ring_may_be_called_the_alarm(skill, store, database, kind):
    await take_turn(skill, "wake me up at 7 every day")
    RingStore(database).note(due_now(kind))
    assert (await take_turn(skill, "turn off the alarm")).startswith("OK. Your alarm is set")
    await take_turn(skill, "turn off the alarm")
    assert not store.pending()
