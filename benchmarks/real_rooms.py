"""Turn-taking on recorded people and noise, with Sayso's own recogniser.

People ordering coffee, with their natural pauses, clean and at 10 dB of noise: how many are cut
off, and how long the others wait. Then noise alone: how often it gets a reply.
"""

import argparse
import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.report import print_table, spread
from benchmarks.speakers import recordings, with_noise
from benchmarks.standins import REFERENCE
from benchmarks.stock_device import RATE, encode
from benchmarks.targets import Target, argument_parser, contest
from sayso.audio.pcm import Samples, from_floats, to_floats
from sayso.hearing.silero import WINDOW, Memory, Silero

LONG_NOISES = ("kitchen", "dishes", "restaurant", "music_jazz", "music_strings", "music_vocals")
NOISE_LEVEL = 0.03  # of full scale: about 10 dB below speech


async def last_word_s(silero: Silero, samples: Samples) -> float:
    """Model-labelled on the clean recording, less the 100 ms by which Silero runs on."""
    probabilities = np.array(await silero.judge(Memory(), to_floats(samples)))
    return float(np.flatnonzero(probabilities > 0.5)[-1] + 1) * WINDOW / RATE - 0.1


async def wait_ms(target: Target, samples: Samples, end_s: float) -> float:
    """From the last word to `tts start`: negative for a speaker who was cut off."""
    packets = await asyncio.to_thread(encode, samples)
    async with target.device() as device:
        await device.listen()
        began_at = await device.say(packets)
        with suppress(TimeoutError):
            return ((await device.wait("tts start", timeout_s=3)).at - began_at - end_s) * 1000
    return np.inf


async def replies(target: Target, noise: Samples) -> int:
    level = to_floats(noise)
    packets = await asyncio.to_thread(encode, from_floats(level * NOISE_LEVEL / level.std()))
    async with target.device() as device:
        await device.listen()
        await device.say(packets)
        return len(device.all("tts start"))


async def a_few_at_once[T](jobs: Iterable[Awaitable[T]], limit: int) -> list[T]:
    turn = asyncio.Semaphore(limit)

    async def in_turn(job: Awaitable[T]) -> T:
        async with turn:
            return await job

    return await asyncio.gather(*map(in_turn, jobs))


async def main(options: argparse.Namespace) -> None:
    noises, silero = recordings(options.data / "noise"), Silero()
    clean = list(recordings(options.data / "en-other-speech").values())[: options.limit]
    ends = [await last_word_s(silero, samples) for samples in clean]
    clean = [
        np.pad(s, (0, 2 * RATE))[: round((e + 2) * RATE)] for s, e in zip(clean, ends, strict=True)
    ]
    noisy = [
        with_noise(samples, np.roll(noises[LONG_NOISES[n % len(LONG_NOISES)]], -n * RATE), 10)
        for n, samples in enumerate(clean)
    ]
    async with contest(options, REFERENCE, ("llm", "tts")) as ((sayso, *_), _services):
        rows = []
        for name, clips in (("clean", clean), ("10 dB of noise", noisy)):
            jobs = (wait_ms(sayso, *pair) for pair in zip(clips, ends, strict=True))
            waits = await a_few_at_once(jobs, 5)
            answered = [wait for wait in waits if 0 <= wait < np.inf]
            cut_off = f"{sum(wait < 0 for wait in waits)} of {len(waits)}"
            rows.append([name, cut_off, waits.count(np.inf), spread(answered)])
        print_table(["Speech", "Cut off", "Unanswered", "Wait"], rows)
        counts = await a_few_at_once((replies(sayso, noise) for noise in noises.values()), 21)
    print(f"Noise alone, {sum(map(len, noises.values())) / RATE:.0f} s: {sum(counts)} replies")
    print({name: count for name, count in zip(noises, counts, strict=True) if count})


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the public test data")
    parser.add_argument("--limit", type=int, help="use only so many recordings")
    asyncio.run(main(parser.parse_args()))
