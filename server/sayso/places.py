"""Reading a settings file, and finding the line of a key, which no parser of ours reports."""

import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sayso.errors import SaysoError

MAX_TOML_BYTES = 65536

Steps = Iterable[str | int]  # keys and indices, from the top of a document

_MARK = "--at-"


@dataclass(frozen=True)
class TomlFile:
    path: Path
    text: str
    table: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises OSError or SaysoError."""
        with path.open("rb") as file:
            data = file.read(MAX_TOML_BYTES + 1)
        if len(data) > MAX_TOML_BYTES:
            raise SaysoError(f"{path} is too large: the limit is {MAX_TOML_BYTES} bytes.")
        try:
            text = data.decode("utf-8-sig")
            return cls(path, text, tomllib.loads(text))
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise SaysoError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise SaysoError(f"{path} is not valid TOML: {error}.") from None
        except ValueError, RecursionError:
            raise SaysoError(f"{path} is nested too deeply or has an endless number.") from None

    def place(self, steps: Steps) -> str:
        line = line_of(self.text, tomllib.loads, steps)
        return f"{self.path}, line {line}" if line else str(self.path)


def present(document: Any, steps: Steps) -> list[str | int]:
    """The steps that the document has. Pydantic's also name missing keys and branches of unions."""
    found = []
    for step in steps:
        if not isinstance(document, str):
            with suppress(LookupError, TypeError):
                document = document[step]
                found.append(step)
    return found


def line_of(text: str, parse: Callable[[str], Any], steps: Steps) -> int | None:
    """Of the last key on the way that is there. The parser itself picks among its namesakes."""
    way = present(parse(text), steps)
    while way:
        if isinstance(key := way.pop(), str):
            with suppress(ValueError, LookupError, TypeError):  # such as a key written in escapes
                table = parse(marked(text, key))
                for step in way:
                    table = table[marks_of(key, table)[0] if step == key else step]
                return line_in(text, marks_of(key, table)[0])
    return None


def marked(text: str, key: str) -> str:
    """With each place where `key` may be a key of TOML or JSON renamed after its offset."""
    places = rf"""(?<![\w-]){re.escape(key)}(?=["']?\s*[=.:\]])"""
    return re.sub(places, lambda found: f"{key}{_MARK}{found.start()}", text)


def marks_of(key: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(key + _MARK)]


def line_in(text: str, mark: str) -> int:
    return text.count("\n", 0, int(mark.rpartition(_MARK)[2])) + 1
