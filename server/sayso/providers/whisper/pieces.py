"""A long speech is cut into pieces as it goes on, so that little is left to do when it ends."""

import numpy as np

from sayso.audio.pcm import SAMPLES_PER_MS, Samples, to_floats

SHORTEST_S = 7
LONGEST_S = 20
LEFT_S = 2  # of speech after a cut, enough to tell its language by
PAUSE_DB = 25  # below the loudest words

_STEP = 200 * SAMPLES_PER_MS
_STEPS_PER_S = 5


def first_cut(samples: Samples) -> int | None:
    """At the first pause, or else the quietest moment. More speech does not move it."""
    steps = min(len(samples) // _STEP, LONGEST_S * _STEPS_PER_S)
    first = SHORTEST_S * _STEPS_PER_S
    if steps <= first:
        return None
    levels = to_floats(samples[: steps * _STEP]).reshape(-1, _STEP).std(axis=1)
    is_quiet = levels[first:] < levels[:first].max() * 10 ** (-PAUSE_DB / 20)
    pauses = np.flatnonzero(is_quiet)
    if len(pauses) and np.count_nonzero(~is_quiet[pauses[0] :]) >= LEFT_S * _STEPS_PER_S:
        step = pauses[0]
    elif steps == LONGEST_S * _STEPS_PER_S:
        step = levels[first:].argmin()
    else:
        return None
    return (first + int(step)) * _STEP + _STEP // 2
