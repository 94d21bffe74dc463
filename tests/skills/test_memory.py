import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import insert, update

from sayso.deciding.skill import Caller
from sayso.skills.memory import Memory
from sayso.storage import sqlite
from sayso.storage.devices import DeviceStore
from sayso.storage.memory import MemoryStore, turns
from sayso.storage.rings import RingStore
from sayso.storage.timers import Timer
from sayso.tools.toolbox import Call, Toolbox, ToolError
from tests.skills.support import MAC, OTHER_MAC, files_holding, take_turn
from tests.support.waiting import eventually


@pytest.fixture
def store(database):
    store = MemoryStore(database)
    store.switch(MAC, True)
    return store


@pytest.fixture
def skill(store):
    return Memory(store, Caller(MAC, True))


def heard(store):
    return [turn.heard for turn in store.export(MAC)]


async def test_off_by_default_and_then_nothing_is_stored(store, tmp_path):
    skill = Memory(store, Caller(OTHER_MAC, True))
    assert "memory is off" in await take_turn(skill, "remember that my dog is called Zorblat")
    await take_turn(skill, "my name is Zorblat", "Hello, Zorblat.")
    assert not await skill.tools("", "en")
    assert not files_holding(tmp_path, "Zorblat")


async def test_facts_reach_the_next_conversation_of_that_device_only(skill, store):
    await take_turn(skill, "I live in Lisbon")
    await take_turn(skill, "记住我的猫叫咪咪")
    await take_turn(skill, "我叫什么")
    store.switch(OTHER_MAC, True)
    briefings = []
    for mac in (MAC, OTHER_MAC):
        await take_turn(later := Memory(store, Caller(mac, True)), "hello")
        briefings.append(await later.briefing("hello"))
    assert briefings[0].endswith('["I live in Lisbon", "我的猫叫咪咪"]')
    assert briefings[1] == ""


@pytest.mark.parametrize(
    "forget",
    [
        ["forget that"],
        ["forget what I told you about my dog"],
        ["forget everything about me", "yes"],
        lambda store, _: store.delete(MAC, [store.facts(MAC)[0].id]),
        lambda store, _: store.delete_conversation(MAC, store.conversations(MAC)[-1].id),
        lambda store, _: store.delete_all(MAC),
        lambda _, database: DeviceStore(database).remove(MAC),
    ],
)
async def test_deleting_leaves_no_byte_behind(skill, store, database, tmp_path, forget):
    await take_turn(skill, "remember that my dog is called Zorblat")
    with database.begin() as db:
        db.execute(update(turns).values(at=datetime.now(UTC) - timedelta(days=1)))
    await take_turn(skill, "what is my dog's name", "He is Zorblat.")
    assert len(store.conversations(MAC)) == 2
    assert files_holding(tmp_path, "Zorblat")
    if callable(forget):
        forget(store, database)
    else:
        for request in forget:
            await take_turn(skill, request)
    assert not files_holding(tmp_path, "Zorblat")


@pytest.mark.parametrize("how", ["asked", "dismissed", "expired"])
async def test_a_reminder_that_has_rung_leaves_no_byte_behind(skill, database, tmp_path, how):
    rings = RingStore(database)
    rings.note(Timer(MAC, "reminder", datetime.now(UTC), "ring Zorblat"))
    if how == "asked":
        for request in ("forget everything about me", "yes"):
            await take_turn(skill, request)
    elif how == "dismissed":
        rings.dismiss(MAC)
    else:
        rings.forget(datetime.now(UTC))
    assert not files_holding(tmp_path, "Zorblat")
    rings.owe_volume(MAC, 0)
    rings.dismiss(MAC)
    assert rings.last(MAC).volume == 0


async def test_forgetting_spares_the_rest(skill, store):
    kept = ["remember that I like tea", "how long do dogs live"]
    for request in (*kept, "remember that my dog is called Zorblat", "forget that"):
        await take_turn(skill, request)
    assert heard(store) == kept
    assert [fact.text for fact in store.facts(MAC)] == ["I like tea"]
    assert not store.delete(OTHER_MAC, [1], [1, 2])
    assert heard(store) == kept


