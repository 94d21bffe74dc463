import hassil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.commands_text import judge, rows
from sayso.deciding.commands import AFTER_MODEL
from sayso.deciding.commands.files import shipped
from sayso.deciding.commands.grammar import sentences_of
from sayso.deciding.commands.steps import Step
from sayso.deciding.commands.templates import Compiler, Scan
from sayso.deciding.commands.words import Words
from sayso.language import LANGUAGES
from tests.support.needs import public_data

ON, OFF = Step("light", power=True), Step("light", power=False)
RED_30 = Step("light", color="red", level=30)

MEANINGS = {
    (RED_30,): """Turn red light to 30%.|turn read light to thirty percent
        Hey Sayso, red light at 30 %|打開紅燈,亮度30%
        make the light red and set the brightness to 30 per cent|打开红灯，亮度百分之三十
        打开红灯 亮度３０％|把灯调成红色亮度三成""",
    (Step("light", effect="rainbow", level=25),): "打开彩虹灯，亮度百分之二十五|rainbow at 25%",
    (
        ON,
    ): "Lights on!|could you switch the light on, please?|开灯|小智，帮我开一下灯|能把灯打开吗？",
    (
        OFF,
    ): """turn off the red light|it's too bright, turn it off|kill the lights|关闭彩虹灯|把燈關了
        这里太亮了你能把灯关掉吗""",
    (Step("light", level=50),): "set the light to half|dim the lights to 50%|亮度调到一半",
    (Step("light", change=20),): "brighter|turn the lights up|亮度调高|把灯调亮",
    (Step("light", change=-10),): "make it a bit dimmer|暗一点|灯光再暗一些",
    (Step("light", color="warm white"),): "make the lights warmer|warm light|灯光暖一点|换成暖光",
    (Step("volume", change=20),): "turn the volume up two notches|音量调高两档|加点音量",
    (Step("light", effect="solid"),): "stop blinking|别闪了",
    (Step("volume", change=-20),): "decrease volume 20%|turn the volume down 20%|音量调低两成",
    (Step("volume", level=20),): "turn the volume down to 20%|volume twenty|音量调低到百分之二十",
    (Step("volume", level=0),): "set the volume to zero|音量调到零",
    (Step("volume", power=False),): "mute|turn off the sound|静音",
    (Step("volume", power=True),): "unmute|取消静音|别静音了",
    (Step("screen", level=40),): "set the screen brightness to 40|屏幕亮度调到四成",
    (Step("text", text="Hello, Zoë"),): 'Show "Hello, Zoë" on the screen.|在屏幕上显示Hello, Zoë',
    (Step("time"),): "What time is it?|现在几点了？",
    (Step("date"),): "what's the date|今天星期几",
    (Step("stop"),): "stop talking|Quiet!|never mind|安静|别说了",
    (OFF, Step("volume", level=40)): "lights off and volume to 40|关灯然后把音量调到四十",
}
LEFT_TO_THE_MODEL = """don't turn on the light|is the light on|lights on?|I turned off the light
    turn off the light in ten minutes|turn on the light at 10|turn on the light if it gets dark
    turn off the bedroom light|turn on the light or not|lights off, never mind|lights on, lights off
    turn the light red then blue|set the volume to 150|volume to -50|volume 5.50%|volume 7
    volume 1 0|please|what does mute mean
    brightness one hundred and thirty percent|turn on the light and|turn it off|a bit more|red
    show the weather on the screen|a light roast|how do I mute|不要开灯|别关灯|灯关了吗|把灯关了吗
    灯开了|请问开灯吗|十分钟后关灯|一点关灯|如果天黑就开灯|打开卧室的灯|取消关灯|音量调到一百二十
    让房间变暖|让房间变冷|make the room warm|make it warm|更柔和|我不需要灯光|该不该关灯
    屏幕显示不正常|在屏幕上显示今天的天气|"""


def split(lines):
    return [sentence.strip() for sentence in lines.replace("\n", "|").split("|")]


@pytest.mark.parametrize(
    ("text", "steps"), [(text, steps) for steps, texts in MEANINGS.items() for text in split(texts)]
)
def test_meaning(commands, text, steps):
    assert commands.match(text).steps == steps
    assert not commands.is_unfinished(text)


@pytest.mark.parametrize("text", split(LEFT_TO_THE_MODEL))
def test_anything_unsure_is_left_to_the_model(commands, text):
    assert commands.match(text) is None


@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("Turn red light to 30%.", True),
        ("打开红灯，亮度百分之三十。", True),
        ("音量三成", True),
        ("set the volume to 30", False),
        ("打开红灯", False),
        ("屏幕显示50%", False),
    ],
)
def test_closed_means_ending_in_value_and_unit(commands, text, closed):
    assert commands.match(text).closed is closed


