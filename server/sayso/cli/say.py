"""`sayso say`"""

import json
import logging
import re
import sys
from argparse import Namespace
from contextlib import AsyncExitStack
from dataclasses import asdict
from pathlib import Path

from sayso.audio.files import read_sound
from sayso.audio.pcm import HEARING_RATE, Samples
from sayso.cli.leds import shown_leds
from sayso.cli.running import loading_models, run_async
from sayso.config import Config, load_config
from sayso.errors import SaysoError
from sayso.language import HAN
from sayso.storage.database import data_folder
from sayso.trial import Outcome, own_server, try_turn, voiced

MAX_CHARACTERS = 1000


def run(arguments: Namespace) -> None:
    config = load_config(arguments.config)
    config = config.model_copy(update={"language": arguments.language or config.language})
    text = " ".join(arguments.text)
    request: Samples | str = text
    if arguments.audio:
        request = read_sound(arguments.audio).at_rate(HEARING_RATE)
    elif not (HAN.search(text) or re.search(r"[A-Za-z\d]", text)) or len(text) > MAX_CHARACTERS:
        raise SaysoError(
            f"TEXT must be English or Chinese, of at most {MAX_CHARACTERS} characters."
        )
    logging.getLogger().handlers[0].addFilter(_Once())
    outcome = run_async(_say(config, data_folder(arguments.data_dir), request))
    print(json.dumps(asdict(outcome), ensure_ascii=False) if arguments.json else _shown(outcome))
    sys.exit(outcome.failed)


async def _say(config: Config, folder: Path, request: Samples | str) -> Outcome:
    async with AsyncExitStack() as stack:
        with loading_models():
            services = await stack.enter_async_context(own_server(config, folder))
            request = await voiced(request) if isinstance(request, str) else request
        return await try_turn(services, request)


class _Once(logging.Filter):
    """The speaker and the server miss the same voice."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._seen
        self._seen.add(record.getMessage())
        return is_new


def _shown(outcome: Outcome) -> str:
    calls = [f"{c.name} {json.dumps(c.arguments, ensure_ascii=False)}" for c in outcome.calls]
    times = (f"{stage.replace('_', ' ')} {ms}" for stage, ms in outcome.timings_ms.items())
    rows = [
        ("Heard", outcome.heard),
        *(("Called", call) for call in calls),
        ("LEDs", shown_leds(outcome.leds)),
        ("Reply", outcome.reply),
        ("Times", f"{', '.join(times)} (ms after the last word)"),
    ]
    return "\n".join(f"{label:<7} {value}" for label, value in rows)
