"""The console in real Chromium."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager

import numpy as np
import pytest

from benchmarks.console_browser import browser
from benchmarks.speakers import spoken
from benchmarks.stock_device import RATE, TOOLS, stock_device
from sayso.audio.files import wav_bytes
from sayso.audio.pcm import Sound
from sayso.storage.database import open_database
from sayso.storage.owner import OwnerStore
from sayso.storage.timers import TimerStore
from tests.stock.unit import StockUnit
from tests.support.needs import program
from tests.support.server import server_with_stand_ins
from tests.web.client import PASSWORD, printed

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

MARKUP = '<img src=x onerror="alert(1)"><b>'
IS_IDLE = "$('.bench').dataset.state == 'idle'"


@asynccontextmanager
async def console_at(server, place, host="127.0.0.1"):
    async with browser(program("chromium"), ["--lang=en-US"]) as page:
        await page.go(f"http://{host}:{server.port}/")
        await page.type("[name=password]", PASSWORD)
        await page.enter()
        await page.until("!!$('nav')")
        await visit(page, place)
        yield page
        assert page.problems == []


async def visit(page, place):
    await page.run(f"location.hash = '#/{place}'")
    await page.until(f"$('main').dataset.shown == '#/{place}'")


async def test_from_the_printed_link_to_a_red_light_by_voice(tmp_path):
    """With the real recogniser, and a WAV file as the microphone."""
    speech = await asyncio.to_thread(spoken, "turn red light to 30%", 0)
    wav = tmp_path / "microphone.wav"
    wav.write_bytes(wav_bytes(Sound(np.pad(speech, (2 * RATE, 10 * RATE)), RATE)))
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    flags += [f"--use-file-for-fake-audio-capture={wav}", "--lang=en-US"]
    async with (
        server_with_stand_ins(("llm", "tts")) as (server, _),
        browser(program("chromium"), flags) as page,
    ):
        await page.go(await printed(server, r"http\S+#setup=\w+"))
        await page.type("[name=password]", PASSWORD)
        assert "setup" not in await page.run("location.href")
        await page.enter()
        await page.until(IS_IDLE)
        await page.run(
            "window.played = 0; const start = AudioBufferSourceNode.prototype.start;"
            "AudioBufferSourceNode.prototype.start = function (at) {"
            "  played += this.buffer.duration; start.call(this, at) }"
        )
        await page.click(".key.talk")
        await page.until("$('.leds').ariaLabel == 'LED: rgb(77 0 0)'")
        await page.shows("First sound", ".waterfall")
        await page.shows("self.light.set", ".turn")
        assert "red" in (await page.run("$('.heard').innerText")).lower()
        assert "255, 0, 0" in await page.run("getComputedStyle($('.led')).boxShadow")
        await page.until("played > 0.5")
        pixels = "$('.screen').getContext('2d').getImageData(0, 0, 768, 384).data"
        await page.until(f"{pixels}.some(Boolean)")
    assert page.problems == []


async def test_a_stock_device_is_paired_used_and_revoked(server):
    unit = StockUnit(f"http://127.0.0.1:{server.port}/xiaozhi/ota/")
    async with console_at(server, "devices") as page:
        await page.shows(unit.address)
        booting = asyncio.create_task(unit.boot())
        code = await unit.code
        await page.type("input.code", f"{(int(code) + 1) % 10**6:06}")
        await page.enter()
        await page.shows("No device is waiting with that code")
        await page.type("[name=name]", MARKUP)
        await page.type("input.code", code)
        await page.enter()
        await booting
        await page.shows(MARKUP, ".tiles")
        await visit(page, f"devices/{unit.mac}")
        await page.shows("-58 dBm")
        async with unit.conversation() as device:
            await page.click(".rows li:last-child summary")
            for place, value in enumerate((1, 2, 3), 1):
                await page.type(f"[open] .field:nth-child({place}) input", str(value))
            await page.enter()
            await device.wait("call")
            assert device.rgb == (1, 2, 3)
            await page.shows("Volume · 70")
            await page.click(".danger")
            await page.click("dialog .primary")
            await device.wait("closed")


async def test_other_peoples_words_stay_text(server, services, api, paired):
    services.answer(MARKUP, "Fine.")
    tool = {"name": MARKUP, "description": MARKUP, "inputSchema": {"properties": {MARKUP: {}}}}
    place = f"devices/{paired[0]}"
    await api.ok("PATCH", f"/api/{place}", {"name": MARKUP, "room": MARKUP})
    async with (
        console_at(server, f"{place}/memory") as page,
        stock_device(server.url, *paired, tools=[tool, *TOOLS]) as device,
    ):
        await page.click(".toggle input")
        await page.until(f"fetch('/api/{place}/memory').then((r) => r.json()).then((m) => m.is_on)")
        await device.type(MARKUP)
        await page.until(
            f"fetch('/api/{place}/conversations').then((r) => r.json()).then((c) => c[0])"
        )
        for tab, selector in (("", ".tool"), ("memory", ".rows summary")):
            await visit(page, f"{place}/{tab}")
            await page.shows(MARKUP, selector)
            assert not await page.run("!!$('main img, main b')")
        await visit(page, "")
        await page.until(IS_IDLE)
        await page.type(".composer input", MARKUP)
        await page.enter()
        await page.shows(MARKUP, ".heard")


async def test_a_persona_a_timer_and_an_mcp_server_are_set(server, api, paired):
    place = f"devices/{paired[0]}"
    async with console_at(server, f"{place}/persona") as page:
        await page.click("[value=preview]")
        await page.until("$('audio').duration > 1")
        await page.click("[value=child]")
        await page.type("[name=name]", "Momo")
        await page.enter()
        await page.shows("Saved.")
        persona = await api.ok("GET", f"/api/{place}/persona")
        assert (persona["preset"], persona["name"]) == ("child", "Momo")
        await visit(page, f"{place}/timers")
        await page.type("[name=minutes]", "90")
        await page.enter()
        await page.until("!!$('.due')")
        assert (await api.ok("GET", f"/api/{place}/timers"))[0]["seconds"] == 5400
        timers = TimerStore(database := open_database(server.data_folder))
        timers.move(timers.pending(paired[0])[0], 60, is_paused=True)
        database.dispose()
        await page.shows("Paused", ".due")
        await visit(page, "mcp")
        clock = {"command": sys.executable, "args": ["-m", "mcp_server_time"]}
        await page.type("textarea", json.dumps({"mcpServers": {"clock": clock}}))
        await page.click("form .primary")
        await page.shows("get_current_time", ".rows")
        await page.shows("tools/list", ".traffic")
        await page.run("$('select').value = 'deny'; $('select').dispatchEvent(new Event('change'))")
        await page.until("$('.rows select').selectedOptions[0].text == 'Default: Deny'")
        await page.click(".danger")
        await page.click("dialog .primary")
        await page.shows("No MCP server")


async def test_a_reply_that_no_voice_can_say_is_shown_with_the_reason():
    english_only = 'language = "en"\n'
    async with server_with_stand_ins(("asr", "llm"), english_only) as (server, services):
        OwnerStore(open_database(server.data_folder)).set_password(PASSWORD)
        services.answer("greet me", "你好，很高兴见到你。今天过得怎么样？")
        async with console_at(server, "") as page:
            await page.until(IS_IDLE)
            await page.type(".composer input", "greet me")
            await page.enter()
            await page.shows("No voice could say this", ".turn")
            await page.shows("你好，很高兴见到你。今天过得怎么样？", ".reply")


async def test_on_a_phone_over_plain_http_in_chinese(server, paired):
    tabs = [f"devices/{paired[0]}/{tab}" for tab in ("", "persona", "memory", "timers")]
    async with console_at(server, "", host="sayso.test") as page:
        await page.resize(360, 740)
        await page.shows("only to HTTPS pages", ".notice")
        await page.click(".preferences [lang]")
        await page.shows("仍然可以打字", ".notice")
        await page.until(IS_IDLE)
        await page.run("$('.key.louder').focus()")
        await page.enter()
        await page.click(".examples button")
        await page.until("$('.leds').ariaLabel == 'LED: rgb(77 0 0)'")
        for place in ("devices", *tabs, "mcp", "providers", "settings", ""):
            await visit(page, place)
            assert await page.run("!!$('h1') && document.documentElement.scrollWidth == 360"), place
        await visit(page, "devices/02:53:41:59:53:4f")
        await page.shows("音量 · 80")
