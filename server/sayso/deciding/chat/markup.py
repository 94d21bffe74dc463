"""Takes reasoning and written-out tool calls from a model's text, however it is cut into chunks."""

import json
import re
from collections.abc import Iterable
from typing import Any

from sayso.ports import ToolCall

# Each opening mark, and the mark that closes it.
_HIDDEN = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "<tool_response>": "</tool_response>",
}
_TO_THE_END = "\0"
_CALLS = {
    "<tool_call>": "</tool_call>",
    "<tool_calls>": "</tool_calls>",
    "<function_call>": "</function_call>",
    "<function_calls>": "</function_calls>",
    "<seed:tool_call>": "</seed:tool_call>",
    "<function=": "</function>",
    "<|FunctionCallBegin|>": "<|FunctionCallEnd|>",
    "<|tool_call_start|>": "<|tool_call_end|>",
    "<|tool_calls_section_begin|>": "<|tool_calls_section_end|>",
    "<｜tool▁calls▁begin｜>": "<｜tool▁calls▁end｜>",
    "<｜DSML｜": _TO_THE_END,
    "<|python_tag|>": _TO_THE_END,
    "[TOOL_CALLS]": _TO_THE_END,
}
_STRAY = {*_HIDDEN.values(), *_CALLS.values(), "<|im_end|>", "<|endoftext|>"} - {_TO_THE_END}
_OBJECT = re.compile(r'\{\s*"')
_OBJECT_MAY_FOLLOW = re.compile(r"\{\s*\Z")
_FENCE_OR_PUNCTUATION = re.compile(r"```\w*|\W")
_TWO_LETTERS = re.compile("[A-Za-z]{2}")
_DECODER = json.JSONDecoder()


class MarkupFilter:
    def __init__(self, tool_names: Iterable[str] = ()) -> None:
        self.calls: list[ToolCall] = []
        self.garbled = False  # the model tried to call a tool in a way that cannot be run
        recited = {f"{name}(": ")" for name in tool_names if not name.isalpha()}
        self._closers = _HIDDEN | _CALLS | recited | dict.fromkeys(_STRAY, "")
        self._marks = re.compile("|".join([*map(re.escape, self._closers), _OBJECT.pattern]))
        self._prefixes = {mark[:end] for mark in self._closers for end in range(1, len(mark))}
        self._longest = max(map(len, self._closers))
        self._inside: str | None = None
        self._pending = ""
        self._passed = ""

    def feed(self, chunk: str) -> str:
        """Return the text that is now known to be meant for the user."""
        start = len(self._passed)
        self._pending += chunk
        while self._leave() if self._inside else self._enter():
            pass
        return self._passed[start:]

    def finish(self) -> str:
        if self._inside:
            self._read(self._inside, self._pending)
            return ""
        # A lone "<" or a word is text; more than that is a mark that was cut short.
        return "" if re.match(r"[<\[{].", self._pending) else self._pending

    def _enter(self) -> bool:
        text = self._pending
        mark = self._marks.search(text)
        if mark is None:
            undecided = self._undecided_from(text)
            self._passed += text[:undecided]
            self._pending = text[undecided:]
            return False
        self._passed += text[: mark.start()]
        if mark[0] in self._closers:
            self._inside, self._pending = mark[0], text[mark.end() :]
        else:
            self._inside, self._pending = "{", text[mark.start() :]
        return True

    def _undecided_from(self, text: str) -> int:
        if brace := _OBJECT_MAY_FOLLOW.search(text):
            return brace.start()
        before = self._passed[-1:] or " "
        for start in range(max(0, len(text) - self._longest), len(text)):
            within_word = _TWO_LETTERS.match(before + text, start)
            if text[start:] in self._prefixes and not within_word:
                return start
        return len(text)

    def _leave(self) -> bool:
        assert self._inside
        if self._inside == "{":
            try:
                end = after = _DECODER.raw_decode(self._pending)[1]
            except ValueError, RecursionError:
                return False
        else:
            closer = self._closers[self._inside]
            if (end := self._pending.find(closer)) < 0:
                return False
            after = end + len(closer)
        self._read(self._inside, self._pending[:end])
        self._inside, self._pending = None, self._pending[after:]
        return True

    def _read(self, mark: str, body: str) -> None:
        if mark in _HIDDEN or mark in _STRAY:
            return
        calls = _parse_calls(body)
        # In the middle of a reply, bare JSON may be an example and not an order.
        if calls and not (mark == "{" and _FENCE_OR_PUNCTUATION.sub("", self._passed)):
            self.calls += calls
        elif mark != "{" or '"name"' in body:
            self.garbled = True


def _parse_calls(body: str) -> list[ToolCall]:
    try:
        written = json.loads(body.strip().removeprefix("```json").strip("`"))
        return [_call(item) for item in (written if isinstance(written, list) else [written])]
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        return []


def _call(item: Any) -> ToolCall:
    item = item.get("function", item)
    arguments = item.get("arguments", item.get("parameters"))
    if not isinstance(item["name"], str) or (arguments is None and len(item) > 1):
        raise TypeError
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    return ToolCall("", item["name"], text)
