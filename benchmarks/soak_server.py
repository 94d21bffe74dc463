"""The `sayso` command, which on SIGUSR1 also writes down what it holds."""

import asyncio
import ctypes
import gc
import json
import platform
import signal
import sys
import threading
from collections import Counter
from pathlib import Path

import psutil

from sayso.cli import main

CENSUS_FILE = "census.json"


def _allocated_bytes() -> int:
    """By glibc's count, which leaves out the freed memory that it keeps for later."""

    class Totals(ctypes.Structure):
        _fields_ = (("fields", ctypes.c_size_t * 10),)

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Totals
    fields = mallinfo().fields
    return int(fields[4] + fields[7])  # mapped, and on the heap


def _write_census(*_: object) -> None:
    gc.collect()
    kinds = Counter(type(each).__name__ for each in gc.get_objects())
    process = psutil.Process()
    # The shared pools start their threads as work comes, up to a fixed number.
    pooled = ("uvloop_", "asyncio_", "inference_", "silero_", "AnyIO")
    in_pools = sum(thread.name.startswith(pooled) for thread in threading.enumerate())
    sockets = process.net_connections("tcp")
    [ours] = (each.laddr for each in sockets if each.status == psutil.CONN_LISTEN)
    incoming = sum(each.laddr == ours for each in sockets)
    census = {
        "device sockets": incoming - 1,
        "kept to services": len(sockets) - incoming,
        "tasks": len(asyncio.all_tasks()),
        "own threads": process.num_threads() - in_pools,
        "pool threads": in_pools,
        "conversations": kinds["Conversation"] + kinds["DeviceLink"] + kinds["Turn"],
        "files": process.num_fds() - len(sockets),
        "objects": kinds.total(),
        "memory MB": process.memory_info().rss // 1_000_000,
    }
    if platform.libc_ver()[0] == "glibc":
        census["in use MB"] = _allocated_bytes() // 1_000_000
    draft = Path(sys.argv[sys.argv.index("--data-dir") + 1]) / "census.new"
    draft.write_text(json.dumps(census))
    draft.replace(draft.with_name(CENSUS_FILE))


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, _write_census)
    main()
