"""`sayso init`"""

import getpass
import json
import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from functools import partial

from sayso.config import DEFAULT_FILE
from sayso.errors import SaysoError
from sayso.providers.chat import PRESETS
from sayso.providers.doubao.service import SPEECH
from sayso.providers.http import Service

LANGUAGES = {"both": "English and Chinese", "en": "English", "zh": "Chinese"}
SETUPS = {
    "local": "everything on this machine, with no key",
    "cloud": "a cloud language model, with Microsoft Edge's free voices",
    "doubao": "Doubao for hearing, thinking and speaking",
    "ollama": "a model that Ollama serves, with local speech",
}


def run(arguments: Namespace) -> None:
    path = arguments.config or DEFAULT_FILE
    if path.exists():
        raise SaysoError(f"{path} exists already; move it, or name another file with --config.")
    setup = _choose("What should Sayso run on?", SETUPS)
    language = _choose("Which language will you speak?", LANGUAGES)
    parts = ["# Sayso's configuration. `sayso doctor` tries it.", _language(language)]
    text = "\n\n".join(parts + _TABLES[setup]()) + "\n"
    try:
        # Only its owner may read it, since it can hold keys.
        with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(text)
    except OSError as error:
        raise SaysoError(f"Cannot write {path}: {error.strerror}.") from error
    flag = "" if path == DEFAULT_FILE else f" --config {shlex.quote(str(path))}"
    print(f"\nWrote {path}. Try it with `sayso doctor{flag}`, then run `sayso serve{flag}`.")


def _language(language: str) -> str:
    if language == "both":
        return '# language = "en"  # or "zh"; with neither, both are understood'
    return f'language = "{language}"  # without this line, both "en" and "zh" are understood'


def _table(stage: str, comment: str, provider: str, *lines: str) -> str:
    return "\n".join([f"[{stage}]  # {comment}", f'provider = "{provider}"', *filter(None, lines)])


_LOCAL_ASR = _table("asr", "speech to text, on this machine", "local")
_LOCAL_LLM = _table("llm", "a small language model, on this machine", "local")
_LOCAL_TTS = _table("tts", "text to speech, on this machine", "local")


def _local() -> list[str]:
    return [_LOCAL_ASR, _LOCAL_LLM, _LOCAL_TTS]


def _cloud() -> list[str]:
    hosted = {
        name: each.service.base_url for name, each in PRESETS.items() if each.service.key_variable
    }
    edge = _table("tts", "replies go to Microsoft; a local voice takes over if that fails", "edge")
    return [_LOCAL_ASR, _hosted_model(_choose("Which service?", hosted)), edge]


def _doubao() -> list[str]:
    model = _hosted_model("doubao")
    key = _key("Key from the Speech console, which is not Ark's", SPEECH)
    app_id = _ask("APP ID, only if that key is an old-console access token")
    speech = [key, _line("options.app_id", app_id) if app_id else ""]
    return [
        _table("asr", "what you say goes to Volcengine as sound", "doubao", *speech),
        model,
        _table("tts", "a local voice takes over if it fails", "doubao", *speech),
    ]


def _ollama() -> list[str]:
    model = _line("model", _ask("Model, one that calls tools", "qwen3"))
    address = _line("base_url", _ask("Address", PRESETS["ollama"].service.base_url))
    comment = "fetch the model first, with `ollama pull`"
    return [_LOCAL_ASR, _table("llm", comment, "ollama", address, model), _LOCAL_TTS]


_TABLES: dict[str, Callable[[], list[str]]] = {
    "local": _local,
    "cloud": _cloud,
    "doubao": _doubao,
    "ollama": _ollama,
}


def _hosted_model(name: str) -> str:
    preset = PRESETS[name]
    question = "Model" if preset.model else f"Model, by its id at {name}; one that calls tools"
    while not (model := _ask(question, preset.model or "")):
        print(f"{name} has no default model, so one must be named.")
    key = _key("Key for the language model", preset.service)
    return _table("llm", "what you say goes there as text", name, _line("model", model), key)


def _key(question: str, service: Service) -> str:
    variable = service.key_variable
    key = _ask(f"{question} (Enter to read {variable} instead)", is_secret=True)
    return _line("api_key", key) if key else f"# The key is read from {variable}."


def _line(key: str, value: str) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"


def _choose(question: str, choices: Mapping[str, str]) -> str:
    numbered = {str(number): name for number, name in enumerate(choices, 1)}
    print(f"\n{question}")
    for number, name in numbered.items():
        print(f"  {number}. {name:9}{choices[name]}")
    while True:
        answer = _ask("Number or name", "1").lower()
        if (name := numbered.get(answer, answer)) in choices:
            return name
        print(f"Answer with a number from 1 to {len(choices)}.")


def _ask(question: str, default: str = "", *, is_secret: bool = False) -> str:
    read = getpass.getpass if is_secret and sys.stdin.isatty() else input
    while True:
        try:
            answer = read(f"{question} [{default}]: " if default else f"{question}: ").strip()
        except EOFError:
            raise SaysoError("The answers ended early, so nothing was written.") from None
        if answer.isprintable():
            return answer or default
        print("That holds an invisible character; type it again.")
