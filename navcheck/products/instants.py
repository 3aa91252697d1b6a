"""Instants and periods in links, as the calendar days that cases speak of."""

from calendar import SUNDAY, monthrange
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import TypeVar, get_args

from navcheck.model.periods import Weekday

WEEKDAYS: tuple[str, ...] = get_args(Weekday)
_Day = TypeVar("_Day", bound=date)
_LAST_SECOND = time(23, 59, 59)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def whole_day(instant: datetime, timezone: tzinfo, *, last: bool = False) -> date | None:
    """The day that starts at this instant or, with `last`, ends at it. None for an instant inside a day."""
    local = instant.astimezone(timezone) if instant.tzinfo else instant
    if last:
        return local.date() if local.time() >= _LAST_SECOND else None
    # Where the clocks skip midnight, the day starts later.
    start = day_start(local.date(), timezone) if instant.tzinfo else datetime.combine(local, time.min)
    return local.date() if not instant - start else None


def day_start(day: date, timezone: tzinfo) -> datetime:
    return datetime.combine(day, time.min, timezone).astimezone(UTC)


def shifted(day: _Day, count: int, unit: str) -> _Day:
    """Move a day by `count` days, weeks, months, quarters or years. 31 January plus a month is February's last day."""
    if unit not in _MONTHS_IN:
        return day + timedelta(days=count * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS_IN[unit], 12)
    return day.replace(year=year, month=month + 1, day=min(day.day, monthrange(year, month + 1)[1]))


def period_start(day: date, unit: str, *, week_starts: int = SUNDAY) -> date:
    """The first day of the period that holds this one."""
    if unit in _MONTHS_IN:
        return date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    return day - timedelta(days=(day.weekday() - week_starts) % 7 if unit == "week" else 0)
