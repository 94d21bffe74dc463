"""OpenAI-style ASR, chat and speech on loopback, with set delays, for any server to use."""

import asyncio
import io
import json
import re
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import soundfile
from aiohttp import web

from benchmarks.speakers import Clip
from benchmarks.stock_device import RATE, Json
from sayso.audio.files import wav_bytes
from sayso.audio.pcm import Floats, Samples, Sound, to_floats

VOICE_RATE = 24000
SECONDS_PER_CHARACTER = 0.06
USUAL_ANSWER = "Sure, the sky is blue because air scatters blue light the most."
AFTER_A_TOOL = "Done, the light is set."

_STEP = RATE // 100
_NEEDLESS_TAIL = 2 * _STEP  # a word is known without its last 20 ms, and the search is no finer
_TONE = (8000 * np.sin(np.arange(VOICE_RATE) * 2 * np.pi * 300 / VOICE_RATE)).astype(np.int16)
_TOKEN = re.compile(r"\s*[A-Za-z0-9']+|\s*\S")
_CHUNKS_PER_CALL = 10


@dataclass(frozen=True)
class Delays:
    asr_s: float = 0.15
    first_token_s: float = 0.4
    token_s: float = 1 / 50
    tts_s: float = 0.15


REFERENCE = Delays()
NO_DELAYS = Delays(0, 0, 0, 0)


def _envelope(samples: Samples) -> Floats:
    steps = to_floats(samples[: len(samples) // _STEP * _STEP]).reshape(-1, _STEP)
    return np.asarray(np.sqrt(steps.std(axis=1)))


def _plain(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


class StandIns:
    def __init__(self, delays: Delays) -> None:
        self.delays = delays
        self.url = ""
        self.requests: Counter[str] = Counter()
        self.waits: deque[tuple[str, float, float]] = deque(maxlen=100)  # for a first answer
        self.chats: list[Json] = []
        self._answers: dict[str, str | tuple[str, Json]] = {}
        self._clips: list[tuple[Clip, Floats]] = []

    def answer(self, request: str, reply: str | tuple[str, Json]) -> None:
        """Reply with a text, or with a call: the end of a tool's name, and its arguments."""
        self._answers[_plain(request)] = reply

    @contextmanager
    def hearing(self, clip: Clip) -> Iterator[None]:
        """Be able to recognise this clip."""
        entry = (clip, _envelope(clip.samples))
        self._clips.append(entry)
        try:
            yield
        finally:
            self._clips = [other for other in self._clips if other is not entry]

    def config(self, stages: tuple[str, ...] = ("asr", "llm", "tts")) -> str:
        table = 'provider = "openai"\nbase_url = "{}"\nmodel = "stand-in"\napi_key = "none"\n'
        return "".join(f"[{stage}]\n{table.format(self.url)}" for stage in stages)

    def _note_request(self, stage: str, delay_s: float) -> float:
        now = time.monotonic()
        self.requests[stage] += 1
        self.waits.append((stage, now, now + delay_s))
        return now + delay_s

    def _recognize(self, samples: Samples) -> str:
        """Find the upload in a known clip, and give only the words that it holds."""
        heard, best = _envelope(samples), (np.inf, "")
        for clip, envelope in dict(self._clips).items() if len(heard) else ():
            padded = np.pad(envelope, len(heard))
            energy = np.convolve(padded**2, np.ones(len(heard)), "valid")
            distances = energy - 2 * np.correlate(padded, heard)
            start = (int(distances.argmin()) - len(heard)) * _STEP
            stop = start + len(samples) + _NEEDLESS_TAIL
            words = (word for word, end in clip.words if start < end <= stop)
            best = min(best, (distances.min(), "".join(words).strip()))
        return best[1]

    async def transcribe(self, request: web.Request) -> web.Response:
        due = self._note_request("asr", self.delays.asr_s)
        upload = (await request.post())["file"]
        assert isinstance(upload, web.FileField)
        sound = Sound(*soundfile.read(io.BytesIO(upload.file.read()), dtype="int16"))
        text = self._recognize(sound.at_rate(RATE))
        await asyncio.sleep(due - time.monotonic())
        return web.json_response({"text": text})

    async def speak(self, request: web.Request) -> web.Response:
        due = self._note_request("tts", self.delays.tts_s)
        body = await request.json()
        length = round(len(body["input"]) * SECONDS_PER_CHARACTER * VOICE_RATE)
        sound = Sound(np.resize(_TONE, length), VOICE_RATE)
        is_pcm = body.get("response_format") == "pcm"
        audio = sound.samples.tobytes() if is_pcm else wav_bytes(sound)
        await asyncio.sleep(due - time.monotonic())
        return web.Response(body=audio, content_type="audio/pcm" if is_pcm else "audio/wav")

    async def chat(self, request: web.Request) -> web.StreamResponse:
        due = self._note_request("llm", self.delays.first_token_s)
        body = await request.json()
        self.chats = [*self.chats[-99:], body]
        deltas, reason = self._deltas(body)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        with suppress(ConnectionError):  # the server dropped a guess
            await response.prepare(request)
            for index, delta in enumerate(deltas):
                await asyncio.sleep(due + index * self.delays.token_s - time.monotonic())
                await response.write(_event(delta, None))
            await response.write(_event({}, reason) + b"data: [DONE]\n\n")
        return response

    def _deltas(self, body: Json) -> tuple[list[Json], str]:
        last = body["messages"][-1]
        asked = _plain(str(last.get("content")))
        known = (reply for request, reply in self._answers.items() if asked.endswith(request))
        reply = AFTER_A_TOOL if last["role"] == "tool" else next(known, USUAL_ANSWER)
        if isinstance(reply, str):
            return [{"content": token} for token in _TOKEN.findall(reply)], "stop"
        names = [tool["function"]["name"] for tool in body.get("tools", ())]
        name = next((name for name in names if name.endswith(reply[0])), reply[0])
        call = {"index": 0, "id": f"call_{self.requests['llm']}", "type": "function"}
        pieces = np.array_split(list(json.dumps(reply[1])), _CHUNKS_PER_CALL - 1)
        calls = [call | {"function": {"name": name, "arguments": ""}}]
        calls += [{"index": 0, "function": {"arguments": "".join(piece)}} for piece in pieces]
        return [{"tool_calls": [call]} for call in calls], "tool_calls"


def _event(delta: Json, finish_reason: str | None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    chunk = {"id": "chat", "object": "chat.completion.chunk", "created": 0, "model": "stand-in"}
    return f"data: {json.dumps(chunk | {'choices': [choice]})}\n\n".encode()


@asynccontextmanager
async def stand_ins(delays: Delays = REFERENCE, port: int = 0) -> AsyncIterator[StandIns]:
    services = StandIns(delays)
    app = web.Application(client_max_size=10_000_000)
    app.router.add_post("/v1/audio/transcriptions", services.transcribe)
    app.router.add_post("/v1/audio/speech", services.speak)
    app.router.add_post("/v1/chat/completions", services.chat)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        services.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        yield services
    finally:
        await runner.cleanup()
