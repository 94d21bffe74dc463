"""A board's LEDs, for the terminal."""

import os
import sys
from itertools import groupby


def shown_leds(leds: list[list[int]]) -> str:
    runs = ", ".join(f"{len(list(same))} × {led}" for led, same in groupby(leds))
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return runs
    dots = "".join(f"\x1b[38;2;{r};{g};{b}m●\x1b[0m" if r + g + b else "○" for r, g, b in leds)
    return f"{dots}  {runs}"
