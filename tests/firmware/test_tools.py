import json

import jsonschema
import pytest

from tests.standins.scripted_server import becomes, board_and_server
from tests.support.needs import ROOT

EXAMPLES = {f"my_tools/{path.name}": path for path in (ROOT / "firmware/examples").glob("*.py")}


async def listed(line, **params):
    page = (await line.rpc("tools/list", params))["result"]
    assert len(json.dumps(page)) < 8000
    if "nextCursor" not in page:
        return page["tools"]
    return page["tools"] + await listed(line, **params | {"cursor": page["nextCursor"]})


async def test_the_light_keeps_what_is_omitted(interpreter):
    async with board_and_server(interpreter) as (board, server):
        call = server.line.call
        for name, arguments, color in (
            ("set", {"color": "red", "brightness": 30}, [77, 0, 0]),
            ("set", {"color": "#0080FF"}, [0, 38, 77]),
            ("turn_off", {}, [0, 0, 0]),
            ("turn_on", {}, [0, 38, 77]),
            ("set", {"brightness": 0}, [0, 0, 0]),
            ("turn_on", {}, [0, 128, 255]),
            ("set_rgb", {"r": 0, "g": 0, "b": 0}, [0, 0, 0]),
            ("turn_on", {}, [255, 255, 255]),
        ):
            assert await call(f"self.light.{name}", **arguments) is True
            assert await board.user_light() == board.leds == [color] * 8

        await call("self.light.set", effect="rainbow", brightness=40, power=False)
        state = await call("self.light.get_state")
        await call("self.light.set", color="green")
        assert (await call("self.light.get_state"))["effect"] == "solid"
        await call("self.light.set", **state)
        assert await call("self.light.get_state") == state


@pytest.mark.parametrize("effect", ["rainbow", "breathe", "blink"])
async def test_effects_move(micropython, effect):
    async with board_and_server(micropython) as (board, server):
        await server.line.call("self.light.set", color="red", brightness=100, effect=effect)
        first = await board.user_light()
        await board.until(lambda: board.leds != first)
        assert len({tuple(led) for led in board.leds}) == (8 if effect == "rainbow" else 1)


async def test_status_on_plain_leds_gives_the_setting_back(micropython, tmp_path):
    profile = tmp_path / "plain.toml"
    profile.write_text("""extends = "breadboard"
display = false
light = { kind = "pwm", red = 9, green = 10, blue = 11, active_low = true }
battery = { pin = 1, charging = 2 }
""")
    async with board_and_server(micropython, profile=profile) as (board, server):
        await server.line.call("self.light.set", color="orange", brightness=100)
        await board.click()
        await board.until(lambda: board.leds == [[0, 0, 48]])
        assert await board.user_light() == [[255, 80, 0]]
        await board.click()
        await board.until(lambda: board.leds == [[255, 80, 0]])

        board.bench.change(volts={"1": 3.83 / 2})
        await board.user_light()
        assert await server.line.call("self.battery.get_level") == {"level": 50, "charging": False}


async def test_arguments_are_checked_against_the_schema(micropython):
    async with board_and_server(micropython) as (board, server):
        for name, arguments, reason in (
            ("self.light.set", {"brightness": 101}, "at most 100"),
            ("self.light.set", {"brightness": -1}, "at least 0"),
            ("self.light.set", {"brightness": "50"}, "type integer"),
            ("self.light.set", {"brightness": True}, "type integer"),
            ("self.light.set", {"effect": "disco"}, "one of: solid"),
            ("self.light.set", {"colour": "red"}, "the arguments are"),
            ("self.light.set", {"color": "mauve", "brightness": 9}, "#rrggbb or one of"),
            ("self.light.set", [1], "must be an object"),
            ("self.audio_speaker.set_volume", {}, "volume is missing"),
            ("self.screen.show_text", {"text": "x" * 501}, "at most 500"),
            ("self.nothing", {}, "Unknown tool"),
        ):
            answer = await server.line.rpc("tools/call", {"name": name, "arguments": arguments})
            assert "error" in answer or answer["result"]["isError"]
            assert reason in json.dumps(answer)
        assert await board.user_light() == [[0, 0, 0]] * 8


async def test_the_list_is_paged_and_hides_the_owners_tools(micropython, tmp_path):
    many = tmp_path / "many.py"
    many.write_text("""from sayso_firmware.tools import tool
for i in range(40):
    globals()["t%d" % i] = tool("my.t%d" % i, "x" * 300)(lambda: 1)
""")
    async with board_and_server(micropython, files={"my_tools/many.py": many}) as (_, server):
        offered, everything = (
            await listed(server.line),
            await listed(server.line, withUserTools=True),
        )
        health = await server.line.call("self.get_system_info")
    hidden = {tool["name"] for tool in everything} - {tool["name"] for tool in offered}
    assert hidden == {"self.reboot", "self.get_system_info"}
    assert sum(tool["name"].startswith("my.") for tool in offered) == 40
    assert health["problems"] == []
    for tool in everything:
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])


async def test_a_makers_tools_work_beside_a_broken_one(interpreter, tmp_path):
    (tmp_path / "a").write_text("import no_such_module")
    (tmp_path / "b").write_text("""from sayso_firmware.tools import tool
@tool("my.fail", "Fail.")
def fail():
    raise OSError("the sensor is unplugged")
""")
    files = EXAMPLES | {"my_tools/a.py": tmp_path / "a", "my_tools/b.py": tmp_path / "b"}
    async with board_and_server(interpreter, files=files) as (board, server):
        line = server.line
        board.bench.change(volts={"8": 0.715})
        await line.call("self.fan.set", on=True)
        await board.until(lambda: [18, 1] in board.events.values("pin"))
        await board.user_light()
        assert await line.call("self.room.get_temperature") == {"celsius": 21.5}
        result = (await line.rpc("tools/call", {"name": "my.fail"}))["result"]
        assert result["isError"] and result["content"][0]["text"] == "the sensor is unplugged"
        assert "a.py" in board.events.values("problem")[0]


async def test_the_light_outlasts_a_restart_but_not_a_power_cut(micropython):
    async with board_and_server(micropython) as (board, server):
        await server.line.call("self.light.set", color="green", brightness=20, effect="blink")
        before = await server.line.call("self.light.get_state")
        await server.line.call("self.reboot")
        await board.until(lambda: len(server.lines) == 2 and board.state == "idle")
        assert await server.line.call("self.light.get_state") == before
        settings = board.flash / "settings.json"
        await board.until(lambda: json.loads(settings.read_text())["light"] is None)


async def test_volume_scales_the_sound_and_is_not_written_to_flash_meanwhile(micropython):
    async with board_and_server(micropython) as (board, server):

        def stored():
            return json.loads((board.flash / "settings.json").read_text()).get("volume")

        await server.line.send("tts", state="start")
        await server.line.call("self.audio_speaker.set_volume", volume=50)
        await server.line.socket.send_bytes((8000).to_bytes(2, "little") * 320)
        await board.until(lambda: board.speaker.blocks)
        assert (board.speaker.samples()[0], stored()) == (2000, None)
        await server.line.send("tts", state="stop")
        await becomes(board, "idle")
        await board.until(lambda: stored() == 50)
