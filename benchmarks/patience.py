"""How often a pause in mid-sentence leaves the same state and reply as the sentence said whole.

Every word boundary gets a pause of 600 ms, and each plainly unfinished phrase (marked ~) one of
1.5 s as well. With --whisper, Sayso uses its own recogniser, on the English sentences.
"""

import argparse
import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from statistics import median

from benchmarks.report import print_table
from benchmarks.speakers import Clip, clip, spoken
from benchmarks.standins import REFERENCE, StandIns
from benchmarks.targets import Target, argument_parser, contest
from sayso.language import language_of

SENTENCES = (
    "turn red light to~ 30%",
    "set the~ volume to~ 45%",
    "turn on the~ blue light",
    "turn on the~ green light and~ set the~ volume to~ 20%",
    "turn on the~ red light in~ ten minutes",
    "make the~ light blue please",
    "what is the~ capital of~ France",
    "can you tell me how far away the~ moon is",
    "打开 红灯 亮度 百分之三十",
    "把~ 音量 调到~ 百分之四十",
    "把~ 灯 调成~ 蓝色",
    "打开 绿灯 然后~ 把~ 音量 调到~ 百分之二十",
    "十分钟 以后 打开 红灯",
    "请 帮我~ 打开 蓝灯",
    "天空 为什么 是~ 蓝色的",
    "给我 讲 一个~ 关于~ 猫头鹰的 故事",
)

Outcome = tuple[tuple[int, int, int], int, str]


@dataclass(frozen=True)
class Trial:
    group: str
    text: str
    parts: tuple[str, str]
    speech: Clip


def speaker_for(parts: tuple[str, str], first: int) -> int:
    """Given a word or two, some Piper voices babble on for seconds. The next voice says those."""

    def babbles(speaker: int) -> bool:
        lengths = [[len(spoken(part, speaker + n)) for n in range(5)] for part in parts]
        return any(each[0] > 1.5 * median(each) for each in lengths)

    return next(speaker for speaker in count(first) if not babbles(speaker))


def trials(languages: tuple[str, ...], seed: int) -> Iterator[Trial]:
    for number, sentence in enumerate(SENTENCES):
        marked, language = sentence.split(), language_of(sentence)
        words, space = [word.rstrip("~") for word in marked], " " * (language == "en")
        for cut in range(1, len(words)) if language in languages else ():
            parts = space.join(words[:cut]), space.join(words[cut:])
            speaker = speaker_for(parts, seed + number + cut)
            for pause_ms in (600, 1500) if marked[cut - 1].endswith("~") else (600,):
                speech = clip(parts, speaker, pause_ms, lead=4800 + 131 * cut)
                yield Trial(f"{language}, {pause_ms} ms", space.join(words), parts, speech)


async def outcome(target: Target, services: StandIns, request: Clip | str) -> Outcome:
    """The light, the volume and the start of the reply, once the first reply has begun."""
    async with target.device() as device:
        await device.wait("tools_listed")
        await device.listen()
        began_at = time.monotonic()
        if isinstance(request, str):
            await device.type(request)
        else:
            with services.hearing(request):
                await device.say(request.packets)
                if device.all("tts start"):  # the microphone went off in mid-sentence
                    return device.rgb, device.volume, "cut off"
                with suppress(TimeoutError):
                    await device.wait("sound", timeout_s=10)
        with suppress(TimeoutError):
            await device.wait("sound", began_at, timeout_s=5)
        replies = [event.data["text"] for event in device.all("tts sentence_start")]
        return device.rgb, device.volume, "".join(replies[:1])


async def main(options: argparse.Namespace) -> None:
    planned = list(trials(("en",) if options.whisper else ("en", "zh"), options.seed))
    stages = ("llm", "tts") if options.whisper else ("asr", "llm", "tts")
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    at_once = asyncio.Semaphore(3 if options.whisper else 8)

    async def compare(target: Target, trial: Trial) -> None:
        async with at_once:
            heard = await outcome(target, services, trial.speech)
            whole = await outcome(target, services, trial.text)
        results[trial.group][target.name].append(heard == whole)
        if heard != whole and options.verbose:
            print(target.name, trial.group, trial.parts, heard, "instead of", whole)

    async with contest(options, REFERENCE, stages) as (targets, services):
        for target in targets:
            await asyncio.gather(*(compare(target, trial) for trial in planned))
    rows = [
        [group, *(f"{sum(by[t.name])} of {len(by[t.name])}" for t in targets)]
        for group, by in sorted(results.items())
    ]
    print_table(["Pause", *(target.name for target in targets)], rows)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--whisper", action="store_true")
    parser.add_argument("--seed", type=int, default=0, help="0 to 4: who says which sentence")
    parser.add_argument("--verbose", action="store_true", help="print every failure")
    asyncio.run(main(parser.parse_args()))
