"""Two real servers on PostgreSQL, behind nginx with TLS as deploy/nginx.conf sets it up."""

import asyncio
import json
import signal
import ssl
import time
import uuid
from itertools import count

import aiohttp
import pytest
import pytest_asyncio
from pydantic import SecretStr
from websockets.exceptions import InvalidStatus

from benchmarks.fleet import PASSWORD, running_fleet
from benchmarks.standins import NO_DELAYS, stand_ins
from benchmarks.stock_device import stock_device
from sayso.board import SimulatedBoard
from sayso.storage.database import open_database
from sayso.storage.owner import OwnerStore
from sayso.storage.tokens import TokenStore
from tests.mcp_host.support import Home, bridged
from tests.standins import mcp_shop
from tests.support.dialogue import ask
from tests.support.needs import program
from tests.support.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

RED = {"r": 9, "g": 0, "b": 0}
_numbers = count(1)


class Rig:
    def __init__(self, fleet, engine, client, providers):
        self.fleet, self.engine, self.client, self.providers = fleet, engine, client, providers
        self.first, self.second = fleet.servers
        self.tokens = {scope: TokenStore(engine).issue(scope, scope) for scope in ("api", "mcp")}

    def pair(self):
        return self.first.pair(next(_numbers))

    async def ask(self, method, path, body=None, *, at=None, headers=None):
        """Through nginx, or `at` one server. Return the status and the body."""
        base = f"http://127.0.0.1:{at.port}" if at else f"https://localhost:{self.fleet.port}"
        if headers is None:
            headers = {"Authorization": f"Bearer {self.tokens['mcp' if path == '/mcp' else 'api']}"}
        async with self.client.request(method, base + path, json=body, headers=headers) as answer:
            is_json = answer.content_type == "application/json"
            return answer.status, await (answer.json() if is_json else answer.text())

    async def is_online(self, mac, at):
        return (await self.ask("GET", f"/api/devices/{mac}", at=at))[1]["online"]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def rig(postgres, tmp_path_factory):
    url = postgres.new_database()
    async with stand_ins(NO_DELAYS) as services, running_fleet(url, services.config()) as fleet:
        engine = open_database(tmp_path_factory.mktemp("owner"), SecretStr(url))
        tls = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=fleet.authority))
        async with aiohttp.ClientSession(connector=tls) as client:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("SSL_CERT_FILE", str(fleet.authority))
                yield Rig(fleet, engine, client, services)
        engine.dispose()
        for server in fleet.servers:
            assert PASSWORD not in server.log
            failures = [line for line in server.log.splitlines() if "Traceback" in line]
            assert [line for line in failures if "OperationalError" not in line] == []


def sentences(device):
    return [event.data["text"] for event in device.all("tts sentence_start")]


async def test_a_device_pairs_by_code_and_is_revoked_whichever_server_is_asked(rig):
    mac = "02:00:00:00:ff:01"
    claim = {"Device-Id": mac, "Client-Id": str(uuid.uuid4()), "X-Forwarded-For": "192.0.2.1"}
    replies = [
        (await rig.ask("POST", "/xiaozhi/ota/", {}, headers=claim))[1] for _ in rig.fleet.servers
    ]
    (code,) = {reply["activation"]["code"] for reply in replies}
    assert [each["address"] for each in (await rig.ask("GET", "/api/pairing"))[1]] == ["127.0.0.1"]
    assert (await rig.ask("POST", "/api/devices", {"code": code}))[0] == 201
    socket = (await rig.ask("POST", "/xiaozhi/ota/", {}, headers=claim))[1]["websocket"]
    assert socket["url"] == rig.fleet.url
    async with stock_device(socket["url"], mac, socket["token"]) as device:
        await device.type("turn red light to 30%")
        await device.wait("call")
        (other,) = (server for server in rig.fleet.servers if server is not rig.fleet.holder(mac))
        assert (await rig.ask("DELETE", f"/api/devices/{mac}", at=other))[0] == 204
        await device.wait("closed")


