"""What each chart of a Superset dashboard last asked the server for, and the rows that it got."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.observation import Exchange, Query, Rows
from navcheck.products.base import LinkContext
from navcheck.products.superset import times
from navcheck.products.superset.masks import conditions, part, queried

_MOST_ROWS = 2000
# In a reply's `coltypes`. Such a column holds epoch milliseconds, with no time zone.
_TIME_COLUMN = 2
_EPOCH = datetime(1970, 1, 1)


class _Unknown(Exception):
    """The request and its reply do not show what the chart did with a variable."""


@dataclass(frozen=True)
class _Chart:
    # What the dashboard's filters added to the request, without the chart's own conditions.
    added: dict[str, Any]
    queries: list[dict[str, Any]]
    # One for each query. None at all where the query failed, or where its result comes later by another request.
    results: list[dict[str, Any]]

    def always_lists(self, key: str, column: Any) -> bool:
        """Whether every result has the column under `key`, which is "applied_filters" or "rejected_filters"."""
        return bool(self.results) and all(
            any(one.get("column") == column for one in _objects(result, key)) for result in self.results
        )


def last_queries(exchanges: Sequence[Exchange], context: LinkContext) -> dict[str, Query]:
    """Each chart's last query, by its slice id. An unfiltered one can come first."""
    last = {}
    for exchange in exchanges:
        request = _parsed(exchange.body)
        # A filter's request for its options has no slice id.
        if slice_id := part(request, "form_data").get("slice_id"):
            last[str(slice_id)] = request, exchange.reply
    return {slice_id: _query(request, _parsed(reply), context) for slice_id, (request, reply) in last.items()}


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _objects(data: Any, key: str) -> list[dict[str, Any]]:
    """The objects in the list under a key."""
    found = data.get(key) if isinstance(data, dict) else None
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def _query(request: Any, reply: Any, context: LinkContext) -> Query:
    added = part(request["form_data"], "extra_form_data")
    chart = _Chart(added, _objects(request, "queries"), _objects(reply, "result"))
    asked = {}
    for variable in context.variables:
        with suppress(_Unknown):
            asked[variable.name] = _asked(chart, variable, context)
    return Query(asked=asked, rows=_rows(chart))


def _column(variable: Variable) -> str | None:
    """The column that a variable filters. A time range has none: each chart applies it to a column of its own."""
    return None if variable.type == "daterange" else variable.column or variable.name


def _asked(chart: _Chart, variable: Variable, context: LinkContext) -> Any:
    column = _column(variable)
    applied = _applied_conditions(chart, column, is_guess=not variable.column) if column else _applied_time_range(chart)
    if not applied:
        return None
    if any(other.name != variable.name and _column(other) == column for other in context.variables):
        raise _Unknown  # a query does not say which filter a condition came from
    try:
        return queried(applied, variable, context.today)
    except ValueError:
        # Such as NOT IN. It equals no value of the variable, and is quoted as it is.
        return applied


def _applied_conditions(chart: _Chart, column: str, *, is_guess: bool) -> dict[str, Any]:
    """The dashboard's conditions on a column that reached the SQL, as an `extraFormData`."""
    added = conditions(chart.added)
    own = [one for one in added if one.get("col") == column]
    if not own and added and is_guess:
        raise _Unknown
    sent = [one in conditions(query) for query in chart.queries for one in own]
    if not own or chart.always_lists("rejected_filters", column):
        return {}
    if not (sent and all(sent) and chart.always_lists("applied_filters", column)):
        raise _Unknown
    return {"filters": own}


def _applied_time_range(chart: _Chart) -> dict[str, Any]:
    """The dashboard's time range if it reached the SQL, as an `extraFormData`."""
    time_range = chart.added.get("time_range")
    if time_range in (None, "", times.NO_FILTER):
        return {}

    def takes_it(query: dict[str, Any]) -> bool:
        # The range replaces the value of the chart's own time condition. A chart with none may drop it in silence.
        columns = [one.get("col") for one in conditions(query) if one.get("op") == "TEMPORAL_RANGE"]
        is_applied = any(chart.always_lists("applied_filters", column) for column in columns)
        return is_applied and query.get("time_range") == time_range

    if not (chart.queries and all(map(takes_it, chart.queries))):
        raise _Unknown
    return {"time_range": time_range}


def _rows(chart: _Chart) -> Rows | None:
    """The first result's rows. Further results hold totals, or a second series."""
    if not (chart.results and chart.queries):
        return None
    result, limit = chart.results[0], chart.queries[0].get("row_limit")
    names, types, records = result.get("colnames"), result.get("coltypes"), _objects(result, "data")
    if not (isinstance(names, list) and isinstance(types, list) and len(names) == len(types)):
        return None
    columns = [(str(name), kind == _TIME_COLUMN) for name, kind in zip(names, types, strict=True)]
    # The limit counts the rows of the SQL, which a pivot then makes fewer.
    is_cut = len(records) > _MOST_ROWS or (bool(limit) and limit in (len(records), result.get("sql_rowcount")))
    return Rows(
        source="query",
        columns=[[name] for name, _ in columns],
        cells=[[_cell(record.get(name), is_time) for name, is_time in columns] for record in records[:_MOST_ROWS]],
        complete=not is_cut and len(chart.results) == 1,
    )


def _cell(value: Any, is_time: bool) -> Any:
    if is_time and isinstance(value, int | float):
        with suppress(OverflowError, ValueError):
            return (_EPOCH + timedelta(milliseconds=value)).isoformat().removesuffix("T00:00:00")
    return json.dumps(value) if isinstance(value, list | dict) else value
