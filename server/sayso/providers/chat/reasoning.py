"""Reasoning with no opening tag, because the model's chat template put that in the prompt."""

import re

_OPENING, _CLOSING = "<think>", "</think>"
_ALWAYS_THINKS = re.compile(r"(?<![a-z\d])(?:r1|qwq|thinking)(?![a-z\d])", re.IGNORECASE)


def always_thinks(model: str | None) -> bool:
    return bool(_ALWAYS_THINKS.search(model or ""))


class UnopenedReasoning:
    """Drops what comes before a lone closing tag. Only if that is expected can it be waited for."""

    def __init__(self, is_expected: bool) -> None:
        self.was_found = False
        self._waits = is_expected
        self._is_settled = False
        self._tail = ""  # in case a tag is cut in two
        self._held: list[str] = []

    def feed(self, text: str, has_own_field: bool) -> str:
        """`has_own_field`: the server has sent reasoning apart from the text."""
        if self._is_settled:
            return text
        before, closing, after = (self._tail + text).partition(_CLOSING)
        self._tail = before[-len(_CLOSING) :]
        self._held.append(text)
        if has_own_field or _OPENING in before:
            self._is_settled = True
        elif closing:
            self._is_settled = self.was_found = True
            # The next filter may have the start of the tag already, and then needs its end.
            is_cut = not self._waits and _CLOSING not in text
            self._held = [text if is_cut else after]
        return "" if self._waits and not self._is_settled else self.finish()

    def finish(self) -> str:
        """What was held, which turned out to be the answer."""
        text, self._held = "".join(self._held), []
        return text