async def test_only_the_very_next_words_confirm_forgetting_everything(skill, store):
    for request in ("I live in Lisbon", "forget everything", "no, wait"):
        await take_turn(skill, request)
    assert await take_turn(skill, "yes") is None
    assert store.facts(MAC)


@pytest.mark.parametrize(
    "words",
    [
        "what is the weather",
        "do you remember where I live",
        "don't forget where I live",
        "I forget what I told you",
        "delete my alarm",
        "你还记得我住在哪里吗",
        "别忘了我住在哪里",
        "我忘了我说过什么",
    ],
)
async def test_the_model_cannot_forget_unasked(skill, store, words):
    await take_turn(skill, "I live in Lisbon")
    toolbox = Toolbox(await skill.tools(words, "en"))
    with pytest.raises(ToolError, match="not asked"):
        await toolbox.call(Call("memory.forget", {"about": "Lisbon"}))
    assert "I live in Lisbon" in await toolbox.call(Call("memory.search", {"about": "lisbon"}))


@pytest.mark.parametrize(
    "words", ["could you erase where I live", "把我住在哪里忘了吧", "帮我忘掉住址"]
)
async def test_the_model_can_forget_when_asked(skill, store, words):
    await take_turn(skill, "I live in Lisbon")
    await Toolbox(await skill.tools(words, "en")).call(Call("memory.forget", {"about": "Lisbon"}))
    assert not store.facts(MAC)


async def test_delete_it_may_be_about_anything(skill, store):
    await take_turn(skill, "我住在杭州")
    assert await take_turn(skill, "删掉它") is None
    assert store.facts(MAC)


def test_a_turn_that_spans_a_deletion_or_the_switch_is_not_stored(store):
    for change in (lambda: store.delete_all(MAC), lambda: store.switch(MAC, False)):
        at_its_start = store.state(MAC)
        change()
        assert store.record(MAC, at_its_start, "my dog?", "Zorblat.") is None


def test_pages_cover_everything_once(store, database):
    for day in range(5):
        for number in range(3):
            store.record(MAC, store.state(MAC), f"{day}.{number}\0", "")
        with database.begin() as db:
            db.execute(update(turns).values(at=datetime.now(UTC) - timedelta(days=1)))
    first = store.conversations(MAC, limit=3)
    listed = first + store.conversations(MAC, limit=3, before=first[-1].id)
    assert [(each.opening, each.turns) for each in listed] == [(f"{d}.0", 3) for d in "43210"]
    page = store.turns(MAC, first[0].id, limit=2)
    assert [turn.heard for turn in store.turns(MAC, first[0].id, after=page[-1].id)] == ["4.2"]
    assert not store.turns(OTHER_MAC, first[0].id)


@pytest.mark.parametrize("at_once_bytes", [sqlite.REBUILD_AT_ONCE_BYTES, 0])
async def test_no_copy_survives_from_when_a_row_moved(
    store, database, tmp_path, monkeypatch, at_once_bytes
):
    monkeypatch.setattr(sqlite, "REBUILD_AT_ONCE_BYTES", at_once_bytes)
    monkeypatch.setattr(sqlite, "REBUILD_DELAY_S", 0)
    chance, first = random.Random(1), store.record(MAC, store.state(MAC), "hello", "")
    ids = list(range(first + 1, 4000))
    with database.begin() as db:
        row = {"conversation_id": 1, "at": datetime.now(UTC), "reply": ""}
        texts = {n: f"<{n}>" * chance.choice([1, 5, 20, 40]) for n in ids}
        db.execute(insert(turns), [row | {"id": n, "heard": texts[n]} for n in ids])
    chance.shuffle(ids)
    store.delete(MAC, turn_ids=ids[:2400])
    store.delete(MAC, turn_ids=ids[2400:3000])

    def on_disk():
        files = b"".join((tmp_path / name).read_bytes() for name in ("sayso.db", "sayso.db-wal"))
        return set(map(int, re.findall(rb"<(\d+)>", files)))

    if at_once_bytes:
        assert on_disk() == set(ids[3000:])
    await eventually(lambda: on_disk() == set(ids[3000:]))
