"""Looker's filter expressions for text, as lists of exact values."""

import re

from navcheck.model.text import quote
from navcheck.products.base import Inexpressible
from navcheck.products.doubts import Unmodelled

_KEYWORDS = ("NULL", "null", "EMPTY", "empty")
_ESCAPE = r'\^ \^ (?=,|\Z)|\^[ %_,^"-]|\\["\\/%_,^-]'
_TERM = re.compile(rf'(-?)(?:"((?:{_ESCAPE}|[^"\\\x00-\x1f])++)"|((?:{_ESCAPE}|[^,^"\\\x00-\x1f])++))(,(?!\Z)|\Z)')


def read_strings(text: str) -> list[str]:
    """Parse a text filter into its exact values. Raises ValueError for negation, wildcards and tests for null."""
    values: list[str] = []
    place = 0
    while place < len(text):
        term = _TERM.match(text, place)
        if not term:
            raise Unmodelled("has a quote, escape or comma that Looker's docs do not describe")
        negated, quoted, bare, _ = term.groups()
        if negated:
            raise ValueError(f"{quote(text)} leaves a value out; Looker spells a leading - as ^-")
        if bare:
            _check_is_exact(bare)
        values.append(re.sub(_ESCAPE, lambda escape: escape[0][-1], quoted or bare))
        place = term.end()
    return values


def _check_is_exact(term: str) -> None:
    if term in _KEYWORDS:
        raise ValueError(f"Looker reads {term} as a test for no value")
    plain = re.sub(_ESCAPE, "x", term)
    if wildcard := re.search("[%_]", plain):
        raise ValueError(f"the {wildcard[0]} in {quote(term)} is a wildcard; Looker spells it as ^{wildcard[0]}")
    if plain != plain.strip(" "):
        raise Unmodelled("has a space beside a value that Looker may or may not trim")
    if plain == "-":
        raise Unmodelled("negates nothing")


def write_string(value: str) -> str:
    if not value or re.search(r"[\x00-\x1f]", value):
        raise Inexpressible("a Looker filter cannot hold an empty value or a control character")
    escaped = re.sub(r"[%_,^]|\A-", r"^\g<0>", re.sub(r'["\\]', r"\\\g<0>", value))
    # Looker's parser takes even "nullable" for the start of a keyword.
    needs_quotes = value.startswith(_KEYWORDS) or value != value.strip(" ") or '"' in value
    return f'"{escaped}"' if needs_quotes else escaped
