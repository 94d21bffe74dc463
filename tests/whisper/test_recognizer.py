import re

import numpy as np
import pytest
import pytest_asyncio

from benchmarks.speakers import clip, recordings, with_noise
from sayso.audio.pcm import joined
from sayso.config import ProviderConfig
from sayso.language import HAN
from sayso.ports import Utterance
from sayso.providers.whisper import WhisperRecognizer, guards
from sayso.providers.whisper.model import Decoding
from tests.support.needs import program, public_data

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def recognizer():
    recognizer = WhisperRecognizer(ProviderConfig(), None)
    await recognizer.start()
    return recognizer


@pytest.fixture
def hear(recognizer):
    async def hear(samples, language=None):
        return (await recognizer.transcribe(Utterance.of(samples), language)).text

    return hear


async def test_it_hears_a_command_once(hear):
    text = await hear(clip(["what time is it"]).samples)
    assert re.sub(r"[^a-z ]", "", text.lower()) == "what time is it"


async def test_it_tells_mandarin_from_english(hear):
    samples = next(iter(recordings(public_data("zh-read-speech")).values()))
    assert len(HAN.findall(await hear(samples))) > 8


@pytest.mark.parametrize("language", [None, "en", "zh"])
async def test_it_invents_nothing_on_silence_or_hiss(hear, language):
    hiss = np.random.default_rng(1).normal(0, 300, 32000).astype(np.int16)
    assert await hear(np.zeros(32000, np.int16), language) == ""
    assert await hear(hiss, language) == ""


async def test_an_utterance_longer_than_any_window_stays_whole(hear):
    things = ["garden", "kitchen", "window", "mountain", "hospital", "library", "station", "river"]
    sentences = [
        f"After a long and tiring day we all went over to look at the {t}." for t in things
    ]
    samples = joined([clip([sentence], speaker=1, lead=8000).samples for sentence in sentences])
    assert len(samples) > 30 * 16000
    assert re.findall("|".join(things), (await hear(samples, "en")).lower()) == things


async def test_a_sentence_that_breaks_off_is_among_the_endings_it_offers(recognizer):
    endings = []
    for speaker in range(5):
        heard = await recognizer.transcribe(
            Utterance.of(clip(["remind me to"], speaker).samples), "en"
        )
        endings.append([heard.text, *heard.other_endings])
    assert not all(re.search(r"\bto\W*$", texts[0]) for texts in endings)
    assert sum(any(re.search(r"\bto\W*$", text) for text in texts) for texts in endings) >= 3


async def test_a_song_is_no_request_but_a_person_speaking_over_it_is(hear):
    song = recordings(public_data("noise"))["music_vocals"]
    verse = song[3 * 16000 : 9 * 16000]
    assert await hear(verse, "en") == ""
    question = clip(["how far away is the moon"]).samples
    assert "moon" in await hear(with_noise(question, verse, 10), "en")


@pytest.mark.slow
async def test_people_who_speak_over_a_song_are_all_heard(hear):
    song = recordings(public_data("noise"))["music_vocals"]
    orders = list(recordings(public_data("en-other-speech")).values())[:20]
    for at, order in enumerate(orders):
        assert await hear(with_noise(order, np.roll(song, -at * 16000), 10), "en")


async def test_a_loop_is_told_from_ordinary_speech():
    def decoding(text):
        return Decoding(text, -0.2, 0.1, ran_on=False)

    assert guards.repeats_itself(decoding("Lock the door. Lock the door."))
    assert not guards.repeats_itself(decoding("Make it very very bright in here please."))
    assert guards.without_repeats("Next Next Next Next") == "Next"


async def test_a_mandarin_guess_is_offered_only_when_english_is_in_doubt(recognizer):
    program("espeak-ng")
    english = await recognizer.transcribe(Utterance.of(clip(["how far is it"]).samples), None)
    assert english.as_mandarin is None
    mandarin = await recognizer.transcribe(Utterance.of(clip(["开灯"]).samples), None)
    assert HAN.search(mandarin.text) or HAN.search(await mandarin.as_mandarin())
