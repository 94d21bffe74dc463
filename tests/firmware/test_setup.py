"""Set-up from a phone."""

import asyncio
import json
import socket

import aiohttp
import pytest

from benchmarks.console_browser import browser
from sayso.board.bench import PASSWORD, SSID
from tests.standins.scripted_server import (
    CODE,
    TOKEN,
    becomes,
    board_and_server,
    noise,
    scripted_server,
)
from tests.support.needs import program

FRESH = {"token": "", "settings": {"ssid": "", "url": ""}, "wait": False}


class Phone:
    def __init__(self, board):
        self.ports = board.bench.world["access_point_ports"]

    async def ask(self, path, form=None):
        url = f"http://127.0.0.1:{self.ports['80']}{path}"
        method = "POST" if form else "GET"
        async with aiohttp.request(method, url, json=form, allow_redirects=False) as response:
            return response, await response.text()

    async def join(self, server, ssid=SSID, password=PASSWORD, **more):
        form = {"ssid": ssid, "password": password, "server": server, "language": "en"} | more
        state = json.loads((await self.ask("/join", form))[1])
        while state["outcome"] == "trying":
            await asyncio.sleep(0.05)
            state = json.loads((await self.ask("/state"))[1])
        return state

    def look_up(self, question):
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.settimeout(30)
            udp.sendto(question, ("127.0.0.1", self.ports["53"]))
            return udp.recv(512)


async def phone_near(board):
    await board.until(lambda: board.events.values("access_point") == ["Sayso-0001"])
    await board.user_light()  # one more turn of the loop, so the ports are open
    return Phone(board)


def stored(board):
    return json.loads((board.flash / "settings.json").read_text())


async def test_the_portal_catches_a_phone_and_saves_nothing_that_does_not_work(interpreter):
    async with board_and_server(interpreter, **FRESH) as (board, _):
        phone = await phone_near(board)
        question = b"\x12\x34\x01\x00\x00\x01" + bytes(6) + b"\x05probe\x07example\0\0\1\0\1"
        answer = await asyncio.to_thread(phone.look_up, question)
        assert answer.startswith(b"\x12\x34\x85") and answer.endswith(bytes([192, 168, 4, 1]))
        response, _ = await phone.ask("/generate_204")
        assert response.headers["Location"] == "http://192.168.4.1/"
        assert "Set up Sayso" in (await phone.ask("/"))[1]
        state = (await phone.ask("/state"))[1]
        assert json.loads(state)["networks"] == [SSID] and PASSWORD not in state

        with pytest.raises(aiohttp.ClientError):
            await phone.ask("/join", {"ssid": "x" * 5000})
        assert "like 192.168" in (await phone.join("192.168.1.20.8000"))["problem"]
        assert (await phone.join("127.0.0.1:1", language="zh"))["problem"] == "服务器没有响应。"
        assert stored(board)["ssid"] == ""


@pytest.mark.slow
async def test_a_wrong_password_then_the_right_one_then_pairing(micropython):
    async with board_and_server(micropython, **FRESH) as (board, server):
        phone = await phone_near(board)
        wrong = await phone.join(server.address, password="not the one")
        assert wrong["problem"] == "The Wi-Fi password is wrong."
        assert (await phone.join(f" {server.address}/ ", hands_free=True))["outcome"] == "done"
        await board.until(lambda: CODE in board.events.values("code"))
        server.is_activated = True
        await becomes(board, "idle")
        assert (stored(board)["token"], stored(board)["hands_free"]) == (TOKEN, True)


@pytest.mark.slow
async def test_a_long_press_opens_set_up_and_a_new_server_gets_no_old_secret(micropython):
    async with board_and_server(micropython) as (board, server), scripted_server() as other:
        board.press()
        await becomes(board, "setup")
        board.release()
        await (await phone_near(board)).join(other.address)
        await becomes(board, "pairing")
        assert not other.lines
        assert other.checkins[0][0]["Client-Id"] != server.line.request.headers["Client-Id"]


@pytest.mark.slow
async def test_holding_the_button_after_speaking_is_still_a_request(micropython):
    async with board_and_server(micropython) as (board, _):
        board.press()
        await asyncio.sleep(1)
        await board.hear(noise(0.5))
        await asyncio.sleep(7)
        board.release()
        await board.until(lambda: board.state != "listening")
        assert board.state == "thinking"


@pytest.mark.slow
async def test_the_page_in_a_browser(micropython, tmp_path):
    name = '<b>"家"</b>'
    async with (
        board_and_server(micropython, **FRESH) as (board, server),
        browser(program("chromium")) as page,
    ):
        await phone_near(board)
        board.bench.change(networks={name: PASSWORD})
        await board.click()  # with no settings to go back to, set-up stays open
        await page.resize(390, 700)
        await page.go(f"http://127.0.0.1:{Phone(board).ports['80']}/")
        await page.until(f"$('#list').value == '{SSID}'")
        await page.run("$('#list').value = ''; $('#list').onchange()")
        await page.type("#ssid", name)
        await page.type("#password", PASSWORD)
        await page.type("#server", "127.0.0.1:1")
        await page.click("#go")
        await page.shows("The server does not answer.")
        await page.screenshot(tmp_path / "page.png")
        await page.run(f"$('#server').value = '{server.address}'")
        await page.click("#go")
        await page.shows("Done.")
        assert stored(board)["ssid"] == name and not stored(board).get("hands_free")