async def test_one_login_reaches_a_device_through_every_server(rig):
    OwnerStore(rig.engine).set_password("correct horse")
    origin = {"Origin": f"https://localhost:{rig.fleet.port}"}
    _, session = await rig.ask("POST", "/api/login", {"password": "correct horse"}, headers=origin)
    assert [cookie["secure"] for cookie in rig.client.cookie_jar] == [True]
    console = origin | {"X-CSRF-Token": session["csrf_token"]}
    mac, token = rig.pair()
    async with stock_device(rig.first.url, mac, token) as device:
        await eventually(lambda: rig.is_online(mac, rig.second))
        for red in range(4):  # nginx takes the servers in turn
            call = {"name": "self.light.set_rgb", "arguments": RED | {"r": red}}
            answer = await rig.ask("POST", f"/api/devices/{mac}/calls", call, headers=console)
            assert (answer, device.rgb) == ((200, {"text": "true"}), (red, 0, 0))
    rig.client.cookie_jar.clear()
    assert (await rig.ask("GET", "/metrics"))[0] == 404


async def test_mcp_reaches_a_device_on_the_other_server(rig):
    async def use(name, **arguments):
        params = {"name": name, "arguments": {"device": mac, **arguments}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        result = (await rig.ask("POST", "/mcp", request, at=rig.second))[1]["result"]
        assert not result["isError"], result
        return result["content"][0]["text"]

    mac, token = rig.pair()
    async with stock_device(rig.first.url, mac, token) as device:
        await eventually(lambda: rig.is_online(mac, rig.second))
        assert "self.light.set_rgb" in [
            t["name"] for t in json.loads(await use("list_device_tools"))
        ]
        await use("call_device_tool", tool="self.light.set_rgb", arguments=RED)
        await use("speak", text="Dinner.")
    assert (device.rgb, sentences(device)) == ((9, 0, 0), ["Dinner."])


async def test_a_timer_rings_once_on_the_server_that_the_device_has_moved_to(rig):
    mac, token = rig.pair()
    timers = f"/api/devices/{mac}/timers"

    async def has_rung():
        return (await rig.ask("GET", timers)) == (200, [])

    async with (
        stock_device(rig.first.url, mac, token) as old,
        stock_device(rig.second.url, mac, token) as new,
    ):
        await old.wait("closed")
        await rig.ask("POST", timers, {"seconds": 1, "label": "tea"}, at=rig.first)
        await eventually(has_rung)
        await asyncio.sleep(1.5)  # in which a second ring would begin
    assert (len(old.all("tts start")), len(new.all("tts start"))) == (0, 1)
    assert "tea" in " ".join(sentences(new))


async def test_what_one_server_stored_the_other_reads_and_deletes(rig):
    mac, token = rig.pair()
    path = f"/api/devices/{mac}"
    await rig.ask("PATCH", f"{path}/memory", {"is_on": True}, at=rig.second)
    await rig.ask("PATCH", f"{path}/persona", {"name": "Ada"}, at=rig.second)

    async def stored():
        return (await rig.ask("GET", f"{path}/conversations", at=rig.second))[1]

    async with stock_device(rig.first.url, mac, token) as device:
        await device.type("remember that my cat is called Mochi")
        assert "Mochi" in (await eventually(stored))[0]["opening"]
    assert (await rig.ask("GET", f"{path}/persona", at=rig.first))[1]["name"] == "Ada"
    (fact,) = (await rig.ask("GET", f"{path}/memory", at=rig.second))[1]["facts"]
    assert (await rig.ask("DELETE", f"{path}/facts/{fact['id']}", at=rig.second))[0] == 204
    assert await stored() == []


async def test_a_stored_conversation_follows_its_device_until_it_is_deleted(rig):
    mac, token = rig.pair()
    path = f"/api/devices/{mac}"
    await rig.ask("PATCH", f"{path}/memory", {"is_on": True})
    rig.providers.answer("Lisbon", "Fine.")
    rig.providers.answer("how far is it", "Far.")

    async def stored():
        return (await rig.ask("GET", f"{path}/conversations"))[1]

    async with stock_device(rig.first.url, mac, token) as device:
        await ask(device, "let us talk about Lisbon")
        (conversation,) = await eventually(stored)
    async with stock_device(rig.second.url, mac, token) as device:
        await ask(device, "how far is it")
        assert "Lisbon" in str(rig.providers.chats[-1])
        assert (await rig.ask("DELETE", f"{path}/conversations/{conversation['id']}"))[0] == 204
        await ask(device, "how far is it")
        assert "Lisbon" not in str(rig.providers.chats[-1])


async def test_a_bridge_and_a_background_task_serve_a_device_on_any_server(rig):
    async def bridges():
        return [each["name"] for each in (await rig.ask("GET", path, at=rig.second))[1]]

    async def has_gone():
        return not await bridges()

    path, credentials, (shop, basket) = "/api/mcp/servers", rig.pair(), mcp_shop.shop()
    rig.providers.answer("we need milk", ("add_item", {"item": "milk"}))
    rig.providers.answer("count the stock", ("take_stock", {}))
    rig.providers.answer("how far have you got", ("list_tasks", {}))
    first = Home(None, rig.providers, None, rig.first.port)
    async with bridged(first, TokenStore(rig.engine).issue("desk", "bridge"), shop):
        assert await eventually(bridges) == ["desk:shop"]
        async with stock_device(rig.second.url, *credentials) as device:
            assert "Shall I" in await ask(device, "we need milk") and not basket
            await ask(device, "yes")
            assert basket == ["milk"]
            assert "I've started" in await ask(device, "count the stock")
        async with stock_device(rig.first.url, *credentials) as device:
            await ask(device, "how far have you got")
            assert "take stock: running" in first.results()[-1]
            assert "told take stock to stop" in await ask(device, "cancel the task")
        await eventually(lambda: "cancelled" in basket)
    await eventually(has_gone)


async def test_a_frozen_server_loses_its_devices_and_a_silent_device_keeps_its_link(rig):
    mac, token = rig.pair()
    async with stock_device(rig.fleet.url, mac, token, has_microphone=False) as device:
        await device.wait("tools_listed")
        device.socket.transport.pause_reading()  # as in a gap in the Wi-Fi
        await asyncio.sleep(6)
        device.socket.transport.resume_reading()
        await (await device.socket.ping())
        victim = rig.fleet.holder(mac).process
        victim.send_signal(signal.SIGSTOP)
        try:
            await device.wait("closed")
        finally:
            victim.send_signal(signal.SIGCONT)


async def test_text_that_postgresql_cannot_hold_is_refused_plainly(rig):
    mac, _ = rig.pair()
    requests = [
        ("GET", "/xiaozhi/ota/download/a%00b", None),
        ("DELETE", "/api/mcp/servers/a%00b", None),
        ("PUT", "/api/mcp/rules", {"server": "a\0b", "rule": "deny"}),
        ("PATCH", f"/api/devices/{mac}", {"name": "a\0b"}),
        (
            "POST",
            "/api/mcp/servers",
            {"text": json.dumps({"mcpServers": {"a\0": {"command": "x"}}})},
        ),
    ]
    for request in requests:
        assert 400 <= (await rig.ask(*request, at=rig.first))[0] < 500, request


async def test_a_device_keeps_talking_while_the_database_is_down(rig, postgres):
    mac, token = rig.pair()
    await rig.ask("PATCH", f"/api/devices/{mac}/persona", {"preset": "child"})
    async with stock_device(rig.first.url, mac, token) as device:
        await device.type("turn off the light")
        await device.wait("tts stop")
        await asyncio.to_thread(postgres.stop)
        try:
            assert (await rig.ask("GET", "/api/devices"))[0] == 503
            with pytest.raises(InvalidStatus, match="503"):  # 403 would make it pair anew
                await stock_device(rig.second.url, mac, token).__aenter__()
            for text in ("turn red light to 30%", "why is the sky blue"):
                since = time.monotonic()
                await device.type(text)
                await device.wait("tts stop", since)
        finally:
            await asyncio.to_thread(postgres.start)
        assert device.rgb == (77, 0, 0) and "scatters" in " ".join(sentences(device))
        assert "young child" in rig.providers.chats[-1]["messages"][0]["content"]
        await eventually(lambda: rig.is_online(mac, rig.second))


async def test_the_firmware_talks_through_the_other_server_when_its_own_is_killed(rig):
    """Last, since it leaves one server."""
    mac, token = rig.pair()
    files = {"ca.pem": rig.fleet.authority}
    async with SimulatedBoard(
        rig.fleet.url, mac, token, program("micropython"), files=files
    ) as board:
        victim = rig.fleet.holder(mac)
        (survivor,) = (server for server in rig.fleet.servers if server is not victim)
        unlucky = rig.pair()
        async with stock_device(victim.url, *unlucky):
            await eventually(lambda: rig.is_online(unlucky[0], survivor))
            victim.process.kill()
        await board.until(lambda: f"{mac} connected" in survivor.log and board.state == "idle")
        await board.type("turn red light to 30%")
        await board.until(lambda: board.events.values("call"))
        assert [await rig.is_online(each, None) for each in (mac, unlucky[0])] == [True, False]
