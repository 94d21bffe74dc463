"""What the skills share in making and calling their tools."""

import asyncio
from collections.abc import Callable, Iterable

from sayso.deciding.chat import Exchange
from sayso.errors import SaysoError
from sayso.ports import Json
from sayso.tools.toolbox import Call, Tool, Toolbox, ToolError


def one_of(choices: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(choices)}


async def stored[**P, T](method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a store's method off the event loop. Its refusal becomes a ToolError."""
    try:
        return await asyncio.to_thread(method, *args, **kwargs)
    except SaysoError as error:
        raise ToolError(str(error)) from error


async def make_call(tools: Iterable[Tool], call: Call, exchange: Exchange) -> str:
    """Make the call that the model would have made, and put it in the same history."""
    result = await Toolbox(tools).call(call)
    exchange.record(call, result)
    return result
