"""How many short spoken commands are understood, with and without the second hearing.

    python -m benchmarks.commands_spoken --data DIR [--part tuning] [--group NAME] [--noise]

The margins were chosen on the tuning part. The held-out part has other sentences, bar 开灯 and
关灯, and some other voices. Needs Debian's espeak-ng and gcin-voice.
"""

import argparse
import asyncio
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import syllables
from benchmarks.commands_text import BOARD, is_held_out
from benchmarks.report import print_table, spread
from benchmarks.speakers import recordings, spoken, with_noise
from sayso.audio.pcm import HEARING_RATE, Samples, joined
from sayso.config import ProviderConfig
from sayso.deciding.commands import Commands, Match, hear_command
from sayso.language import LANGUAGES, Language, language_of
from sayso.ports import Transcript
from sayso.providers.whisper import WhisperRecognizer
from sayso.streams import Replayable

COMMANDS = {
    ("en", "tuning"): """turn on the light|turn off the light|lights on|lights off|dim the lights
        turn red light to 30%|make the light blue|green light|brighter|volume up|volume down|mute
        unmute|set the volume to 60|rainbow light|set brightness to 50%|louder|stop|what time is it
        turn the light yellow""",
    ("en", "held-out"): """turn the lights on|turn the lights off|light on|light off|red light
        turn blue light to 70%|set the light to purple|dimmer|brighten the light|quieter|be quiet
        turn up the volume|turn the volume down|volume 40%|mute the sound|switch off the lamp
        turn on the rainbow light|brightness 25%|what's the date|make it white""",
    ("zh", "tuning"): """开灯|关灯|打开灯|把灯关掉|打开红灯|打开红灯，亮度百分之三十|打开彩虹灯
        亮一点|暗一点|大声点|小声点|静音|把音量调到五十|把灯调成蓝色|调高音量|现在几点了""",
    ("zh", "held-out"): """开灯|关灯|请开灯|关闭灯光|把灯打开|打开绿灯|打开彩虹灯，亮度百分之二十五
        把灯调亮|调暗灯光|声音大一点|降低音量|取消静音|音量调到百分之八十|把灯改成黄色|今天几号
        亮度百分之六十""",
}
# Close to a command in sound, and none.
NEAR_MISSES = {
    ("en", "tuning"): """don't turn on the light|is the light on|turn off the light later|good night
        turn on the fan|turn off the TV|turn on the hall light|all right|turn right|who are you
        turn off the light at nine|tell me a joke|hello|yes|no|thank you|red wine|what is light""",
    ("en", "held-out"): """do not turn off the light|are the lights off|turn on the light tomorrow
        turn off the oven|turn on the porch light|lights off at ten|turn left|how are you|dinner
        never mute|blue whale|play some music|maybe|good morning|what is a rainbow|start""",
    ("zh", "tuning"): """不要开灯|别关灯|灯开了吗|明天开灯|打开卧室的灯|开门|关门|打开电视|你好|谢谢
        等一等|讲个笑话|今天天气怎么样|开心|关机|你是谁
        不要关灯|别把灯关掉|不要静音|不用调高音量|五点开灯|打开门|打开抽屉|打开红包|把门关掉|慢一点
        晚一点|观众|看到|干嘛|晚饭|现在几度了|大熊猫|我回来了|把空调调到二十五|电影""",
    (
        "zh",
        "held-out",
    ): """不用关灯|别开灯|灯关了没有|十点关灯|关掉厨房的灯|开车|关窗|打开空调|早上好
        可能|唱首歌|你叫什么名字|快点|广东|开始|红绿灯""",
}
SPEAKERS = {"tuning": (0, 1, 2), "held-out": (3, 4, 5)}
NOISES = ("kitchen", "dishes", "restaurant", "music_jazz")
SNR_DB = 10


@dataclass(frozen=True)
class Trial:
    group: str
    name: str
    samples: Samples
    text: str  # what was said, or "" where that is unknown and no command


def trials(data: Path, part: str, noisy: bool) -> Iterator[Trial]:
    noise = recordings(data / "noise")
    for index, trial in enumerate(_clean_trials(data, part)):
        if noisy:
            background = np.roll(noise[NOISES[index % len(NOISES)]], -index * HEARING_RATE)
            trial = replace(trial, samples=with_noise(trial.samples, background, SNR_DB))
        yield trial


