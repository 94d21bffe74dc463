"""Waking and interrupting through the real server, with the real firmware or a stock device."""

import asyncio
import time
from datetime import UTC, datetime
from itertools import count

import numpy as np
import pytest
import pytest_asyncio

from benchmarks.interruption import FULL_DUPLEX, ROOMS, ask_aloud
from benchmarks.room import placed_in
from benchmarks.server_process import server_process
from benchmarks.speakers import clip
from benchmarks.standins import NO_DELAYS, stand_ins
from benchmarks.stock_device import SILENCE, stock_device
from sayso.board import SimulatedBoard
from sayso.storage.database import open_database
from sayso.storage.timers import Timer, TimerStore

pytestmark = pytest.mark.asyncio(loop_scope="session")

SECRET = "My secret number is seven."
STORY = "Once upon a time, a small fox lived in a forest, and nobody knew where it hid its gold."
_numbers = count(1)


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def running():
    """The voice is the real one, since an echo must sound like speech."""
    async with (
        stand_ins(NO_DELAYS) as services,
        server_process(services.config(("asr", "llm"))) as server,
    ):
        services.answer("story", STORY)
        yield server, services


@pytest.fixture
def services(running):
    running[1].requests.clear()
    return running[1]


@pytest.fixture
def device(running):
    return lambda **options: stock_device(
        running[0].url, *running[0].pair(next(_numbers)), **options
    )


@pytest.fixture
def board(running):
    return lambda **settings: SimulatedBoard(
        running[0].url, *running[0].pair(next(_numbers)), settings=settings
    )


async def speech_of(*parts, pause_ms=0):
    return await asyncio.to_thread(clip, parts, 2, pause_ms)


async def send(device, packets):
    """Faster than real time, and followed by a pause."""
    for packet in packets + [SILENCE] * 20:
        await device.send_audio(packet)


async def settle(device):
    """A typed request is answered only after everything that was sent before it."""
    since = time.monotonic()
    await device.type("volume 50")
    await device.wait("call", since)


def heard(device):
    return [event.data["text"] for event in device.all("stt")]


async def test_room_sound_reaches_no_recogniser(device, services):
    async with device() as stock:
        await stock.send(type="listen", state="start", mode="wake")
        await send(stock, (await speech_of(SECRET, "Turn on the light.")).packets)
        await stock.send(type="listen", state="stop")
        await settle(stock)
    assert services.requests["asr"] == 0
    assert not stock.all("listen detect")


async def test_the_wake_word_alone_is_no_request(device, services):
    async with device() as stock:
        await stock.send(type="listen", state="start", mode="wake")
        await send(stock, (await speech_of("Alexa")).packets)
        await settle(stock)
    assert stock.all("listen detect")[0].data["text"] == "Alexa"
    assert services.requests["asr"] == 0


async def test_only_what_follows_the_wake_word_is_recognised(device, services):
    speech = await speech_of(SECRET, "Alexa", "turn on the light", pause_ms=50)
    async with device() as stock:
        with services.hearing(speech):
            await stock.send(type="listen", state="start", mode="wake")
            await send(stock, speech.packets)
            await stock.wait("stt")
    assert heard(stock) == ["turn on the light"]


@pytest.mark.slow
async def test_a_hands_free_board_wakes_takes_a_follow_up_and_sleeps_at_goodbye(board, services):
    async with board(hands_free=True) as real:

        async def say(*parts):
            speech = await speech_of(*parts)
            with services.hearing(speech):
                await real.hear(speech.samples)
                await real.until(lambda: real.state == "speaking")
                await real.until(lambda: real.state != "speaking")

        await real.hear(np.zeros(16000, np.int16))
        await say("Alexa", "turn red light to 30%")
        assert (await real.user_light())[0][0] > 0
        await say("turn off the light")
        assert (await real.user_light())[0] == [0, 0, 0]
        await say("goodbye")
        await real.until(lambda: real.state == "idle")
        services.requests.clear()
        await real.hear(np.pad((await speech_of(SECRET)).samples, (0, 8000)))
        assert (real.state, services.requests["asr"]) == ("idle", 0)


async def test_outside_realtime_mode_sound_during_a_reply_is_discarded(device, services):
    speech = await speech_of("Turn on the light.")
    async with device() as stock:
        await stock.listen("auto")
        await stock.type("Tell me a story.")
        await stock.wait("sound")
        await send(stock, speech.packets)
        await settle(stock)
    assert services.requests["asr"] == 0


