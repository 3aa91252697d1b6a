"""Parses numbers, dates and booleans in the forms that controls display them."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9}
_NUMBER = re.compile(r"([-+]?)[^\w\s.-]{0,2} ?(-?)(\d[\d,. '’]*|\.\d+)(e[-+]?\d{1,3})? ?(%|[^\W\d]*|\W)(?: [^\W\d]+)?")
_RANGE_SEPARATOR = re.compile(r"\s*(?:[–—~→]|\.\.)\s*|\s+(?:-|to|until|through|and)\s+")
_NUMERIC_DATE = re.compile(r"(\d{1,4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,4})日?")


def readings(text: str, value_type: str) -> set[Any]:
    """Every canonical value that a text may stand for: none if it cannot be read, several if it is ambiguous."""
    text = text.strip().casefold().replace("−", "-")
    if value_type == "boolean":
        return {_BOOLEANS[text]} if text in _BOOLEANS else set()
    return _numbers(text) if value_type == "number" else _dates(text)


def _numbers(text: str) -> set[Any]:
    match = _NUMBER.fullmatch(text)
    if not match:
        return set()
    digits = re.sub(r"[ '’]", "", match[3])
    # The browser's locale is English, so a comma before three digits groups them.
    if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d*)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"\d{1,3}(\.\d{3})*,\d+|\d+,\d+|\d{1,3}(\.\d{3}){2,}", digits):
        digits = digits.replace(".", "").replace(",", ".")
    if not re.fullmatch(r"\d*\.?\d*", digits):
        return set()
    return {Decimal(f"{match[1] or match[2]}{digits}{match[4] or ''}") * _SCALES.get(match[5], 1)}


def _dates(text: str) -> set[Any]:
    orders: list[tuple[Any, Any, Any]] = []
    if match := _NUMERIC_DATE.fullmatch(text):
        first, middle, last = match.groups()
        orders = [(first, middle, last)] if len(first) == 4 else [(last, first, middle), (last, middle, first)]
    elif (parts := _worded_parts(text)) and all(parts):
        orders = [parts]
    found = set()
    for year, month, day in orders:
        with suppress(ValueError):
            if len(year) == 4:
                found.add(date(int(year), int(month), int(day)))
    return found


def _worded_parts(text: str) -> tuple[str, str, str] | None:
    """(year, month, day) of a date such as "15 Nov 2025"; a part that is left out is empty."""
    months = [str(MONTHS.index(word[:3]) + 1) for word in re.findall(r"[a-z]{3,}", text) if word[:3] in MONTHS]
    years, days = re.findall(r"(?<!\d)\d{4}(?!\d)", text), re.findall(r"(?<!\d)\d{1,2}(?!\d)", text)
    if max(map(len, (months, years, days))) > 1:
        return None
    return "".join(years), "".join(months), "".join(days)


def range_ends(text: str, value_type: str) -> list[str] | None:
    """The two ends of a range printed as one text. In "1 Oct - 31 Dec 2025" the first end borrows the year."""
    ends = _RANGE_SEPARATOR.split(text.strip())
    if len(ends) == 1 and value_type == "number":
        ends = re.split(r"(?<=[\d%k])-", text.strip())
    if len(ends) != 2:
        return None
    if value_type == "date" and not readings(ends[0], "date"):
        first, last = _worded_parts(ends[0].casefold()), _worded_parts(ends[1].casefold())
        if first and last and first[2] and last[0] and (first[1] or last[1]):
            ends = [f"{mine[0] or last[0]}-{mine[1] or first[1] or last[1]}-{mine[2]}" for mine in (first, last)]
    return ends
