"""Running a subcommand's coroutine."""

import asyncio
import signal
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any


def run_async[T](main: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


@contextmanager
def loading_models() -> Iterator[None]:
    """Ctrl-C ends the process at once. An orderly exit would wait for a download to finish."""
    orderly = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, orderly)
