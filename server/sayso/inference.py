"""The threads on which models run, so that the event loop never waits for one."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = 2

_pool = ThreadPoolExecutor(WORKERS, thread_name_prefix="inference")
_jobs = 0


async def infer[*Arguments, Result](
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    """Run in order of arrival. Cancelling drops a job that has not begun."""
    global _jobs
    _jobs += 1
    try:
        return await asyncio.get_running_loop().run_in_executor(_pool, function, *arguments)
    finally:
        _jobs -= 1


def is_busy() -> bool:
    """Whether a new job would have to wait."""
    return _jobs >= WORKERS
