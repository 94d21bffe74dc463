"""Whether the assistant interrupts itself, and how soon a real voice interrupts it.

    python -m benchmarks.interruption [--replies 100] [--trials 40] [--room NAME] [--board]
                                      [--seed N] [--voices FOLDER]

The server's hearing runs faster than real time; with --board, the real server and the simulated
board run in real time. With --voices, recordings interrupt in place of synthesised voices.
"""

import argparse
import asyncio
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.report import print_table, spread
from benchmarks.room import Acoustics, Room, placed_in
from benchmarks.server_process import server_process
from benchmarks.speakers import ENGLISH, Clip, clip, recordings, spoken
from benchmarks.standins import NO_DELAYS, StandIns, stand_ins
from sayso.audio.codecs import Adpcm
from sayso.audio.pcm import HEARING_RATE, SAMPLES_PER_MS, Samples, Sound, from_floats, to_floats
from sayso.board import SimulatedBoard
from sayso.board.acoustics import BLOCK_SECONDS
from sayso.hearing.duplex import Duplex
from sayso.hearing.ears import Ears
from sayso.hearing.silero import Silero
from sayso.speaking.playback import LEAD_S

FRAME = 20 * SAMPLES_PER_MS
FRAME_S = FRAME / HEARING_RATE
TARGET_MS = 300
REPLIES_PER_CONNECTION = 5
FULL_DUPLEX = {"voice_interrupt": True}

ROOMS = {
    "quiet loudspeaker": Acoustics(echo_db=-10, delay_ms=50, reverberation_s=0.3, drive=1),
    "living room": Acoustics(),
    "loud and hard": Acoustics(6, 200, 40, 0.6, -8, drive=3, drift_ppm=-150, noise_db=-55),
    "device cancels echo": Acoustics(echo_db=-35),
}
REPLIES = (
    "Sure, the sky is blue because air scatters blue light the most, and red the least.",
    "The red light is at thirty percent.",
    "Boil the water first. Then add the pasta, and stir it now and then for nine minutes.",
    "Tomorrow will be sunny in the morning, with showers and a cold wind after lunch.",
    "Okay.",
    "Once upon a time, a small fox lived at the edge of a very large forest.",
    "好的，明天上午是晴天，下午可能会下雨，记得带伞。",
)
LONG_REPLIES = [text for text in REPLIES if len(text) > 60]
INTERRUPTIONS = (
    "Stop talking please.",
    "Wait, that is not what I meant.",
    "Turn the light off.",
    "No, tell me about tomorrow.",
    "Actually, never mind.",
    "等一下，把灯关掉。",
)


@dataclass
class Heard:
    after_ms: int  # from the start of the reply to its stop
    began_turn: bool


class Rehearsal:
    """The server's hearing and a room, on a clock that runs as fast as it can."""

    def __init__(self, silero: Silero, acoustics: Acoustics, seed: int = 0) -> None:
        self.volume = 1.0
        self._room = Room(acoustics, seed)
        self._ears, self._duplex = Ears(silero), Duplex(silero, lambda: self._arrival)
        self._duplex.switch(on=True)
        self._uplink, self._downlink = Adpcm(), Adpcm()
        self._network = random.Random(seed)
        self._now = self._arrival = 0.0

    async def reply(self, sound: Samples, voice: Samples | None = None) -> Heard | None:
        """Play a reply, until it ends or is stopped. `voice` starts with the reply."""
        for _ in range(25):
            await self._hear(np.zeros(FRAME, np.int16))
        length = max(len(sound), 0 if voice is None else len(voice)) + HEARING_RATE
        frames = _frames(sound, length)
        voices = _frames(np.zeros(0, np.int16) if voice is None else voice, length)
        sent, began_at, lead = 0, self._now, round(LEAD_S / FRAME_S)
        after_ms = 0
        for index in range(len(frames)):
            while not after_ms and sent < index + lead and sent * FRAME < len(sound):
                self._duplex.play(Sound(frames[sent], HEARING_RATE), began_at + sent * FRAME_S)
                sent += 1
            if await self._hear(frames[index], voices[index]) and not after_ms:
                after_ms = (index + 1) * FRAME // SAMPLES_PER_MS
                self._duplex.reply_ended([], is_cut_off=True)
                frames[index + 1 :] = 0
        if speech := self._ears.open_speech:
            speech.finish()
        return Heard(after_ms, began_turn=bool(speech)) if after_ms else None

    async def _hear(self, played: Samples, voice: Samples | None = None) -> bool:
        if played.any():
            played = self._downlink.decode(self._downlink.encode(played))
        heard = self._room.microphone(from_floats(to_floats(played) * self.volume), voice)
        self._now += FRAME_S
        self._arrival = self._now + self._network.expovariate(1 / 0.005)
        samples = self._duplex.clean(self._uplink.decode(self._uplink.encode(heard)))
        is_spoken_over = await self._duplex.is_spoken_over(samples)
        return bool(await self._ears.hear(samples)) or is_spoken_over


def _frames(samples: Samples, length: int) -> Samples:
    return np.pad(samples, (0, length + -length % FRAME - len(samples))).reshape(-1, FRAME)


