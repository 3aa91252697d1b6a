"""Describes a table in its database's own SQL, so that the judge can write statements without knowing the dialect."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, get_args
from uuid import UUID

from sqlalchemy import Dialect, String

from navcheck.model.source import ColumnKind, Grain, TableColumn, is_query

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?( ?(Z|[+-]\d\d:\d\d))?)?")
_MIDNIGHT = re.compile(r"([T ]00:00(:00(\.0+)?)?)?")

# {x} is a column, {zone} the site's time zone, and {day} a date.
_STANDARD = {
    "date": "cast({x} as date)",
    "timestamp": "cast({x} as timestamp)",
    "day in UTC": "cast({x} as date)",
    "day of timestamp": "cast(({x} at time zone 'UTC') at time zone '{zone}' as date)",
    "day of zoned": "cast({x} at time zone '{zone}' as date)",
    "day": "{day}",
    "week": "cast(date_trunc('week', {day}) as date)",
    "sunday_week": "cast(date_trunc('week', {day} + 1) as date) - 1",
    "month": "cast(date_trunc('month', {day}) as date)",
    "quarter": "cast(date_trunc('quarter', {day}) as date)",
    "year": "cast(date_trunc('year', {day}) as date)",
    "limit": "limit {rows}",
}
_MYSQL = {
    "timestamp": "cast({x} as datetime)",
    "day of timestamp": "date(convert_tz({x}, '+00:00', '{zone}'))",
    "week": "subdate({day}, weekday({day}))",
    "sunday_week": "subdate({day}, dayofweek({day}) - 1)",
    "month": "subdate({day}, dayofmonth({day}) - 1)",
    "quarter": "makedate(year({day}), 1) + interval quarter({day}) - 1 quarter",
    "year": "makedate(year({day}), 1)",
}
_FETCH = {"limit": "offset 0 rows fetch next {rows} rows only"}
_OWN_FORMS = {
    "sqlite": {
        "date": "date({x})",
        "timestamp": "datetime({x})",
        "day in UTC": "date({x})",
        # `database.py` gives SQLite this function.
        "day of timestamp": "local_date(datetime({x}), '{zone}')",
        "week": "date({day}, 'weekday 0', '-6 days')",
        "sunday_week": "date({day}, '+1 day', 'weekday 0', '-7 days')",
        "month": "date({day}, 'start of month')",
        "quarter": "date({day}, 'start of month', -((strftime('%m', {day}) - 1) % 3) || ' months')",
        "year": "date({day}, 'start of year')",
    },
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "mssql": _FETCH,
    "oracle": _FETCH,
}


def forms_of(dialect: Dialect) -> dict[str, str]:
    return _STANDARD | _OWN_FORMS.get(dialect.name, {})


def quoted(name: str, dialect: Dialect) -> str:
    # The preparer's own method also doubles "%", which `text()` would then double again.
    preparer = dialect.identifier_preparer
    return preparer.initial_quote + name.replace(preparer.final_quote, preparer.final_quote * 2) + preparer.final_quote


def from_clause(table: str, dialect: Dialect) -> str:
    """What follows `from` for a catalog's `table`: a query, or a name with any schema before it."""
    if is_query(table):
        return f"(\n{table}\n) given_table"
    parts = re.findall(r'"([^"]+)"|`([^`]+)`|([^."`]+)', table.strip())
    # Oracle and Snowflake keep a name that was written without quotes in capitals.
    as_kept = dialect.denormalize_name if dialect.requires_name_normalize else str
    return ".".join(quoted(first or second or as_kept(bare), dialect) for first, second, bare in parts)


def _kind_of(samples: Sequence[Any]) -> ColumnKind:
    """By its values, since a query's columns have no declared type, and SQLite's need not keep to theirs."""
    types = set(map(type, samples))
    if types == {bool}:
        return "boolean"
    if types and types <= {int, float, Decimal}:
        return "integer" if types == {int} else "number"
    if types == {datetime}:
        return "zoned" if samples[0].tzinfo else "timestamp"
    if types == {date} or (types == {str} and all(map(_DATE.fullmatch, samples))):
        return "date"
    if types == {str} and all(map(_TIMESTAMP.fullmatch, samples)):
        return "timestamp"
    return "text" if types and types <= {str, UUID, int, float} else "other"


def describe_column(name: str, samples: Sequence[Any], dialect: Dialect, zone: str) -> TableColumn:
    """`samples` are some of the column's values, none of them null."""
    kind, sql, forms = _kind_of(samples), quoted(name, dialect), forms_of(dialect)
    text_type = "char" if dialect.name in ("mysql", "mariadb") else String(4000).compile(dialect).lower()
    as_text = f"cast({sql} as {text_type})"
    if kind not in ("date", "timestamp", "zoned"):
        return TableColumn(name=name, kind=kind, sql=sql, as_text=as_text)
    # These are dates, as pandas and Oracle store them. As instants, they would fall on the day before in America.
    are_days = kind == "timestamp" and zone != "UTC" and all(_MIDNIGHT.fullmatch(str(one)[10:]) for one in samples)
    kind = "date" if are_days else kind
    comparable = forms[kind].format(x=sql) if are_days or isinstance(samples[0], str) else sql
    form = "day in UTC" if kind == "timestamp" and zone == "UTC" else f"day of {kind}"
    day = comparable if kind == "date" else forms[form].format(x=comparable, zone=zone)
    periods = [(grain, forms[grain].replace("{day}", day)) for grain in get_args(Grain)]
    return TableColumn(name=name, kind=kind, sql=sql, as_text=as_text, comparable=comparable, periods=periods)
