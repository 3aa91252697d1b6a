"""Rison, as Superset's page reads it."""

import re
from typing import Any

import prison  # type: ignore[import-untyped]
from prison.decoder import Parser, ParserException  # type: ignore[import-untyped]

from navcheck.model import limits

# The page's JavaScript parser takes bare words, such as AT&T, that prison's own refuses.
_WORD = re.compile(r"[^-0-9 '!:(),*@$][^ '!:(),*@$]*")


class _Parser(Parser):  # type: ignore[misc]
    depth = 0
    index: int

    def read_value(self) -> Any:
        if word := _WORD.match(self.string, self.index):
            self.index = word.end()
            return word[0]
        self.depth += 1
        if self.depth > limits.NESTING:
            raise ParserException
        value = super().read_value()
        self.depth -= 1
        if value in (float("inf"), float("-inf")):
            raise ParserException
        return {str(key): item for key, item in value.items()} if isinstance(value, dict) else value


def loads(text: str) -> Any:
    try:
        return _Parser().parse(text)
    # At an early end, or at a list used as a key, prison fails with whatever Python raises.
    except (ParserException, IndexError, TypeError, ValueError):
        raise ValueError("not rison") from None


def dumps(data: Any) -> str:
    """Encode data as rison. Raises ValueError if it would not decode to the same data, as with some line breaks."""
    text: str = prison.dumps(data)
    if loads(text) != data:
        raise ValueError("not rison")
    return text
