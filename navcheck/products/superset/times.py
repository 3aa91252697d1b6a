"""Superset's time ranges, whose end is excluded, as the first and last day that cases speak of."""

import re
from calendar import MONDAY
from datetime import date, timedelta
from typing import Any

from navcheck.model.text import quote
from navcheck.products.instants import period_start, shifted

NO_FILTER = "No filter"
_DAY = timedelta(days=1)
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_UNIT = "(day|week|month|quarter|year)"
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)([T ]00:00(:00(\.0+)?)?)?", re.ASCII)
_DATETIME = re.compile(r"""DATETIME\((["'])([^"']*)\1\)""", re.IGNORECASE)
_DATEADD = re.compile(rf"DATEADD\((DATETIME\([^()]*\)), *(-?\d{{1,6}}), *{_UNIT}\)", re.IGNORECASE)


def _start_of(day: date, unit: str) -> date:
    return period_start(day, unit, week_starts=MONDAY)


def _known(today: date | None) -> date:
    if today is None:
        raise ValueError
    return today


def _end(text: str, today: date | None) -> date | None:
    if not text:
        return None
    if found := _MIDNIGHT.fullmatch(text):
        return date.fromisoformat(found[1])
    if text.lower() in _NAMED_DAYS:
        return _known(today) + _NAMED_DAYS[text.lower()] * _DAY
    if found := _DATETIME.fullmatch(text):
        return _known(_end(found[2], today))
    if found := _DATEADD.fullmatch(text):
        return shifted(_known(_end(found[1], today)), int(found[2]), found[3].lower())
    raise ValueError


def _ends(text: str, today: date | None) -> tuple[date | None, date | None]:
    if " : " in text:
        start, _, end = text.partition(" : ")
        return _end(start.strip(), today), _end(end.strip(), today)
    day = _known(today)
    if found := re.fullmatch(rf"(Last|Next) (?:(\d{{1,6}}) )?{_UNIT}s?", text):
        count = int(found[2] or 1)
        return (shifted(day, -count, found[3]), day) if found[1] == "Last" else (day, shifted(day, count, found[3]))
    if found := re.fullmatch(rf"Current {_UNIT}", text):
        return _start_of(day, found[1]), shifted(_start_of(day, found[1]), 1, found[1])
    if found := re.fullmatch("previous calendar (week|month|quarter|year)", text):
        return shifted(_start_of(day, found[1]), -1, found[1]), _start_of(day, found[1])
    raise ValueError


def days(text: Any, today: date | None) -> list[str | None] | None:
    """[first, last], or None for no filter. ValueError says why the text is neither."""
    if text in (None, "", NO_FILTER):
        return None
    try:
        start, end = _ends(str(text), today)
        if start and end and start >= end:
            raise ValueError
        ends = [start, end - _DAY if end else None]
    except (ValueError, OverflowError):
        raise ValueError(f"the time range {quote(text)} cannot be read as one or more whole days") from None
    return [day.isoformat() if day else None for day in ends] if start or end else None


def time_range(first: date | None, last: date | None) -> str:
    return f"{first or ''} : {last + _DAY if last else ''}"
