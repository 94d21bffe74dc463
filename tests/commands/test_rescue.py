import numpy as np
import pytest

from benchmarks.commands_text import BOARD
from benchmarks.speakers import spoken
from sayso.audio.pcm import HEARING_RATE, joined
from sayso.config import ProviderConfig
from sayso.deciding.commands import Commands, hear_command, may_mean_off
from sayso.ports import Transcript
from sayso.providers.whisper import WhisperRecognizer
from sayso.streams import Replayable
from sayso.tools.toolbox import Toolbox
from tests.support.needs import program


async def hear(commands, text, scores, seconds=1.5, toolbox=BOARD, guess=None, language=None):
    """The sentence decided on. Sentences that `scores` leaves out are very unlikely."""

    async def score(sentences):
        return [scores.get(sentence.rstrip(".。"), -40) for sentence in sentences]

    async def as_mandarin():
        return guess

    transcript = Transcript(text, score, as_mandarin if guess else None)
    heard = await hear_command(commands, transcript, seconds, toolbox, language, None)
    return heard and heard[0]


@pytest.mark.parametrize(
    ("text", "scores", "sentence"),
    [
        ("改动", {"改动": -1, "开灯": -5, "关灯": -11}, "开灯"),
        ("大開燈", {"大開燈": 0, "打開燈": 0}, "打开灯"),
        ("但开放灯,亮度30%", {"但开放灯,亮度30%": 0, "打开红灯,亮度30%": 0},
         "打开红灯，亮度百分之三十"),
        ("Term red light to 33%", {"Term red light to 33%": -1, "Turn red light to 33%": 0},
         "turn red light to 33%"),
        ("改动", {"改动": -1, "开灯": -5, "关灯": -3}, None),
        ("改动", {"改动": -1, "开灯": -5, "别开灯": -2}, None),
        ("改动", {"改动": 4, "开灯": -5}, None),
        ("改动", {"改动": -9, "开灯": -10}, None),
        ("开蒙", {"开蒙": -1, "开灯": -5, "开门": -2}, None),
        ("太多人", {"太多人": -1, "開燈": -4, "開門": -4}, None),
        ("補兀開燈", {"補兀開燈": -1, "幫我開燈": -3, "不要開燈": -1}, None),
        ("法文官僚", {"法文官僚": -2, "把燈關掉": -4, "把門關掉": -3}, None),
        ("大海彩紅燈亮度百分之二十五",
         {"大海彩紅燈亮度百分之二十五": 9, "打開彩虹燈亮度百分之二十五": 6},
         "打开彩虹灯，亮度百分之二十五"),
        ("神音", {"神音": 2, "靜音": -1}, None),
        ("順調高天亮", {"順調高天亮": -3, "調高音量": -3}, None),
        ("大開棚燈亮度派分之三十", {"大開棚燈亮度派分之三十": 9, "打開紅燈亮度百分之三十": 4},
         "打开红灯，亮度百分之三十"),
        ("大開鳳凳", {"大開鳳凳": -2, "打開粉燈": -7, "打開紅燈": -1}, "打开红灯"),
    ],
)  # fmt: skip
async def test_the_sound_decides_with_margins(commands, text, scores, sentence):
    assert await hear(commands, text, scores) == sentence


@pytest.mark.parametrize(
    "text",
    [
        "Don't turn on the light.", "Is the light on?", "Turn off the light at 9.", "Lights on?",
        "Turn on the porch light.", "Turn on the whole light.", "Set the volume to", "Hello.", "",
        "Why is the sky blue?", "Tell me something about owls.", "别开灯", "灯关了吗", "明天开灯",
        "打开厨房的灯", "打开廊灯", "你好",
    ],
)  # fmt: skip
async def test_what_is_plainly_no_command_is_not_even_scored(commands, text):
    async def score(sentences):
        pytest.fail(f"scored {sentences}")

    assert await hear_command(commands, Transcript(text, score), 1.8, BOARD, None, None) is None


