"""How values and names are put into messages."""

import difflib
import json
import re
from collections.abc import Iterable
from urllib.parse import quote as percent_encode

# Control codes, line separators, bidirectional overrides, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = re.compile("[\xa0\xad\u2000-\u200b\u202f\u2060\ufeff]")
_PLAIN_WORD = re.compile(r"[^\W\d][\w.&+/'-]*|\d[\w.]*-[\w.-]+")


def printable(text: str) -> str:
    """Escape line breaks and control characters, so that the text is one line and cannot command a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shorten(text: str, length: int = 200) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def quote(value: object) -> str:
    """Format a value as shortened JSON, for a message.

    Invisible characters and look-alike spaces are escaped, so that two values which differ never look the same.
    """
    text = shorten(json.dumps(value, ensure_ascii=False, default=str))
    return _INVISIBLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def show(value: object) -> str:
    """A value as a reader would say it: quoted only where its type or its edges could be mistaken."""
    if value is None:
        return "nothing"
    if isinstance(value, str) and value not in ("true", "false", "nothing") and _PLAIN_WORD.fullmatch(value):
        return shorten(value)
    return quote(value)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of an "unknown name" message: the nearest spelling, else the valid choices."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word[:100].casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {quote(by_folded[nearest[0]])}?"
    if not by_folded:
        return "There are none."
    return f"Choose from: {shorten(', '.join(by_folded.values()), 400)}."


def markdown_escaped(text: str) -> str:
    """Escape text so that Markdown shows it literally."""
    return re.sub(r"[\\`*_\[\]<>&|~#!]", r"\\\g<0>", text)


def as_markdown_link(text: str, url: str) -> str:
    address = percent_encode(url, safe="!#$%&'()*+,/:;=?@[]~").replace("&", "&amp;")
    return f"[{markdown_escaped(' '.join(text.split())) or 'link'}](<{address}>)"