def test_endings(commands):
    assert [commands.match(text).ends for text in ("quiet", "再见", "mute", "晚安，关灯")] == [
        "reply", "conversation", None, "conversation",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("first", "then", "step"),
    [
        ("quieter", "a bit more", Step("volume", change=-10)),
        ("brighter", "too much", Step("light", change=-10)),
        ("把灯调暗", "再来一点", Step("light", change=-10)),
        ("red light", "turn it off", OFF),
        ("red light", "blue", Step("light", color="blue")),
        ("dim the screen", "brighter", Step("screen", change=20)),
        ("volume up", "brighter", Step("light", change=20)),
        ("lights on", "turn it down", Step("light", change=-20)),
        ("volume up", "turn it off", None),
        ("what time is it", "more", None),
    ],
)
def test_follow_ups(commands, first, then, step):
    match = commands.match(then, commands.match(first))
    assert (match and match.steps[0]) == step


def test_it_may_be_another_lamp_after_the_model_used_a_tool(commands):
    assert commands.match("make it blue", AFTER_MODEL) is None
    assert commands.match("make the light blue", AFTER_MODEL)


@pytest.mark.parametrize(
    "text",
    split("""Set the volume to.|What is the capital of...|I'd like a|Um.|could you|turn the light
    turn on the light and|what time|把音量调到。|帮我|打开红灯，亮度|亮度百分之|我想知道"""),
)
def test_unfinished(commands, text):
    assert commands.is_unfinished(text)


@pytest.mark.parametrize(
    "text",
    split("""turn it on|what are you up to|what is it made of|where are you from
    show me my alarms|no|why is the sky blue|hello|thank you|把客厅的灯关掉
    今天真暖和|你好|下一首|"""),
)
def test_finished(commands, text):
    assert not commands.is_unfinished(text)


ACTIONS = [text for steps in ((ON,), (OFF,), (RED_30,)) for text in split(MEANINGS[steps])]
QUALIFIERS = split("don't|never|tomorrow|in the kitchen|at nine|if|why|不要|别|明天|厨房|为什么")


@given(st.sampled_from(ACTIONS), st.sampled_from(QUALIFIERS), st.data())
def test_a_qualifier_anywhere_stops_a_command(commands, text, qualifier, data):
    place = data.draw(st.sampled_from([0, *(end for _, end in Words.of(text).spans)]))
    assert commands.match(f"{text[:place]} {qualifier} {text[place:]}") is None


PIECES = split(
    "turn|on|light|to|30|%|show|on the screen|and|把|灯|调到|三十|屏幕显示|吗|?|-|\0|½|㍿"
)


@given(st.one_of(st.text(max_size=200), st.lists(st.sampled_from(PIECES)).map(" ".join)))
def test_any_text_gives_levels_in_range_or_nothing(commands, text):
    commands.is_unfinished(text)
    for match in filter(None, (commands.match(text), commands.match_by_sound(text))):
        assert all(0 <= (step.level or 0) <= 100 for step in match.steps)


def test_text_past_the_limit_is_no_command(commands):
    assert commands.match("turn on the light " * 10_000) is None


@given(st.lists(st.sampled_from(["turn", "on", "off", "the", "light", "lights"]), max_size=5))
def test_templates_mean_what_they_mean_to_hassil(words):
    template = "[turn] ((on|off) [the] light[s]|[the] light[s] (on|off))"
    scan = Scan(Words.of(" ".join(words)))
    ends = [end for end, _ in Compiler({}, {}, str).compile(template).read(scan, 0)]
    expected = hassil.is_match(" ".join(words), hassil.parse_sentence(template))
    assert (len(scan.words.joined) in ends) == (expected is not None)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_likely_sentence_is_a_command_and_no_decoy_is(commands, language):
    hearing, previous = shipped(language).hearing, commands.match("dim the lights")
    for template in sentences_of(hearing.likely):
        sentence = template.replace("COLOR", hearing.colors[0]).replace("NUMBER", "30")
        assert commands.match(sentence, previous), sentence
    assert not any(commands.match(decoy, previous) for decoy in sentences_of(hearing.decoys))


def test_targets_on_public_sentences(commands):
    verdicts = [judge(row, commands.match(row["text"])) for row in rows(public_data("text"), "all")]
    plain = [outcome for kind, outcome in verdicts if kind == "plain commands"]
    others = [outcome for kind, outcome in verdicts if kind != "plain commands"]
    assert plain.count("done") >= 0.6 * len(plain)
    assert plain.count("wrong") < 0.02 * len(plain)
    assert others.count("wrong") <= 0.003 * len(others)
