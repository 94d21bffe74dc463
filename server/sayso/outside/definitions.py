"""The `mcpServers` JSON of Claude Desktop, Cursor and Cherry Studio."""

import json
import os
import re
from collections import Counter
from contextlib import suppress
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from sayso.errors import SaysoError
from sayso.places import Steps, line_in, line_of, marked, marks_of
from sayso.plain import is_plain
from sayso.ports import Json
from sayso.tools.trace import SECRET_NAME

MAX_CHARACTERS = 256_000
MAX_SERVERS = 64
MAX_NAME_CHARACTERS = 64
SECRET_CHARACTERS = 8  # a shorter value, such as "true", is hidden only if its name says so

Kind = Literal["stdio", "http", "sse"]
_KINDS: dict[str, Kind] = {"stdio": "stdio", "http": "http", "streamablehttp": "http", "sse": "sse"}
_STRING = r'("(?:\\.|[^"\\\n])*"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_VARIABLE = re.compile(r"\$\{env:(\w+)\}")
_TYPE_KEYS = ("type", "transport", "transportType")
_URL_KEYS = ("url", "baseUrl", "serverUrl")


class _Unusable(ValueError):
    """Its arguments are the cause, then the keys that may be to blame."""


class Definition(BaseModel):
    """One server. The apps add keys of their own, which are passed over."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)

    type: str = Field("", validation_alias=AliasChoices(*_TYPE_KEYS))
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = Field("", validation_alias=AliasChoices(*_URL_KEYS))
    headers: dict[str, str] = {}
    disabled: bool = False
    is_active: bool = Field(True, validation_alias="isActive")

    @property
    def is_on(self) -> bool:
        return self.is_active and not self.disabled

    @property
    def kinds(self) -> list[Kind]:
        """The transports to try, in order."""
        if named := _KINDS.get(re.sub("[-_]", "", self.type.lower())):
            return [named]
        return ["stdio"] if self.command else ["http", "sse"]

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not self.is_on:
            return self
        if self.type and re.sub("[-_]", "", self.type.lower()) not in _KINDS:
            raise _Unusable("its type must be stdio, streamableHttp or sse", *_TYPE_KEYS)
        if self.kinds == ["stdio"]:
            if not self.command:
                raise _Unusable("it needs a command", "command")
        elif not re.match(r"(?i)https?://[^\s/\[\]]|https?://\[[0-9a-f:]+\]|\$\{env:", self.url):
            cause = "it needs a command, or a url that starts with http:// or https://"
            raise _Unusable(cause, *_URL_KEYS)
        if not all(text.isascii() and text.isprintable() for text in self.headers.values()):
            raise _Unusable("its headers must be single lines of ASCII", "headers")
        return self

    def expanded(self) -> Self:
        """With each `${env:NAME}` filled in. Raises SaysoError."""
        return self.model_copy(
            update={
                "command": _expand(self.command).strip(),
                "url": _expand(self.url).strip(),
                "args": [_expand(argument) for argument in self.args],
                "env": {name: _expand(text) for name, text in self.env.items()},
                "headers": {name: _expand(text).strip() for name, text in self.headers.items()},
            }
        )

    def secrets(self) -> list[str]:
        """Whatever here might be one."""
        named = [*self.env.items(), *self.headers.items()]
        named += [(name, text.rpartition(" ")[2]) for name, text in self.headers.items()]
        for before, argument in zip(["", *self.args], self.args, strict=False):
            flag, _, text = argument.partition("=")
            pairs = (before if before.startswith("-") else "", argument), (flag, text)
            named += [(n, t) for n, t in pairs if SECRET_NAME.search(n) or n.endswith("key")]
        for text in (text for text in (self.url, *self.args) if "://" in text):
            try:
                url = urlsplit(text)
            except ValueError:  # such as a placeholder in brackets
                named.append(("", text))
                continue
            named += [("password", url.password or ""), *parse_qsl(url.query)]
            named += [("", part) for part in url.path.split("/") if len(part) >= 16]
        hidden = [t for n, t in named if len(t) >= SECRET_CHARACTERS or SECRET_NAME.search(n)]
        return [spelling for text in hidden if text for spelling in {text, unquote(text)}]


def read_entries(text: str) -> dict[str, Json]:
    """Each server's entry, checked. Raises SaysoError, which never quotes a value."""
    if len(text) > MAX_CHARACTERS:
        raise SaysoError(f"The JSON may have at most {MAX_CHARACTERS} characters.")
    text = text.removeprefix("\ufeff")
    for extra in (_COMMENT, _TRAILING_COMMA):  # blanked, so that lines and columns stay
        text = extra.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except _Repeated as repeat:
        raise SaysoError(repeat.described(text)) from None
    except json.JSONDecodeError as error:
        place = f"Line {error.lineno}, column {error.colno}"
        raise SaysoError(f"{place} is not valid JSON: {error.msg.removesuffix(' at')}.") from None
    except ValueError, RecursionError:
        raise SaysoError("The JSON is nested too deeply or has an endless number.") from None
    entries = document.get("mcpServers") if isinstance(document, dict) else None
    if not isinstance(entries, dict):
        raise SaysoError('The JSON must have the form {"mcpServers": {"NAME": {...}}}.')
    for name, entry in entries.items():
        if problem := _problem(name, entry):
            cause, steps = problem
            line = line_of(text, json.loads, ["mcpServers", name, *steps])
            raise SaysoError(f"Line {line or 1}, server {name[:64]!r}: {cause}.")
    return entries


def _problem(name: str, entry: Any) -> tuple[str, Steps] | None:
    if not (0 < len(name) <= MAX_NAME_CHARACTERS and name.isprintable()):
        return f"its name must have 1 to {MAX_NAME_CHARACTERS} characters", ()
    if not isinstance(entry, dict):
        return "it must be an object with a command or a url", ()
    if not is_plain(entry):
        return "it holds a number or a character that JSON cannot carry", ()
    try:
        Definition.model_validate(entry)
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(unusable := first.get("ctx", {}).get("error"), _Unusable):
            return unusable.args[0], [key for key in unusable.args[1:] if key in entry][:1]
        cause = first["msg"].replace("Input ", "", 1)
        return f"{'.'.join(map(str, first['loc']))} {cause}", first["loc"]
    return None


class _Repeated(Exception):
    """Its argument is a key that stands twice in one object."""

    def described(self, text: str) -> str:
        key = self.args[0]
        lines: list[int] = []

        def note(pairs: list[tuple[str, Any]]) -> None:
            if not lines:
                marks = marks_of(key, (name for name, _ in pairs))
                lines.extend(line_in(text, mark) for mark in marks[1:2])

        with suppress(ValueError, RecursionError):  # a later fault
            json.loads(marked(text, key), object_pairs_hook=note)
        place = f"Line {lines[0]}: the" if lines else "The"
        return f"{place} key {key[:64]!r} stands twice in one object."


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise _Repeated(key)
    return dict(pairs)


def _expand(text: str) -> str:
    try:
        return _VARIABLE.sub(lambda found: os.environ[found[1]], text)
    except KeyError as error:
        raise SaysoError(f"The environment variable {error.args[0]} is not set.") from None
