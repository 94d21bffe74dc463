"""The skills between a stock device and the real server."""

import asyncio
import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import opuslib_next
import pytest
from sqlalchemy import update

from benchmarks.speakers import clip
from benchmarks.standins import NO_DELAYS, stand_ins
from benchmarks.stock_device import stock_device
from sayso.speaking.ringing import NOTES_HZ
from sayso.storage.database import open_database
from sayso.storage.memory import MemoryStore
from sayso.storage.personas import PersonaStore
from sayso.storage.timers import Timer, TimerStore, timers
from tests.skills.support import ask, files_holding, said
from tests.standins.openai_audio import KEY, openai_audio
from tests.support.server import server_process
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


def loudest_hertz(packets):
    decoder = opuslib_next.Decoder(24000, 1)
    samples = np.frombuffer(b"".join(decoder.decode(p.data, 1440) for p in packets), np.int16)
    return np.abs(np.fft.rfft(samples)).argmax() * 24000 / len(samples)


async def test_a_plain_timer_skips_the_model_and_warns_a_stock_device(
    connect, services, served_database, mac
):
    asked = services.requests["llm"]
    async with connect() as device:
        words = await ask(device, "set a timer for 5 minutes")
        assert [timer.seconds for timer in TimerStore(served_database).pending(mac)] == [300]
    assert words.startswith("Timer set for 5 minutes. This device disconnects when idle")
    assert services.requests["llm"] == asked


async def test_a_reminder_that_is_cut_off_before_its_words_rings_again(
    connect, served_database, mac
):
    TimerStore(served_database).add(Timer(mac, "reminder", datetime.now(UTC), "take the pill"))
    async with connect() as device:
        await device.wait("tts start")
        await device.send(type="abort")
        await device.wait("tts stop")
        await device.until(lambda: len(device.all("tts start")) == 2, 15)


async def test_the_model_cannot_leave_the_warning_out(connect, services, served_database, mac):
    services.answer("boil an egg", ("timers_set", {"kind": "timer", "minutes": 7}))
    async with connect() as device:
        await ask(device, "help me boil an egg")
        await device.until(lambda: "disconnects" in " ".join(said(device)))
    assert [timer.seconds for timer in TimerStore(served_database).pending(mac)] == [420]


async def test_a_missed_reminder_chimes_at_the_next_contact_although_muted(
    connect, served_database, mac
):
    store = TimerStore(served_database)
    store.add(Timer(mac, "reminder", datetime.now(UTC), "feed the cat"))
    with served_database.begin() as db:
        missed = datetime(2026, 1, 5, 1, 15, tzinfo=UTC)
        db.execute(update(timers).where(timers.c.mac == mac).values(due_at=missed))
    async with connect() as device:
        device.volume = 0
        await device.until(lambda: len(device.all("sound")) > 5)
        assert device.volume == 30
        await device.until(lambda: device.volume == 0)
    assert said(device) == [
        "Sorry, this is late. Your reminder, feed the cat, was due at 7 AM on January 5."
    ]
    assert min(abs(loudest_hertz(device.all("sound")[:15]) - note) for note in NOTES_HZ) < 10
    assert not store.pending(mac)


async def test_a_muted_device_that_leaves_in_mid_ring_is_muted_again(connect, served_database, mac):
    store = TimerStore(served_database)
    timer = store.add(Timer(mac, "alarm", datetime.now(UTC)))
    async with connect() as device:
        device.volume = 0
        await device.wait("sound")
    store.cancel(mac, [timer.id])
    async with connect() as back:
        back.volume = device.volume
        assert back.volume == 30
        await back.until(lambda: back.volume == 0)


async def test_words_that_stop_an_alarm_can_snooze_it(connect, served_database, mac):
    store = TimerStore(served_database)
    store.add(Timer(mac, "alarm", datetime.now(UTC)))
    async with connect() as device:
        await device.wait("sound")
        assert (await ask(device, "snooze")).startswith("Alarm set for 9 minutes.")
        await eventually(lambda: [timer.seconds for timer in store.pending(mac)] == [540])


async def test_the_clock_is_the_owners(connect):
    async with connect() as device:
        times = [datetime.now(ZoneInfo("Asia/Kathmandu"))]
        words = await ask(device, "what time is it")
        times.append(datetime.now(ZoneInfo("Asia/Kathmandu")))
    clocks = [f"{t.hour % 12 or 12}:{t.minute:02} {t:%p}".replace(":00", "") for t in times]
    assert any(clock in words for clock in clocks)


