"""Periods that are named from today, such as "last quarter", as days on a site's own calendar."""

import re
from datetime import date, timedelta
from typing import Literal, NamedTuple, get_args

from navcheck.model.text import quote

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_UNIT = "week|month|quarter|year"
_PERIOD = re.compile(
    r"today|yesterday|last (?P<days>[1-9]\d{0,3}) days?"
    rf"|(?P<which>this|last) (?P<unit>{_UNIT})|(?P<begun>{_UNIT}) to date",
    re.ASCII,
)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAY = timedelta(days=1)


def is_period(text: str) -> bool:
    return _parsed(text) is not None


def checked_period(text: str) -> str:
    if not (isinstance(text, str) and is_period(text)):
        forms = '"today", "yesterday", "last 30 days", "this week", "last quarter" or "year to date"'
        raise ValueError(f"{quote(text)} is no period. Write one such as {forms}")
    return text


def _parsed(text: str) -> re.Match[str] | None:
    return _PERIOD.fullmatch(" ".join(text.casefold().split()))


class Calendar(NamedTuple):
    # The month in which a year, and so its first quarter, starts.
    fiscal_year_start: int = 1
    week_start: Weekday = "monday"

    def days_of(self, period: str, today: date) -> tuple[date, date]:
        """The first and last day of a period. Raises ValueError if it is none, or lies outside the calendar."""
        found = _parsed(checked_period(period))
        assert found is not None
        try:
            if unit := found["unit"]:
                return self.whole(unit, today, back=found["which"] == "last")
            if unit := found["begun"]:
                return self.whole(unit, today)[0], today
            last = today - _DAY * (found[0] == "yesterday")
            return last - _DAY * (int(found["days"] or 1) - 1), last
        except OverflowError as error:
            raise ValueError(str(error)) from None

    def whole(self, unit: str, day: date, back: int = 0) -> tuple[date, date]:
        """The week, month, quarter or year that holds a day, or the one so many before it."""
        if unit == "week":
            first = day - _DAY * ((day.weekday() - get_args(Weekday).index(self.week_start)) % 7 + 7 * back)
            return first, first + 6 * _DAY
        length, month = _MONTHS_IN[unit], day.year * 12 + day.month - 1
        start = month - (month - self.fiscal_year_start + 1) % length - back * length
        first, after = (date(one // 12, one % 12 + 1, 1) for one in (start, start + length))
        return first, after - _DAY
