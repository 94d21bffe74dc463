"""The embedded model, which is also the chat client against llama.cpp's own HTTP server."""

import json
import logging
import subprocess
import sys
from contextlib import aclosing, asynccontextmanager
from importlib.metadata import files

import pytest

from sayso.config import ProviderConfig
from sayso.deciding.chat import Exchange, opening
from sayso.errors import ProviderError, SaysoError
from sayso.providers.chat import EmbeddedChat, OpenAIChat, embedded, smollm
from sayso.providers.chat.smollm_weights import convert
from sayso.providers.models import ModelUnavailable, download
from sayso.tools.toolbox import Call
from tests.chat.talking import Talk

# SmolLM2's own template has no tools. This one lays them out as Qwen's does, at the start.
TEMPLATE_WITH_TOOLS = """\
{%- for m in messages %}{{ '<|im_start|>' + m.role + '\n' + (m.content or '') }}
{%- if loop.first and tools %}{% for t in tools %}{{ '\n' }}{{ t | tojson }}{% endfor %}{% endif %}
{%- for c in m.tool_calls or [] %}{{ '<tool_call>\n{"name": "' + c.function.name }}
{{- '", "arguments": ' }}{{ c.function.arguments | tojson }}{{ '}\n</tool_call>' }}{% endfor %}
{{- '<|im_end|>\n' }}{% endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"""


@asynccontextmanager
async def running(model=embedded.SMOLLM, **options):
    chat = EmbeddedChat(ProviderConfig(model=model, options=options), None)
    try:
        await chat.start()
        yield Talk(chat)
    finally:
        await chat.close()


@pytest.fixture(scope="module")
def gguf_with_tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).symlink_to(download(embedded.SMOLLM, name))
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"chat_template": TEMPLATE_WITH_TOOLS})
    )
    convert(str(folder), folder / "tools.gguf")
    return str(folder / "tools.gguf")


async def test_the_default_falls_back_quietly_and_answers_briefly(monkeypatch, capfd):
    def refused(repository, filename):
        raise ModelUnavailable("Refused.")

    monkeypatch.setattr(embedded, "download", refused)
    async with running(None) as talk:
        reply = await talk.say("why is the sky blue")
        assert "scatter" in reply and reply.endswith(".") and len(reply.split()) < 35
        assert "Tokyo" in await talk.say("What is the capital of Japan?")
        assert await talk.say("Turn on the fan.") == "Sorry, I can't do that."
        assert "can't look that up" in await talk.say("What's the weather like?")
        assert "英文" in await talk.say("天空为什么是蓝色的", "zh")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("text", "excuse"),
    [
        ("what's the news?", smollm.CANNOT_KNOW),
        ("Is it going to rain?", smollm.CANNOT_KNOW),
        ("is the front door locked", smollm.CANNOT_KNOW),
        ("Who won last night?", smollm.CANNOT_KNOW),
        ("What time is it in Tokyo?", smollm.CANNOT_KNOW),
        ("what is 12 times 12?", smollm.CANNOT_COUNT),
        ("two plus two", smollm.CANNOT_COUNT),
        ("How are you today?", None),
        ("Why does it rain?", None),
        ("What is the temperature of the sun?", None),
        ("How many times does a heart beat?", None),
    ],
)
def test_the_smallest_model_is_not_asked_what_it_would_invent(text, excuse):
    assert smollm.excuse_for(text) == excuse


async def test_the_server_wants_its_key_comes_back_after_a_crash_and_ends_with_us():
    async with running() as talk:
        stranger = OpenAIChat(
            ProviderConfig(provider="llama.cpp", base_url=str(talk.model._client.base_url)), None
        )
        with pytest.raises(ProviderError, match="401"):
            await Talk(stranger).say("Hello.")
        await stranger.close()

        talk.model._process.kill()
        await talk.model._process.wait()
        assert "Paris" in await talk.say("What is the capital of France?")

        talk.model._process.stdin.close()  # as when Sayso is killed
        assert await talk.model._process.wait() == 0


async def test_a_call_from_a_real_server_reaches_the_tool(gguf_with_tools):
    # The model is too small to choose a tool, but it copies what it did in earlier turns.
    body = {"max_tokens": 60, "parallel_tool_calls": False, "temperature": 0}
    async with running(gguf_with_tools, body=body, threads=1) as talk:
        for _ in range(4):
            earlier = Exchange("Turn on the light.", ["The light is on."])
            earlier.record(Call("self.light.switch", {"on": True}), "true")
            talk.history.append(earlier)
        assert await talk.say("Turn on the light.") == "The light is on."
        assert talk.switched == [True]
        assert len(talk.exchange.rounds[0].steps[0].id) > 9  # the server's, so not read from text


async def test_the_tool_prompt_is_read_once_even_after_a_dropped_reply(gguf_with_tools, caplog):
    caplog.set_level(logging.DEBUG, "sayso.providers.chat.openai")
    async with running(
        gguf_with_tools, body={"max_tokens": 12, "temperature": 0}, threads=1
    ) as talk:
        await talk.model.prepare(*opening(talk.model, talk))
        caplog.clear()
        await talk.say("What is rain?")
        async with aclosing(talk.pieces("Tell me a story.")) as pieces:
            await anext(pieces)
        await talk.say("What is snow?")
    counts = [record.args for record in caplog.records if record.msg.startswith("Prompt tokens")]
    assert len(counts) >= 2
    assert all(read < 50 and cached > 250 for read, cached in counts)


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux wheel needs it")
def test_a_system_with_no_openmp_library_is_lent_one(monkeypatch):
    """Asks the loader, because a Python that carries its own would hide the lack."""
    monkeypatch.setattr(embedded, "find_library", lambda name: None)
    (library,) = (file.locate() for file in files("xllamacpp") if file.suffix == ".so")
    linked = subprocess.check_output(["ldd", library], env=embedded._environment(), text=True)
    assert "openmp/libgomp.so.1" in linked
    assert "not found" not in linked


async def test_a_damaged_model_is_one_sentence(tmp_path, capfd):
    (tmp_path / "cut.gguf").write_bytes(b"GGUF")
    with pytest.raises(ProviderError, match=r"could not load .*cut\.gguf"):
        async with running(str(tmp_path / "cut.gguf")):
            pass
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"model": "qwen3"}, r"a \.gguf file"),
        ({"model": "./models/missing.gguf"}, "There is no file"),
        ({"base_url": "http://127.0.0.1:11434/v1"}, 'needs provider = "openai"'),
        ({"options": {"thread": 2}}, "Unknown option thread"),
    ],
)
async def test_a_mistake_in_the_settings_is_named(settings, words):
    with pytest.raises(SaysoError, match=words):
        await EmbeddedChat(ProviderConfig(**settings), None).start()
