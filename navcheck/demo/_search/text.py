"""A request's text, from which each reader takes the phrases that it understands."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

TAKEN = "\0"


@dataclass(frozen=True)
class Constraint:
    """One thing that the request asks of the scope."""

    name: str  # a variable; or "time", which each dashboard holds in its own way; or "scope" when unknown
    text: str  # as the user wrote it
    value: Any = None
    problem: str | None = None  # why no dashboard can apply it


def fold(text: str) -> str:
    """Lower case with no accents, one character for each character, so that positions carry over."""
    return "".join(unicodedata.normalize("NFD", char)[0].lower()[0] for char in text).replace("’", "'")


@cache
def words(pattern: str) -> re.Pattern[str]:
    """Matches the pattern as whole words. Only Latin letters join up, as Japanese has no spaces."""
    return re.compile(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])")


class Text:
    def __init__(self, query: str) -> None:
        self.original = " ".join(unicodedata.normalize("NFC", query).replace("ß", "ss").split())
        self.rest = fold(self.original)

    def take(self, start: int, end: int) -> str:
        """Hide a phrase from later readers, and return it as written."""
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]
        return self.original[start:end]

    def preceded_by(self, pattern: str, position: int) -> re.Match[str] | None:
        return re.search(rf"(?<![a-z0-9])(?:{pattern})$", self.rest[:position])

    def followed_by(self, pattern: str, position: int) -> re.Match[str] | None:
        return re.compile(rf"(?:{pattern})(?![a-z0-9])").match(self.rest, position)
