"""Looker's filter expressions for numbers, as lists of values or as ranges with both ends included."""

import re

from navcheck.model.text import quote

_NUMBER = r"-?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?"
_LOW, _HIGH = f"(?P<low>{_NUMBER})", f"(?P<high>{_NUMBER})"
_RANGES = [
    re.compile(form.replace(" ", " *+"), re.ASCII | re.IGNORECASE)
    for form in (
        f"{_LOW} to {_HIGH}?",
        f"to {_HIGH}",
        rf"\[ {_LOW} , {_HIGH} \]",
        rf"\[ {_LOW} , (?:inf \)|[)\]])",
        rf"(?:\( -inf|[(\[]) , {_HIGH} \]",
        f">= {_LOW}(?: and <= {_HIGH})?",
        f"<= {_HIGH}(?: and >= {_LOW})?",
    )
]


def read_range(text: str) -> list[str | None] | None:
    """The ends of a range that includes them. None for any other expression."""
    for form in _RANGES:
        if match := form.fullmatch(text):
            return [match.groupdict().get(end) for end in ("low", "high")]
    return None


def read_numbers(text: str) -> list[str]:
    """Parse a list of numbers, such as `1, 2 or 3`. Raises ValueError for any other expression."""
    terms = [term.strip(" ") for term in re.split(",|or", text, flags=re.IGNORECASE)]
    if not all(re.fullmatch(_NUMBER, term, re.ASCII | re.IGNORECASE) for term in terms):
        raise ValueError(f"{quote(text)} is neither a list of numbers nor a range that includes its ends")
    return terms


def write_range(low: str, high: str) -> str:
    """Write an inclusive range as `[1,5]`, `>=1` or `<=5`. Pass an empty string for an open end."""
    return f"[{low},{high}]" if low and high else f">={low}" if low else f"<={high}"
