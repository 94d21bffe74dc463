"""A wrong setting is refused with its line, however the file was saved."""

import pytest

from sayso.config import load_config
from sayso.errors import SaysoError
from sayso.flashing.profile import load_profile
from sayso.outside.definitions import read_entries
from sayso.providers.registry import members


@pytest.fixture(params=["\n", "\r\n"], ids=["unix", "windows"])
def saved(request, tmp_path):
    def save(*lines):
        mark = "\ufeff" * (request.param != "\n")
        (tmp_path / "mine").write_bytes((mark + request.param.join(lines)).encode())
        return tmp_path / "mine"

    return save


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (["# language = 1", "", 'language = "fr"'], "line 3: language is wrong"),
        (["[asr]", "timeout_s = 1", "[llm]", "timeout_s = -1"], "line 4: llm.timeout_s is wrong"),
        (["[[llm]]", 'model = "a"', "[[llm]]", "model = 7", "[[llm]]", 'model = "c"'], "line 4"),
        (["llm = [", '  {model = "a"},', '  {"model" = 7},', "]"], "line 3: llm.model"),
        (["[llm]", "model = '''", "api_key = 1", "'''", "api_key = 2"], "line 5: llm.api_key"),
        (["", "web.framing = 9"], "line 2: web.framing"),
        (["[tts]", "voice = 3"], "line 2: tts.voice is wrong"),
        (["[tts.voice]", 'en = "a"', "zh = 3"], "line 3: tts.voice.zh is wrong"),
        (["[web]", "[web.https]", 'key = "k"'], "line 2: web.https.certificate is missing"),
        (["", "[lisening]", "pause_ms = 500"], "line 2: unknown key lisening; did you mean"),
        (["[llm]", "llm = 1"], "line 2: unknown key llm.llm"),
        (["#" * 70_000], "too large"),
    ],
)
def test_the_configuration(saved, lines, complaint):
    with pytest.raises(SaysoError, match=complaint):
        load_config(saved(*lines))


def test_a_misspelt_provider(saved):
    config = load_config(saved("[[tts]]", 'provider = "edge"', "[[tts]]", 'provider = "pipr"'))
    with pytest.raises(SaysoError, match='line 4: Unknown provider "pipr"'):
        members("tts", config.tts, None)


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (["[light]", "count = 8", 'pin = "9"'], "line 4: light.pin: input should be"),
        (["[light]", "pin = 35"], "line 3: light.pin cannot be GPIO 35"),
        (["[light]", "count = 8", "[microphone]", "sd = 48"], "line 5: .* both on GPIO 48"),
        (["", "[battery]", "divider = 2.0"], "line 3: battery.pin: field required"),
        (["", "i2c = false"], "line 3: .* needs i2c"),
    ],
)
def test_a_board_profile(saved, lines, complaint):
    with pytest.raises(SaysoError, match=complaint):
        load_profile(saved('extends = "breadboard"', *lines))


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (['"command": "b",', '"args": "-v"'], "Line 5, server 'b': args should be"),
        (['"command": "b", "env": {', '"b": null', "}"], "Line 5, server 'b': env.b should be"),
        (['// "url": "http://b"', '"url": "b.example"'], "Line 5, .* http://"),
        (['"url": "http://b",', '"transport": "ws"'], "Line 5, .* its type"),
        (['"args": []'], "Line 3, .* needs a command"),
        (['"args": [],', '"command": "b",', '"args": []'], "Line 6: the key 'args' stands twice"),
    ],
)
def test_mcp_servers(saved, lines, complaint):
    opening = ['{"mcpServers": {', '"a": {"command": "a", "args": [], "env": {"b": ""}},', '"b": {']
    with pytest.raises(SaysoError, match=complaint):
        read_entries(saved(*opening, *lines, "}}}").read_bytes().decode())
