"""How often the wake word is heard, how often something else is taken for it, and at what cost.

    python -m benchmarks.wake_word PHRASE [--data FOLDER]

PHRASE is one of the recorded words (alexa, jarvis, computer), or any other to be synthesised.
With "mandarin", the first four characters of each Mandarin recording are taken as the phrase.
"""

import argparse
import asyncio
import json
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.report import print_table
from benchmarks.speakers import ENGLISH, MANDARIN, recordings, spoken, with_noise
from sayso.audio.pcm import HEARING_RATE, SAMPLES_PER_MS, Samples, from_floats, joined, to_floats
from sayso.config import WakeConfig
from sayso.hearing.silero import Silero
from sayso.hearing.wake.gate import WakeGate, Waking
from sayso.language import language_of
from sayso.providers.wake import load_wake_word

FRAME = 20 * SAMPLES_PER_MS
PRE_ROLL = np.zeros(400 * SAMPLES_PER_MS, np.int16)
COMMANDS = {"en": "turn red light to 30%", "zh": "打开红灯"}
OTHER_SOUND = (
    "en-other-speech", "en-commands-human", "en-commands-synthetic", "zh-read-speech", "noise",
)  # fmt: skip


async def burst(gate: WakeGate, samples: Samples) -> Samples | None:
    """Return what the gate lets through, if it opens."""
    samples = np.pad(samples, (0, -len(samples) % FRAME))
    for start in range(0, len(samples), FRAME):
        if waking := await gate.hear(samples[start : start + FRAME]):
            return _passed(waking, samples[start + FRAME :])
    waking = await gate.end_burst()
    return _passed(waking) if waking else None


def _passed(waking: Waking, *later: Samples) -> Samples:
    return joined([waking.lead_in, *waking.rest, *later])


def _run_on(word: Samples, command: Samples) -> Samples:
    """At the same loudness, and with no gap at all."""
    levels = np.abs(to_floats(word))
    end = np.flatnonzero(levels > levels.max() / 15)[-1]
    return joined([word[:end], from_floats(to_floats(command) * 2 * levels.max())])


def _cases(phrase: str, data: Path) -> dict[str, list[Samples]]:
    words = recordings(data / "wake-words")
    own = [words.pop(name) for name in list(words) if name.startswith(f"{phrase.lower()}_")]
    language = language_of(phrase)
    speakers = range(len(ENGLISH if language == "en" else MANDARIN))
    synthesised = [joined([PRE_ROLL, spoken(phrase, n)]) for n in speakers]
    kitchen = recordings(data / "noise")["kitchen"]
    return {
        "the word, recorded": own,
        "the same, in a kitchen at 10 dB": [with_noise(word, kitchen, 10) for word in own],
        "the word, synthesised": synthesised,
        "the word, with a command in one breath": [
            _run_on(word, spoken(COMMANDS[language], n))
            for n, word in enumerate(own or synthesised)
        ],
        "other wake words": list(words.values()),
    } | {name: list(recordings(data / name).values()) for name in OTHER_SOUND}


async def _row(gate: WakeGate, clips: Iterable[Samples]) -> tuple[str, str, str]:
    began, wakes, seconds = time.process_time(), [], 0.0
    for samples in clips:
        wakes.append(await burst(gate, samples) is not None)
        seconds += len(samples) / HEARING_RATE
    cost = (time.process_time() - began) / seconds
    return f"{sum(wakes)} of {len(wakes)}", f"{seconds:.0f}", f"{cost:.3f}"


async def _mandarin(folder: Path) -> None:
    """Real speakers, who run on without a pause. The next recording must not wake it."""
    lines = map(json.loads, (folder / "manifest.jsonl").read_text("utf-8").splitlines())
    texts = {Path(line["file"]).stem: line["text"].replace(" ", "") for line in lines}
    clips, silero, woke, woke_wrongly = list(recordings(folder).items()), Silero(), 0, 0
    for (name, own), (_, other) in zip(clips, clips[1:] + clips[:1], strict=True):
        word = await load_wake_word(WakeConfig(phrase=texts[name][:4]))
        woke += await burst(WakeGate(word, silero), own) is not None
        woke_wrongly += await burst(WakeGate(word, silero), other) is not None
    print_table(("Phrases", "Woke", "Woke on another sentence"), [(len(clips), woke, woke_wrongly)])


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("phrase")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    if arguments.phrase == "mandarin":
        return await _mandarin(arguments.data / "zh-read-speech")
    gate = WakeGate(await load_wake_word(WakeConfig(phrase=arguments.phrase)), Silero())
    cases = _cases(arguments.phrase, arguments.data)
    rows = [(name, *await _row(gate, clips)) for name, clips in cases.items() if clips]
    print_table(("Sound", "Woke", "Seconds", "CPU seconds per second"), rows)


if __name__ == "__main__":
    asyncio.run(main())
