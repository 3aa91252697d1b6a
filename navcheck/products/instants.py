"""Instants in links, as the calendar days that cases speak of."""

from datetime import date, datetime, time, tzinfo

_LAST_SECOND = time(23, 59, 59)


def whole_day(instant: datetime, timezone: tzinfo, *, last: bool = False) -> date | None:
    """The day that starts at this instant or, with `last`, ends at it. None for an instant inside a day."""
    local = instant.astimezone(timezone) if instant.tzinfo else instant
    if last:
        return local.date() if local.time() >= _LAST_SECOND else None
    return local.date() if local.time() == time.min else None
