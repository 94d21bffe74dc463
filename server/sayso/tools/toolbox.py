"""The tools of one conversation, and the one path by which they are called."""

import asyncio
import json
import logging
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry

from sayso.ports import Json

log = logging.getLogger(__name__)

CALL_TIMEOUT_S = 30

# A pattern that repeats or a schema that refers to itself can take years to check.
_COSTLY = re.compile(
    r'"(?:patternProperties|unevaluated\w+|\$ref|\$\w+Ref)": |"pattern": "(?:[^"\\]|\\.)*?[*+?{(]'
)


class ToolError(Exception):
    """A call was refused or failed. The message is written for the model that made it."""


class Postponed(ToolError):
    """The call has no outcome yet. The turn ends with `words`, which no model may rephrase."""

    def __init__(self, message: str, words: str, is_question: bool = False) -> None:
        super().__init__(message)
        self.words = words
        self.is_question = is_question


@dataclass(frozen=True)
class Found:
    """A result that makes more tools available for the rest of the turn."""

    text: str
    tools: list[Tool]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json
    run: Callable[[Json], Awaitable[str | Found]]
    # Sees valid arguments before the call counts as made, and may raise ToolError.
    guard: Callable[[Json], Awaitable[None]] | None = None
    only_reads: bool | None = None  # None leaves it to be told from the name
    is_passing: bool = False  # offered for this request alone
    timeout_s: float = CALL_TIMEOUT_S


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Json


class Toolbox:
    def __init__(self, tools: Iterable[Tool], on_call: Callable[[Call], None] | None = None):
        self._tools = {tool.name: tool for tool in tools}
        self._on_call = on_call

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name)

    async def call(self, call: Call) -> str:
        """Check the arguments, run the tool and return its text. Raises ToolError."""
        tool = self._tools.get(call.name)
        if tool is None:
            raise ToolError(f"There is no tool named {call.name}.")
        try:
            _check(call.arguments, tool.schema)
            if tool.guard:
                await tool.guard(call.arguments)
            if self._on_call:
                self._on_call(call)
            async with asyncio.timeout(tool.timeout_s):
                result = await tool.run(call.arguments)
        except ToolError:
            raise
        except TimeoutError as error:
            raise ToolError(f"The tool did not answer in {tool.timeout_s} seconds.") from error
        except Exception as error:
            log.exception("Tool %r failed", call.name)
            raise ToolError("The tool failed.") from error
        if isinstance(result, str):
            return result
        self._tools = {found.name: found for found in result.tools} | self._tools
        return result.text


def arguments_schema(*, optional: Json | None = None, **required: str | Json) -> Json:
    """Each argument is given as its schema, or just its type."""
    given = required | (optional or {})
    properties = {k: {"type": v} if isinstance(v, str) else v for k, v in given.items()}
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


@lru_cache(2048)  # a fleet lists the same few tools, and a server its own again and again
def is_schema(text: str) -> bool:
    """Blocks, for long if it is large."""
    schema = json.loads(text)
    try:
        dialect = validator_for(schema, Draft202012Validator)
    except ValueError, TypeError, AttributeError:  # its $schema is no address
        return False
    return bool(dialect(dialect.META_SCHEMA).is_valid(schema))


def _affordable(schema: Json) -> Json:
    """What is costly to check is left to the tool, which knows its own schema."""
    if not _COSTLY.search(json.dumps(schema)):
        return schema
    properties = schema.get("properties", {}).items()
    cheap = {name: each for name, each in properties if not _COSTLY.search(json.dumps(each))}
    return {"properties": cheap, "required": schema.get("required", [])}


def _check(arguments: Json, schema: Json) -> None:
    schema = _affordable(schema)
    # With an empty registry, a `$ref` in someone else's schema is never fetched.
    validator = validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    if problem := best_match(validator.iter_errors(arguments)):
        place = ".".join(map(str, problem.absolute_path)) or "arguments"
        raise ToolError(f"Invalid {place}: {problem.message}.")