async def test_a_transcript_that_repeats_the_reply_starts_no_turn(device, services):
    echo, request = await speech_of("Once upon a time"), await speech_of("Turn on the light.")
    async with device(aec=True) as stock:
        await stock.listen("realtime")
        await stock.type("Tell me a story.")
        await stock.until(lambda: len(stock.all("sound")) > 40)
        with services.hearing(echo), services.hearing(request):
            await stock.say(echo.packets + [SILENCE] * 25)
            assert services.requests["asr"] > 0
            await stock.say(request.packets)
            await stock.until(lambda: len(heard(stock)) > 1)
    assert heard(stock) == ["Tell me a story.", "Turn on the light."]


async def test_a_voice_silences_the_board_and_history_keeps_what_was_played(board, services):
    async with board(**FULL_DUPLEX) as real, placed_in(ROOMS["living room"], real):
        await ask_aloud(real, services, "Tell me a story.")
        await asyncio.sleep(1.5)
        await ask_aloud(real, services, "No, how far away is the moon?")
        await real.until(lambda: "moon" in services.chats[-1]["messages"][-1]["content"])
    remembered = services.chats[-1]["messages"][-2]["content"]
    assert "Once upon a time" in remembered
    assert "gold" not in remembered


async def test_a_reply_goes_on_after_a_sound_that_held_no_words(board, services):
    async with board(**FULL_DUPLEX) as real, placed_in(ROOMS["living room"], real):
        await ask_aloud(real, services, "Tell me a story.")
        await asyncio.sleep(2)
        mumble = asyncio.create_task(real.hear(clip(["Ahem, ahem."], 1).samples))  # no transcript
        await real.until(lambda: real.state == "listening")
        await mumble
        await real.until(lambda: real.state == "speaking")
        await real.until(lambda: real.state == "listening")
        assert services.requests["llm"] == 1
        await ask_aloud(real, services, "How far away is the moon?")
    remembered = services.chats[-1]["messages"][-2]["content"]
    assert remembered.count("Once upon a time") == 1
    assert remembered.endswith("gold.")


@pytest.mark.parametrize("by", ["voice", pytest.param("button", marks=pytest.mark.slow)])
async def test_cutting_a_reply_short_does_not_silence_the_ring_that_waited(running, services, by):
    mac, token = running[0].pair(next(_numbers))
    database = open_database(running[0].data_folder)
    request = await speech_of("Turn on the light.")
    async with (
        SimulatedBoard(running[0].url, mac, token, settings=FULL_DUPLEX) as real,
        placed_in(ROOMS["living room"], real),
    ):
        await ask_aloud(real, services, "Tell me a story.")
        TimerStore(database).add(Timer(mac, "timer", datetime.now(UTC)))
        database.dispose()
        await asyncio.sleep(2)
        if by == "button":
            real.press("talk")
            await asyncio.sleep(0.2)
            real.release("talk")
        with services.hearing(request):
            await real.hear(request.samples)
            await real.until(lambda: "Light on." in real.events.values("subtitle"))
        await real.until(lambda: real.events.values("subtitle")[-1] == "Your timer is done.")


@pytest.mark.slow
async def test_a_reply_that_was_told_to_stop_does_not_go_on(board, services):
    async with board(**FULL_DUPLEX) as real, placed_in(ROOMS["living room"], real):
        await ask_aloud(real, services, "Tell me a story.")
        await asyncio.sleep(1.5)
        with services.hearing(stop := clip(["Stop talking please."], 1)):
            await real.hear(stop.samples)
            since = time.monotonic()
            await asyncio.sleep(3)
        assert not real.speaker.samples(since).any()


@pytest.mark.slow
async def test_a_board_that_hears_itself_says_its_whole_reply(board, services):
    async with board(**FULL_DUPLEX) as real, placed_in(ROOMS["living room"], real):
        await ask_aloud(real, services, "Tell me a story.")
        services.requests.clear()
        await real.until(lambda: real.state == "listening")
        await asyncio.sleep(1)
    assert services.requests["asr"] == 0


@pytest.mark.parametrize(("packets", "is_request"), [(33, False), (10, False), (2, True)])
async def test_after_push_to_talk_text_is_a_wake_word_only_behind_a_burst(
    device, packets, is_request
):
    async with device() as stock:
        await stock.listen("manual")
        await stock.release_button()
        await stock.wait("tts stop")
        for packet in [SILENCE] * packets:
            await stock.send_audio(packet)
        await stock.type("Little genius")
        if is_request:
            await stock.wait("stt")
        else:
            await asyncio.sleep(0.3)  # or the next request would replace it unseen
        await settle(stock)
    assert ("Little genius" in heard(stock)) == is_request
