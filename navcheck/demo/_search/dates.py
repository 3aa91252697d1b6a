"""Finds the days, months, quarters and ranges that a request names."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import TypeAlias

from navcheck.demo._search.text import Constraint, Text, words
from navcheck.demo._search.vocabulary import NEGATION

Span: TypeAlias = tuple[date, date]
Reader: TypeAlias = Callable[[re.Match[str], date], Span]

_DAY = timedelta(1)
_MONTHS = [
    "jan(?:uary?)?", "feb(?:ruary?)?", "mar(?:ch|z)?", "apr(?:il)?", "ma[yi]", "jun[ei]?", "jul[yi]?",
    "aug(?:ust)?", "sep(?:t|tember)?", "o[ck]t(?:ober)?", "nov(?:ember)?", "de[cz](?:ember)?",
]  # fmt: skip
_ORDINALS = ["first|erste[ns]?", "second|zweite[ns]?", "third|dritte[ns]?", "fourth|vierte[ns]?"]
_UNITS = ["days?|tag(?:en?)?", "weeks?|wochen?", "months?|monat(?:en?)?", "quarters?|quartal", "years?|jahr(?:en?)?"]
_SHIFTS = ["last|previous|prior|letzte[nmsr]?|vorige[nmsr]?", "this|current|diese[nmsr]?", "next|nachste[nmsr]?"]
_NEAR_DAYS = ["yesterday|gestern", "today|heute", "tomorrow|morgen"]
_MONTHS_IN_UNIT = {2: 1, 3: 3, 4: 12}  # by position in _UNITS


def _any(name: str, patterns: list[str]) -> str:
    return f"(?P<{name}>{'|'.join(patterns)})"


def _index(patterns: list[str], word: str) -> int:
    return next(index for index, pattern in enumerate(patterns) if re.fullmatch(pattern, word))


def _months(year: int, month: int, count: int) -> Span:
    """`count` whole months from this one. The month may lie outside 1 to 12."""
    first, after = (date(year + (m - 1) // 12, (m - 1) % 12 + 1, 1) for m in (month, month + count))
    return first, after - _DAY


def _calendar(match: re.Match[str], today: date) -> Span:
    """A day, month, quarter or year. With no year, it is the latest one that has begun."""
    parts = match.groupdict()
    month, count = 1, 12
    if name := parts.get("month"):
        month, count = int(name) if name.isdigit() else _index(_MONTHS, name) + 1, 1
    elif name := parts.get("quarter"):
        month, count = 3 * (int(name) - 1 if name.isdigit() else _index(_ORDINALS, name)) + 1, 3
    day = int(parts.get("day") or 1)
    year = int(parts["year"]) if parts["year"] else today.year - ((month, day) > (today.month, today.day))
    first = date(year, month, day)
    return (first, first) if parts.get("day") else _months(year, month, count)


def _relative(match: re.Match[str], today: date) -> Span:
    shift, unit = _index(_SHIFTS, match["shift"]) - 1, _index(_UNITS, match["unit"])
    if size := _MONTHS_IN_UNIT.get(unit):
        return _months(today.year, today.month - (today.month - 1) % size + shift * size, size)
    days = 7 if unit else 1
    first = today + timedelta(shift * days - today.weekday() % days)
    return first, first + timedelta(days - 1)


def _trailing(match: re.Match[str], today: date) -> Span:
    count, unit = int(match["count"]), _index(_UNITS, match["unit"])
    if size := _MONTHS_IN_UNIT.get(unit):
        first, last = _months(today.year, today.month - count * size, 1)
        return first + timedelta(min(today.day, last.day)), today
    return today - timedelta(count * (7 if unit else 1) - 1), today


def _near_day(match: re.Match[str], today: date) -> Span:
    day = today + timedelta(_index(_NEAR_DAYS, match[0]) - 1)
    return day, day


_YEAR = r"(?P<year>(?:19|20)\d\d)"
_OF_YEAR = rf"(?:(?:,? | of |[-/]){_YEAR})?"
_MONTH = _any("month", _MONTHS)
_DAY_NUMBER = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"

# Longer forms come first, as each phrase is read once.
_FORMS: list[tuple[str, Reader]] = [
    (rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _calendar),
    (rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}", _calendar),
    (rf"{_YEAR}[- ]?q(?P<quarter>[1-4])(?! (?:19|20)\d\d)", _calendar),
    (rf"q(?P<quarter>[1-4]){_OF_YEAR}", _calendar),
    (rf"{_any('quarter', [*_ORDINALS, '[1-4]'])}(?:st|nd|rd|th|\.)? (?:quarter|quartal){_OF_YEAR}", _calendar),
    (rf"{_DAY_NUMBER} (?:of )?{_MONTH}{_OF_YEAR}", _calendar),
    (rf"{_MONTH} {_DAY_NUMBER}{_OF_YEAR}", _calendar),
    (rf"(?!may (?:i|we|be)\b){_MONTH}{_OF_YEAR}", _calendar),
    (rf"(?:last|past|letzten) (?P<count>[1-9]\d*) {_any('unit', _UNITS)}", _trailing),
    (rf"{_any('shift', _SHIFTS)} {_any('unit', _UNITS)}", _relative),
    ("|".join(_NEAR_DAYS), _near_day),
    (_YEAR, _calendar),
]


def read_dates(text: Text, today: date) -> Iterator[Constraint]:
    """Each value is the first and the last day, with None for an open end."""
    found: list[tuple[re.Match[str], Reader]] = []
    for pattern, reader in _FORMS:
        for match in words(pattern).finditer(text.rest):
            text.take(*match.span())
            found.append((match, reader))
    found.sort(key=lambda item: item[0].start())
    while found:
        phrases = [found.pop(0)]
        start, end = phrases[0][0].span()
        between = "|and|und" if text.preceded_by("(?:between|zwischen) ", start) else ""
        if found and re.fullmatch(rf" ?(?:to|through|until|bis|-|–{between}) ?", text.rest[end : found[0][0].start()]):
            phrases.append(found.pop(0))
            end = phrases[1][0].end()
        lead = text.preceded_by(rf"({'|'.join(_OPEN_ENDS)}|{NEGATION}) (?:the |dem |in )?", start)
        written = text.take(lead.start() if lead else start, end)
        if lead and lead[1] not in _OPEN_ENDS:
            yield Constraint("time", written, problem="A filter can keep a time, but not leave one out.")
            continue
        try:
            span = _span(phrases, today)
            yield Constraint("time", written, _OPEN_ENDS[lead[1]](*span) if lead else span)
        except (ValueError, OverflowError):
            yield Constraint("time", written, problem="The calendar has no such day or range.")


def _span(phrases: list[tuple[re.Match[str], Reader]], today: date) -> Span:
    (opening, read_opening), (closing, read_closing) = phrases[0], phrases[-1]
    last = read_closing(closing, today)[1]
    # In "March to May 2025", March takes its year from the end of the range.
    first = read_opening(opening, last if read_opening is _calendar else today)[0]
    if first > last:
        raise ValueError("the range runs backwards")
    return first, last


_OPEN_ENDS: dict[str, Callable[[date, date], tuple[date | None, date | None]]] = {
    **dict.fromkeys(["since", "seit", "ab"], lambda first, last: (first, None)),
    **dict.fromkeys(["after"], lambda first, last: (last + _DAY, None)),
    **dict.fromkeys(["until", "bis"], lambda first, last: (None, last)),
    **dict.fromkeys(["before", "vor"], lambda first, last: (None, first - _DAY)),
}