async def test_a_persona_edited_elsewhere_reaches_the_next_turn(
    connect, services, served_database, mac
):
    async with connect() as device:
        await ask(device, "who are you")
        await ask(device, "why is the sky blue")
        PersonaStore(served_database).change(mac, prompt="You are a pirate.")
        await ask(device, "who are you")
    first, second, third = ((c["messages"][0]["content"], c["tools"]) for c in services.chats[-3:])
    assert first == second  # so the model's cache holds
    assert first[0].startswith("You are Sayso")
    assert third[0].startswith("You are a pirate. Today is")
    assert "Sayso" not in third[0]


@pytest.mark.parametrize("by_voice", [True, False])
async def test_a_live_history_does_not_bring_back_what_was_deleted(
    connect, server, services, served_database, mac, by_voice
):
    store = MemoryStore(served_database)
    async with connect() as device:
        await ask(device, "hello there")
        store.switch(mac, True)
        await ask(device, "remember that my dog is called Zorblat")
        await ask(device, "what is my dog called")
        assert "Zorblat" in services.chats[-1]["messages"][0]["content"]
        await ask(device, "remember that my dog is called Zorblat")
        if by_voice:
            assert await ask(device, "forget that") == "I've forgotten that."
        else:
            store.delete_all(mac)
        await ask(device, "what is my pet's name")
        await device.send(type="abort")
        await eventually(lambda: "pet" in str(list(store.export(mac))))
    assert "Zorblat" not in str(services.chats[-1])
    assert not await asyncio.to_thread(files_holding, server.data_folder, "Zorblat")


@pytest.mark.slow
async def test_a_spoken_timer_survives_a_kill_and_rings_once_among_two_servers(tmp_path):
    speech = await asyncio.to_thread(clip, ["set a timer for 3 seconds"])
    store = TimerStore(engine := open_database(tmp_path))
    async with stand_ins(NO_DELAYS) as services:
        async with server_process(services.config(), tmp_path) as server:
            paired = server.pair()
            async with stock_device(server.url, *paired) as device:
                await device.listen()
                with services.hearing(speech):
                    await device.say(speech.packets)
                    await device.wait("tts sentence_start")
                server.process.kill()
        async with (
            server_process(services.config(), tmp_path) as one,
            server_process(services.config(), tmp_path) as two,
            stock_device(one.url, *paired) as first,
            stock_device(two.url, *paired) as second,
        ):
            await eventually(lambda: not store.pending())
    engine.dispose()
    [ring] = said(first) + said(second)
    assert "timer for 3 seconds" in ring


@pytest.mark.slow
async def test_a_personas_voice_and_language_reach_the_providers():
    speech = await asyncio.to_thread(clip, ["change your voice"])
    async with stand_ins(NO_DELAYS) as services, openai_audio() as audio:
        table = f'provider = "openai"\nbase_url = "{audio.url}"\nmodel = "m"\napi_key = "{KEY}"\n'
        config = f"[asr]\n{table}[tts]\n{table}{services.config(('llm',))}"
        async with server_process(config) as server:
            (mac, token), engine = server.pair(), open_database(server.data_folder)
            PersonaStore(engine).change(mac, voice="nova", language="zh")
            engine.dispose()
            async with stock_device(server.url, mac, token) as device:
                await ask(device, "你是谁", until="tts stop")
                await device.listen()
                audio.transcript, since = "换个声音", time.monotonic()
                await device.say(speech.packets)
                await device.wait("sound", since)
    voices = [request["voice"] for request in audio.requests if "voice" in request]
    assert (voices[0], voices[-1]) == ("nova", "onyx")
    assert {request["language"] for request in audio.requests if "file" in request} == {"zh"}


@pytest.mark.slow
async def test_a_ring_that_the_link_cuts_short_is_repeated(connect, served_database, mac):
    store = TimerStore(served_database)
    store.add(Timer(mac, "reminder", datetime.now(UTC), "take the bread out of the oven"))
    async with connect() as device:
        await device.wait("sound")
    async with connect() as device:
        await device.wait("tts stop", time.monotonic())
        await eventually(lambda: not store.pending(mac))
    [ring] = said(device)
    assert "take the bread out" in ring
