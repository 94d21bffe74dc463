"""Reads a streamed chat completion, with the liberties that real services take."""

import json
from dataclasses import dataclass, field

from sayso.ports import Json

MAX_LINE_BYTES = 1 << 20
MAX_KEPT_CHARS = 1 << 18  # text, reasoning and calls together
MAX_CALLS = 64


class BadStream(Exception):
    """The bytes are not a chat completion."""


class ReportedError(Exception):
    """The service put an error, the only argument, in a stream that had begun well."""


@dataclass
class PartialCall:
    index: int | None = None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)


class Completion:
    def __init__(self) -> None:
        self.calls: list[PartialCall] = []
        self.reasoning = ""
        self.has_reasoning = False
        self.finish_reason: str | None = None
        self.prompt_tokens: tuple[int, int] | None = None  # read and cached, as llama.cpp reports
        self.done = False
        self._line = b""
        self._kept = 0

    def feed(self, data: bytes) -> str:
        """Return the text that these bytes complete. Raises BadStream or ReportedError."""
        *lines, self._line = (self._line + data).split(b"\n")
        if len(self._line) > MAX_LINE_BYTES:
            raise BadStream
        try:
            return "".join(self._read_line(line) for line in lines if not self.done)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
            raise BadStream from error

    def _read_line(self, line: bytes) -> str:
        name, _, value = line.decode("utf-8-sig").partition(":")
        if name != "data" or not value.strip():
            return ""
        if value.strip() == "[DONE]":
            self.done = True
            return ""
        chunk = json.loads(value)
        if chunk.get("error"):
            raise ReportedError(chunk["error"])
        if "cache_n" in (timings := chunk.get("timings") or {}):
            self.prompt_tokens = timings["prompt_n"], timings["cache_n"]
        choice = (chunk.get("choices") or [{}])[0]
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        delta = choice.get("delta") or choice.get("message") or {}
        self.reasoning += self._keep(delta.get("reasoning_content") or "")
        self.has_reasoning |= bool(self.reasoning or delta.get("reasoning"))
        for fragment in delta.get("tool_calls") or []:
            self._merge(fragment)
        content = delta.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        if not isinstance(content, str):
            raise BadStream
        return self._keep(content)

    def _merge(self, fragment: Json) -> None:
        function = fragment.get("function") or {}
        call = self._continued_by(fragment, function.get("name"))
        if call is None:
            if len(self.calls) == MAX_CALLS:
                raise BadStream
            self.calls.append(call := PartialCall(fragment.get("index")))
        call.id = call.id or str(fragment.get("id") or "")
        call.name = call.name or str(function.get("name") or "")
        arguments = function.get("arguments") or ""
        call.arguments += self._keep(
            arguments if isinstance(arguments, str) else json.dumps(arguments)
        )
        for key, value in fragment.items():
            if value and key not in ("index", "id", "type", "function"):
                self._keep(json.dumps(value))
                call.extra[key] = value

    def _continued_by(self, fragment: Json, name: str | None) -> PartialCall | None:
        index, call_id = fragment.get("index"), fragment.get("id")
        for call in reversed(self.calls):
            other_index = None not in (index, call.index) and index != call.index
            if other_index or (call_id and call.id and call_id != call.id):
                continue
            # With no id to tell them apart, a name after whole arguments starts the next call.
            has_more = (fragment.get("function") or {}).get("arguments") or index is None
            return None if name and call.name and has_more and _is_json(call.arguments) else call
        return None

    def _keep(self, text: str) -> str:
        self._kept += len(text)
        if self._kept > MAX_KEPT_CHARS:
            raise BadStream
        return text


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError, RecursionError:
        return False
    return True