async def test_only_short_speech_that_the_device_can_act_on(commands):
    scores = {"改动": -1, "开灯": -3}
    assert await hear(commands, "改动", scores) == "开灯"
    assert await hear(commands, "改动", scores, seconds=7) is None
    assert await hear(commands, "改动", scores, toolbox=Toolbox([])) is None


@pytest.mark.parametrize("text", ["Wonton", "I don't know.", ""])
async def test_a_doubted_transcript_is_heard_again_as_mandarin(commands, text):
    scores = {"完蛋": -2, "關燈": -3}
    assert await hear(commands, text, scores, guess="完蛋") == "关灯"
    assert await hear(commands, text, scores) is None
    assert await hear(commands, text, scores, guess="完蛋", language="en") is None


async def test_a_guess_is_held_to_the_first_transcript_too(commands):
    scores = {"海洞": -4, "開燈": -5}
    assert await hear(commands, "Hydro.", scores, guess="海洞") == "开灯"
    assert await hear(commands, "Hydro.", scores | {"Hydro": 1}, guess="海洞") is None


async def test_a_guess_that_reads_as_a_command_must_still_win(commands):
    assert await hear(commands, "", {"開燈": -1}, guess="開燈") == "开灯"
    assert await hear(commands, "", {"開燈": -1, "開門": -1}, guess="開燈") is None
    assert await hear(commands, "", {"開燈": -12}, guess="開燈") is None


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("开登", "开灯"),
        ("把音亮条到五十", "把音量调到五十"),
        ("打开宏灯亮度百分之三十", "打开红灯亮度30%"),
        ("把灯关跳", "把灯关掉"),
        ("经营", None),
        ("开门", None),
        ("灯光", None),
    ],
)
async def test_pinyin_serves_a_recogniser_that_cannot_score(commands, text, same_as):
    heard = await hear_command(commands, Transcript(text), 2, BOARD, None, None)
    assert (heard and heard[1].steps) == (same_as and commands.match(same_as).steps)


async def test_with_whisper(commands):
    program("espeak-ng")
    recognizer = WhisperRecognizer(ProviderConfig(model="openai/whisper-base"), None)
    await recognizer.start()
    lead, rescued = np.zeros(HEARING_RATE * 45 // 100, np.int16), 0  # as the listener cuts it
    for text in ("开灯", "关灯", "把灯调成蓝色", "不要开灯", "关门", "打开电视"):
        samples = joined([lead, spoken(text, 0), lead[: HEARING_RATE // 5]])
        utterance = Replayable([samples])
        utterance.close()
        transcript = await recognizer.transcribe(utterance, None)
        if (match := commands.match(transcript.text)) is None:
            seconds = len(samples) / HEARING_RATE
            heard = await hear_command(commands, transcript, seconds, BOARD, None, None)
            match, rescued = heard and heard[1], rescued + bool(heard)
        assert match in (commands.match(text), None), (text, transcript.text)
    assert rescued >= 2  # a robotic voice may be missed, but never mistaken
    await recognizer.close()


@pytest.mark.parametrize(
    ("text", "off_score", "is_doubtful"),
    [("黄灯", -2, True), ("黄灯", -9, False), ("打开黄灯", -1, False), ("开灯", -1, False)],
)
async def test_a_bare_colour_must_sound_unlike_off(commands, text, off_score, is_doubtful):
    async def score(sentences):
        return [off_score if sentence[0] in "关關" else -1 for sentence in sentences]

    assert await may_mean_off(Transcript(text, score), commands.match(text)) is is_doubtful


async def test_an_own_sentence_that_only_replies_is_no_colour(tmp_path):
    (tmp_path / "mine.yaml").write_text("commands: [{sentences: [早安], reply: 早上好}]", "utf-8")

    async def score(sentences):
        return [0] * len(sentences)

    assert not await may_mean_off(Transcript("早安", score), Commands(tmp_path).match("早安"))
