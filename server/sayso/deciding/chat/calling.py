"""Runs the calls of one round. Whatever goes wrong becomes a result that the model can act on."""

import asyncio
import json
from collections.abc import Sequence
from itertools import groupby

from sayso.deciding.chat.history import Step, new_call_id
from sayso.deciding.chat.offer import Offer
from sayso.plain import is_plain
from sayso.ports import Json, ToolCall
from sayso.tools.toolbox import Call, Postponed, Toolbox

MAX_CALLS = 8  # in one round


class Batch:
    def __init__(self, written: Sequence[ToolCall], offer: Offer) -> None:
        self.steps: list[Step] = []
        self._runnable: list[Step] = []
        for call in written:
            name, arguments = offer.resolve(call.name), _parse(call.arguments)
            # Providers refuse a history that holds broken JSON or the same id twice.
            usable_id = call.id and all(call.id != step.id for step in self.steps)
            step = Step(
                Call(name or call.name, arguments or {}),
                id=call.id if usable_id else new_call_id(),
                extra=call.extra,
            )
            if name is None:
                step.result = f"Error: There is no tool named {call.name}."
            elif arguments is None:
                step.result = "Error: The arguments are not a valid JSON object."
            elif len(self._runnable) == MAX_CALLS:
                step.result = f"Error: Not run; make at most {MAX_CALLS} calls at a time."
            else:
                self._runnable.append(step)
            self.steps.append(step)

    async def run(self, toolbox: Toolbox) -> None:
        """Look-ups run side by side. Actions keep their order: on then off is not off then on."""
        marks = {tool.name: tool.only_reads for tool in toolbox}
        for step in self._runnable:
            step.is_marked_reading = marks.get(step.call.name)
        for reads, steps in groupby(self._runnable, lambda step: step.only_reads):
            for together in [list(steps)] if reads else [[step] for step in steps]:
                if any(postponed.is_question for postponed in self.postponed):
                    for step in together:
                        step.result = "Not run: an earlier call was waiting for approval."
                else:
                    await asyncio.gather(*(step.run(toolbox) for step in together))

    @property
    def postponed(self) -> list[Postponed]:
        """In the order in which to say them: a question comes last."""
        found = [step.postponed for step in self.steps if step.postponed]
        return sorted(found, key=lambda postponed: postponed.is_question)


def _parse(arguments: str) -> Json | None:
    try:
        parsed = json.loads(arguments.strip() or "{}")
    except ValueError, RecursionError:
        return None
    return parsed if isinstance(parsed, dict) and is_plain(parsed) else None
