"""Finds bounds such as "at least $50k" and "between 20 and 50", and the variable that each is for."""

import re
from collections.abc import Iterator

from navcheck.demo._catalog import VARIABLES
from navcheck.demo._search.text import Constraint, Text, words
from navcheck.demo._search.vocabulary import CUES, UNITS

_NUMBER = r"\$?\d{1,12}(?:,\d{3}){0,3}(?:\.\d{1,6})?[km%]?"
_LOW, _HIGH = f"(?P<low>{_NUMBER})", f"(?P<high>{_NUMBER})"
_FORMS = [
    rf"(?:between|from|zwischen) {_LOW} (?:and|to|und) {_HIGH}",
    rf"(?:at most|up to|under|below|less than|no more than|hochstens|unter) {_HIGH}",
    rf"(?:at least|over|above|more than|mindestens|uber) {_LOW}",
    rf"{_LOW}(?:\+| or (?:more|higher|above))",
    rf"{_HIGH} or (?:less|fewer|lower|below)",
]
_NUMERIC = [name for name, variable in VARIABLES.items() if variable.type.startswith("number")]


def read_bounds(text: Text) -> Iterator[Constraint]:
    """Each value is the lowest and the highest number, both included, with None for an open end."""
    for form in _FORMS:
        for match in words(form).finditer(text.rest):
            low, high = (_number(match.groupdict().get(end)) for end in ("low", "high"))
            if name := _variable(text, match):
                backwards = low is not None and high is not None and low > high
                yield Constraint(name, text.take(*match.span()), [high, low] if backwards else [low, high])


def _variable(text: Text, bound: re.Match[str]) -> str | None:
    """The variable of the bound's unit, else the one whose cue is nearest."""
    for unit, name in UNITS.items():
        if unit in bound[0]:
            return name
    cues = [
        (min(abs(cue.start() - bound.end()), abs(bound.start() - cue.end())), name)
        for name in _NUMERIC
        for cue in words(CUES[name]).finditer(text.rest)
    ]
    return min(cues)[1] if cues else None


def _number(written: str | None) -> float | None:
    if written is None:
        return None
    number = float(re.sub(r"[$,km%]", "", written)) * {"k": 1e3, "m": 1e6}.get(written[-1], 1)
    return int(number) if number.is_integer() else number
