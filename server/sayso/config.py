"""The configuration file. docs/configuration.md describes every key."""

import difflib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
)
from pydantic_core import ErrorDetails, PydanticCustomError
from tzlocal import get_localzone

from sayso.errors import SaysoError
from sayso.language import Language
from sayso.places import TomlFile, present

DEFAULT_FILE = Path("sayso.toml")

_ORIGIN = re.compile(r"https?://([a-z0-9-]+(?:\.[a-z0-9-]+)*)(?::([0-9]{1,5}))?")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ProviderConfig(Section):
    provider: str = "local"
    base_url: str | None = None
    model: str | None = None
    api_key: SecretStr | None = None
    voice: str | dict[Language, str] | None = None
    timeout_s: float | None = Field(default=None, gt=0, le=300)
    options: dict[str, Any] = {}
    _place: str = ""  # of its `provider` key, if it was read from a file

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """For what only the provider can find wrong."""
        try:
            yield
        except SaysoError as error:
            error.args = (f"{self._place}: {error}",) if self._place else error.args
            raise


def _listed(tables: Any) -> list[Any]:
    return tables if isinstance(tables, list) else [tables]


# One table, or several in the order in which they are tried.
ProviderChain = Annotated[
    list[ProviderConfig],
    BeforeValidator(_listed),
    Field(min_length=1, max_length=8),
]


class ListeningConfig(Section):
    pause_ms: int = Field(default=600, ge=100, le=5000)
    unfinished_pause_ms: int = Field(default=1500, ge=100, le=10000)


class WakeConfig(Section):
    phrase: str = Field(default="Alexa", max_length=40)
    model: str | None = None  # the Whisper that spots a phrase with no ready model


def _checked_origin(url: str) -> str:
    """A device only says that it cannot connect, so a slip is caught here."""
    origin = url.strip().lower().removesuffix("/")
    try:
        match = _ORIGIN.fullmatch(origin)
        if not match or not 0 < int(match[2] or 80) < 65536:
            raise ValueError
        if re.fullmatch("[0-9.]+", match[1]) and IPv4Address(match[1]).is_unspecified:
            raise ValueError
    except ValueError:
        example = "It must be like http://192.168.1.20:8000 or https://sayso.example.org"
        raise PydanticCustomError("origin", example) from None
    return origin


class HttpsConfig(Section):
    certificate: Path
    key: Path
    port: int = Field(default=8443, ge=1, le=65535)


class WebConfig(Section):
    public_url: Annotated[str, AfterValidator(_checked_origin)] | None = None
    framing: Literal[1, 2, 3] = 1  # of the binary frames that stock devices are told to use
    https: HttpsConfig | None = None


class Config(Section):
    language: Language | None = None
    timezone: ZoneInfo = Field(default_factory=get_localzone)  # the owner's
    # PostgreSQL's. Without one, the database is SQLite in the data folder.
    database_url: SecretStr = Field(
        default_factory=lambda: SecretStr(os.environ.get("SAYSO_DATABASE_URL", ""))
    )
    listening: ListeningConfig = ListeningConfig()
    wake: WakeConfig = WakeConfig()
    web: WebConfig = WebConfig()
    asr: ProviderChain = [ProviderConfig()]
    llm: ProviderChain = [ProviderConfig()]
    tts: ProviderChain = [ProviderConfig()]
    vision: ProviderConfig | None = None  # answers questions about a camera's photo


def load_config(path: Path | None) -> Config:
    """Read `path`, or else sayso.toml if the current folder has one. Raises SaysoError."""
    if path is None and not DEFAULT_FILE.exists():
        return Config()
    path = path or DEFAULT_FILE
    try:
        file = TomlFile.read(path)
        config = Config.model_validate(file.table)
    except OSError as error:
        raise SaysoError(f"Cannot read {path}: {error.strerror}.") from error
    except ValidationError as error:
        # Of a union's branches, the one that got furthest is the one that was meant.
        first = error.errors()[0]
        rivals = (each for each in error.errors() if each["loc"][:3] == first["loc"][:3])
        problem = max(rivals, key=lambda each: len(present(file.table, each["loc"])))
        raise SaysoError(f"{file.place(problem['loc'])}: {_describe(problem, file)}") from None
    for stage in file.table.keys() & {"asr", "llm", "tts", "vision"}:
        for index, table in enumerate(_listed(getattr(config, stage))):
            table._place = file.place([stage, index, "provider"])
    return config


def _describe(problem: ErrorDetails, file: TomlFile) -> str:
    """Name the key but never its value, which may be a secret."""
    steps = problem["loc"] if problem["type"] == "missing" else present(file.table, problem["loc"])
    *tables, key = (step for step in steps if isinstance(step, str))
    name = ".".join([*tables, key])
    if problem["type"] == "missing":
        return f"{name} is missing."
    if problem["type"] != "extra_forbidden":
        return f"{name} is wrong: {problem['msg'][0].lower()}{problem['msg'][1:]}."
    section: Any = Config
    for table in tables:
        annotation = section.model_fields[table].annotation
        section = next(iter(get_args(annotation)), annotation)
    if similar := difflib.get_close_matches(key, section.model_fields, n=1):
        return f"unknown key {name}; did you mean {similar[0]}?"
    return f"unknown key {name}; the keys there are {', '.join(section.model_fields)}."