def _clean_trials(data: Path, part: str) -> Iterator[Trial]:
    margin = np.zeros(HEARING_RATE // 4, np.int16)
    for kind, table in (("commands", COMMANDS), ("near misses", NEAR_MISSES)):
        for language in LANGUAGES:
            for line in table[language, part].replace("\n", "|").split("|"):
                for speaker in SPEAKERS[part]:
                    samples = joined([margin, spoken(line.strip(), speaker), margin])
                    yield Trial(f"{language} {kind}", f"{line.strip()} {speaker}", samples, line)
                for reader in syllables.READERS if language == "zh" else ():
                    samples = joined([margin, syllables.spliced(line, reader), margin])
                    yield Trial(f"spliced {kind}", f"{line.strip()} {reader}", samples, line)
    for folder in ("en-commands-human", "en-commands-synthetic"):
        sounds = recordings(data / folder)
        for row in map(json.loads, (data / folder / "manifest.jsonl").read_bytes().splitlines()):
            if is_held_out(name := Path(row["file"]).stem) == (part == "held-out"):
                yield Trial("home recordings", name, sounds[name], row["text"] or "")
    for folder in ("en-other-speech", "zh-read-speech", "wake-words"):
        for name, samples in recordings(data / folder).items():
            if is_held_out(name) == (part == "held-out"):
                yield Trial("other speech", name, samples, "")


def verdict(meant: Match | None, heard: Match | None) -> str:
    if heard is None:
        return "missed" if meant else "right"
    if meant and meant.steps == heard.steps:
        return "right"
    for wanted, got in zip(meant.steps if meant else (), heard.steps, strict=False):
        switched = {wanted.power, got.power} == {True, False}
        reversed_ = (wanted.change or 0) * (got.change or 0) < 0
        if wanted.target == got.target and (switched or reversed_):
            return "opposite"
    return "wrong"


async def second_hearing(
    commands: Commands, trial: Trial, transcript: Transcript, language: Language | None
) -> Match | None:
    seconds = len(trial.samples) / HEARING_RATE
    heard = await hear_command(commands, transcript, seconds, BOARD, language, None)
    return heard[1] if heard else None


async def measure(options: argparse.Namespace) -> None:
    commands, recognizer = Commands(), WhisperRecognizer(ProviderConfig(model=options.model), None)
    await recognizer.start()
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    added_ms: dict[str, list[float]] = defaultdict(list)
    for trial in trials(options.data, options.part, options.noise):
        if options.group not in trial.group:
            continue
        utterance = Replayable([trial.samples])
        utterance.close()
        is_told = options.told and language_of(trial.text) == "zh"
        language: Language | None = "zh" if is_told else None
        transcript = await recognizer.transcribe(utterance, language)
        meant, plain = commands.match(trial.text), commands.match(transcript.text)
        started = time.perf_counter()
        rescued = plain or await second_hearing(commands, trial, transcript, language)
        if plain is None:
            added_ms[trial.group].append(1000 * (time.perf_counter() - started))
        for method, heard in (("transcript alone", plain), ("second hearing", rescued)):
            counts[trial.group, method][verdict(meant, heard)] += 1
        if options.show and (outcome := verdict(meant, rescued)) != "right":
            print(f"{outcome}: {trial.name}, transcribed as {transcript.text!r}")
    outcomes = ("right", "missed", "wrong", "opposite")
    rows = [(*key, count.total(), *(count[o] for o in outcomes)) for key, count in counts.items()]
    print_table(("Speech", "Method", "Clips", *outcomes), rows)
    for group, times in added_ms.items():
        print(f"Added to {group} whose transcript was no command: {spread(times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=SPEAKERS, default="held-out")
    parser.add_argument("--group", default="", help="only groups whose name contains this")
    parser.add_argument("--noise", action="store_true", help=f"at {SNR_DB} dB")
    parser.add_argument("--told", action="store_true", help='as with language = "zh" for Mandarin')
    parser.add_argument("--show", action="store_true", help="list the failures")
    parser.add_argument("--model", default="openai/whisper-base")
    asyncio.run(measure(parser.parse_args()))


if __name__ == "__main__":
    main()
