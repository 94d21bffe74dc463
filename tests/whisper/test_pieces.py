import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sayso.providers.whisper.pieces import LONGEST_S, SHORTEST_S, first_cut

RATE = 16000
HISS = np.random.default_rng(0).normal(0, 3000, 30 * RATE).astype(np.int16)


def speech(seconds, pauses_at=()):
    samples = HISS[: round(seconds * RATE)].copy()
    for start in pauses_at:
        samples[round(start * RATE) : round((start + 0.4) * RATE)] //= 100
    return samples


def test_the_cut_is_in_the_first_pause_of_a_piece_that_is_long_enough():
    assert 9 < first_cut(speech(15, [3, 9, 12])) / RATE < 9.4


def test_the_last_words_are_not_cut_off_from_their_sentence():
    assert first_cut(speech(10, [9])) is None


@given(st.lists(st.floats(0, 25), max_size=4), st.floats(0, 25))
def test_more_speech_never_moves_a_cut(pauses_at, seconds):
    final = first_cut(speech(30, pauses_at))
    assert SHORTEST_S < final / RATE < LONGEST_S
    assert first_cut(speech(seconds, pauses_at)) in (None, final)