async def self_interruptions(
    silero: Silero, acoustics: Acoustics, replies: int, seed: int = 0
) -> int:
    """Each connection starts with nothing learned, and has its volume turned up once."""
    count = 0
    for index in range(replies):
        connection, place = divmod(index, REPLIES_PER_CONNECTION)
        if place == 0:
            rehearsal = Rehearsal(silero, acoustics, seed * 1000 + connection)
        rehearsal.volume = 0.4 if place < 2 and connection % 2 else 1
        count += bool(await rehearsal.reply(spoken(REPLIES[index % len(REPLIES)], connection % 5)))
    return count


async def reactions_ms(
    silero: Silero, acoustics: Acoustics, trials: int, seed: int, recorded: Sequence[Samples]
) -> list[float]:
    """From the voice's first sample to the order to stop; infinite if no turn follows."""
    times, chance = [], random.Random(seed)
    for index in range(trials):
        connection, place = divmod(index, REPLIES_PER_CONNECTION)
        if place == 0:
            rehearsal = Rehearsal(silero, acoustics, seed * 1000 + connection)
        speaker = (connection + chance.randrange(1, len(ENGLISH))) % len(ENGLISH)
        start_ms = chance.randrange(1000 if place == 0 else 200, 2500)
        words = spoken(INTERRUPTIONS[index % len(INTERRUPTIONS)], speaker) // 2
        words = recorded[index % len(recorded)] if recorded else words
        reply = spoken(chance.choice(LONG_REPLIES), connection % 5)
        heard = await rehearsal.reply(reply, np.pad(words, (start_ms * SAMPLES_PER_MS, 0)))
        times.append(heard.after_ms - start_ms if heard and heard.began_turn else np.inf)
    return times


def _like_spoken(recording: Samples) -> Samples:
    """As loud as a synthesised voice, from its first 10 ms within 20 dB of its loudest."""
    floats = to_floats(recording)
    levels = floats[: len(floats) // 160 * 160].reshape(-1, 160).std(axis=1)
    start = 160 * np.argmax(levels > levels.max() / 10)
    return from_floats(floats[start:] * 0.25 / np.abs(floats).max())


async def on_the_board(
    acoustics: Acoustics, replies: int, trials: int, seed: int
) -> tuple[int, list[float]]:
    """Self-interruptions, and the times from a voice's first sample to the loudspeaker's last."""
    voices = [spoken(INTERRUPTIONS[n % len(INTERRUPTIONS)], n % 5) // 2 for n in range(trials)]
    async with (
        stand_ins(NO_DELAYS) as services,
        server_process(services.config(("asr", "llm"))) as server,
        SimulatedBoard(server.url, *server.pair(), settings=FULL_DUPLEX) as board,
    ):
        for index, text in enumerate(LONG_REPLIES):
            services.answer(f"story number {index}", text)
        async with placed_in(acoustics, board):
            count, times, chance = 0, [], random.Random(seed)
            for index in range(replies + trials):
                await ask_aloud(
                    board, services, f"Story number {index % len(LONG_REPLIES)} please."
                )
                if index >= replies:
                    await asyncio.sleep(chance.uniform(0.2, 1.5))
                    times.append(await _silenced_in_ms(board, services, voices[index - replies]))
                else:
                    asked_before = services.requests["asr"]
                    await _until_quiet(board)
                    count += services.requests["asr"] > asked_before
    return count, times


async def _silenced_in_ms(board: SimulatedBoard, services: StandIns, words: Samples) -> float:
    """Whatever the words, they are recognised as "stop", so that no sound follows them."""
    with services.hearing(Clip(words, [("stop", len(words))], len(words))):
        began_at = await board.hear(words) - len(words) / HEARING_RATE
        await _until_quiet(board)
    return (board.speaker.blocks[-1].time + BLOCK_SECONDS - began_at) * 1000


async def _until_quiet(board: SimulatedBoard) -> None:
    await board.until(lambda: board.state != "speaking")
    await asyncio.sleep(1.5)


async def ask_aloud(board: SimulatedBoard, services: StandIns, question: str) -> None:
    """Return once the answer can be heard."""
    if board.state == "idle":
        await board.click()
    speech, since = await asyncio.to_thread(clip, [question]), time.monotonic()
    with services.hearing(speech):
        await board.hear(speech.samples)
        await board.until(lambda: board.state == "speaking" and board.speaker.samples(since).any())


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=100)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--room", choices=ROOMS)
    parser.add_argument("--board", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--voices", type=Path)
    arguments = parser.parse_args()
    voices = recordings(arguments.voices).values() if arguments.voices else ()
    seed, recorded = arguments.seed, [_like_spoken(voice) for voice in voices]
    silero, replies, trials, rows = Silero(), arguments.replies, arguments.trials, []
    for name in [arguments.room] if arguments.room else ROOMS:
        if arguments.board:
            count, times = await on_the_board(ROOMS[name], replies, trials, seed)
        else:
            count = await self_interruptions(silero, ROOMS[name], replies, seed)
            times = await reactions_ms(silero, ROOMS[name], trials, seed, recorded)
        heard = [ms for ms in times if 0 < ms < np.inf]
        in_time = f"{sum(ms <= TARGET_MS for ms in heard)} of {trials}"
        early, missed = sum(ms <= 0 for ms in times), times.count(np.inf)
        rows.append((name, f"{count} of {replies}", spread(heard), in_time, missed, early))
    header = "Room", "Interrupted itself", "Reaction", f"Within {TARGET_MS} ms", "Missed", "Early"
    print_table(header, rows)


if __name__ == "__main__":
    asyncio.run(main())
