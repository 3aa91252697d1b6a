"""Grafana's `from`, `to`, `time`, `time.window` and `timezone`. What it ignores or misreads raises ValueError."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from navcheck.model.text import quote
from navcheck.model.values import Kind, canonical
from navcheck.products.base import Inexpressible, LinkContext
from navcheck.products.instants import day_start, period_start, shifted, whole_day

Keys = Mapping[str, list[str]]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY, _TICK = timedelta(days=1), timedelta(milliseconds=1)
# Grafana picks the form by the text's length. At any other length it takes the leading digits for milliseconds.
_FORMS = {
    8: r"\d{8}",
    15: r"\d{8}T\d{6}",
    19: r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d",
    24: r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3}Z|[+-]\d{4})",
}
_STEP = re.compile(r"(?:([+-])(\d{0,5})|/1?)(f?)([yQMwdhms])", re.ASCII)
_CALENDAR_UNITS = {"y": "year", "Q": "quarter", "M": "month", "w": "week", "d": "day"}
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "M": 2592000, "y": 31536000}


def has_window(keys: Keys) -> bool:
    return any(keys.get("from", ())) or any(keys.get("to", ())) or _is_centred(keys)


def _is_centred(keys: Keys) -> bool:
    return all(keys.get(key, [""])[0] for key in ("time", "time.window"))


def read_days(keys: Keys, context: LinkContext) -> list[str | None]:
    """[first, last]. An end that is not on a day's edge is given as a text that no date equals."""
    try:
        if context.today is None and any("now" in text for key in ("from", "to") for text in keys.get(key, ())):
            raise ValueError("the link's time is relative, and no date is known to resolve it against")
        today = context.today or _EPOCH.date()
        # The time of day is unknown, so an end counts only if it is the same all day long.
        early, late = (
            window(keys, now, context.timezone)
            for now in (day_start(today, context.timezone), day_start(today + _DAY, context.timezone) - _TICK)
        )
        first, last = (
            _day_at(early[end], context.timezone, last=end == 1) if early[end] == late[end] else keys[key][0]
            for end, key in enumerate(("from", "to"))
        )
    except OverflowError:
        raise ValueError("the link's time range lies outside the calendar") from None
    return [first, None if last == "now" else last]


def _day_at(instant: datetime, timezone: tzinfo, *, last: bool) -> str:
    day = whole_day(instant, timezone, last=last)
    if last and not day and (following := whole_day(instant, timezone)):
        day = following - _DAY
    return str(day) if day else _iso(instant)


def window(keys: Keys, now: datetime, timezone: tzinfo) -> tuple[datetime, datetime]:
    """`timezone` stands for the viewer's."""
    if _is_centred(keys):
        centre, half = _centre(keys["time"][0], timezone), _duration(keys["time.window"][0]) / 2
        return centre - half, centre + half
    zone = _zone(keys.get("timezone", []), timezone)
    ends = []
    for key in ("from", "to"):
        texts = keys.get(key, [""])
        if len(texts) > 1 or not texts[0]:
            raise ValueError(f"the link has no single `{key}`, so the dashboard's saved one applies")
        text = texts[0]
        ends.append(_relative(text, now, zone, round_up=key == "to") if text.startswith("now") else _absolute(text))
    return ends[0], ends[1]


def _zone(texts: list[str], viewers: tzinfo) -> tzinfo:
    if len(texts) != 1 or texts[0] in ("", "browser"):
        return viewers
    try:
        return UTC if texts[0].lower() == "utc" else ZoneInfo(texts[0])
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{quote(texts[0])} is not a time zone") from None


def _absolute(text: str) -> datetime:
    if len(text) not in _FORMS:
        if re.fullmatch(r"-?\d{1,16}", text, re.ASCII):
            return _EPOCH + int(text) * _TICK
        if re.match(r"\d{4}-", text):
            raise ValueError(f"Grafana takes {quote(text)} for {text[:4]} milliseconds, which is in 1970")
    elif re.fullmatch(_FORMS[len(text)], text, re.ASCII):
        instant = datetime.fromisoformat(text)
        return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)
    raise ValueError(f"{quote(text)} is not one of Grafana's forms of time")


def _relative(text: str, now: datetime, zone: tzinfo, *, round_up: bool) -> datetime:
    steps = re.sub(r"\s", "", text.removeprefix("now"))
    if _STEP.sub("", steps):
        raise ValueError(f"{quote(text)} is not one of Grafana's forms of time")
    for sign, digits, fiscal, unit in _STEP.findall(steps):
        if sign:
            count = int(sign + (digits or "1"))
            if unit in _CALENDAR_UNITS:
                now = shifted(now.astimezone(zone), count, _CALENDAR_UNITS[unit]).astimezone(UTC)
            else:
                now += timedelta(seconds=count * _SECONDS[unit])
        elif not fiscal or unit in "yQ":
            now = _rounded(now, unit, zone, up=round_up)
    return now


def _rounded(instant: datetime, unit: str, zone: tzinfo, *, up: bool) -> datetime:
    local = instant.astimezone(zone)
    if period := _CALENDAR_UNITS.get(unit):
        first = period_start(local.date(), period)
        return day_start(shifted(first, 1, period), zone) - _TICK if up else day_start(first, zone)
    length = timedelta(seconds=_SECONDS[unit])
    start = instant - (local.replace(tzinfo=UTC) - _EPOCH) % length
    return start + length - _TICK if up else start


def _centre(text: str, viewers: tzinfo) -> datetime:
    """Unlike `from` and `to`, `time` is read by the browser's own date parser."""
    if re.fullmatch(r"\d{7,16}", text, re.ASCII):
        return _EPOCH + int(text) * _TICK
    if not re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+(Z|[+-]\d\d:?\d\d)?)?", text, re.ASCII):
        raise ValueError(f"the `time` {quote(text)} is neither milliseconds nor an ISO date")
    instant = datetime.fromisoformat(text)
    return instant.replace(tzinfo=instant.tzinfo or (UTC if len(text) == 10 else viewers)).astimezone(UTC)


def _duration(text: str) -> timedelta:
    match = re.fullmatch(r"(\d{1,16})(ms|[smhdwMy])?", text, re.ASCII)
    if not match:
        raise ValueError(f"the `time.window` {quote(text)} is not a duration")
    return int(match[1]) * timedelta(seconds=_SECONDS[match[2] or "ms"])


def write_days(value: Any, timezone: tzinfo) -> dict[str, str]:
    ends = canonical(value, Kind("daterange"))
    if not isinstance(ends, tuple) or not isinstance(ends[0], date):
        raise Inexpressible("a Grafana time range always has a start")
    try:
        end = _iso(day_start(ends[1] + _DAY, timezone) - _TICK) if ends[1] else "now"
        return {"from": _iso(day_start(ends[0], timezone)), "to": end}
    except OverflowError:
        raise Inexpressible("the time range lies outside the calendar") from None


def _iso(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
