"""What each chart of a Superset dashboard last asked the server for, and the rows that it got."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.observation import Exchange, Query, Rows
from navcheck.products.base import LinkContext
from navcheck.products.json_parts import objects_in, part
from navcheck.products.superset import times
from navcheck.products.superset.masks import conditions, queried
from navcheck.products.superset.time_settings import GRAIN, KEYS, TIME_COLUMN, setting_key

# In a reply's `coltypes`. Such a column holds epoch milliseconds, with no time zone.
_TIME_TYPE = 2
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
    has_an_x_axis: bool

    def always_lists(self, key: str, column: Any) -> bool:
        """Whether every result has the column under `key`, which is "applied_filters" or "rejected_filters"."""
        return bool(self.results) and all(
            any(one.get("column") == column for one in objects_in(result.get(key))) for result in self.results
        )

    def answered(self) -> list[tuple[dict[str, Any], dict[str, Any]]]:
        """Each query with its result. Raises _Unknown unless all have one."""
        if not self.queries or len(self.queries) != len(self.results):
            raise _Unknown
        return list(zip(self.queries, self.results, strict=True))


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


def _query(request: Any, reply: Any, context: LinkContext) -> Query:
    form = request["form_data"]
    added = part(form, "extra_form_data")
    results = objects_in(part(reply).get("result"))
    chart = _Chart(added, objects_in(request.get("queries")), results, bool(form.get("x_axis")))
    asked = {}
    for variable in context.variables:
        with suppress(_Unknown):
            asked[variable.name] = _asked(chart, variable, context)
    return Query(asked=asked, rows=_rows(chart))


def _column(variable: Variable) -> str | None:
    """The column that a variable filters. A time range has none: each chart applies it to a column of its own."""
    if setting := setting_key(variable):
        return GRAIN if setting == KEYS[GRAIN] else TIME_COLUMN
    return None if variable.type == "daterange" else variable.column or variable.name


def _asked(chart: _Chart, variable: Variable, context: LinkContext) -> Any:
    if variable.column is False and not setting_key(variable):
        raise _Unknown  # it may work through a template, and leave no condition
    column = _column(variable)
    if column == GRAIN:
        applied = _applied_grain(chart)
    elif column == TIME_COLUMN:
        applied = _applied_time_column(chart)
    elif column:
        applied = _applied_conditions(chart, column, is_guess=not variable.column)
    else:
        applied = _applied_time_range(chart)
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

    def takes_it(query: dict[str, Any], result: dict[str, Any]) -> bool:
        # The range replaces the value of the chart's own time condition. A chart with none may drop it in silence.
        columns = [one.get("col") for one in conditions(query) if one.get("op") == "TEMPORAL_RANGE"]
        is_applied = any(chart.always_lists("applied_filters", column) for column in columns)
        # A chosen time column takes that condition's place, and the server then lists neither.
        is_applied = is_applied or (bool(query.get("granularity")) and _has_its_bounds_in_the_sql(result))
        return is_applied and query.get("time_range") == time_range

    if not all(takes_it(query, result) for query, result in chart.answered()):
        raise _Unknown
    return {"time_range": time_range}


def _time_bounds(result: dict[str, Any]) -> list[Any]:
    return [result[key] for key in ("from_dttm", "to_dttm") if result.get(key) is not None]


def _has_its_bounds_in_the_sql(result: dict[str, Any]) -> bool:
    days = [str(_cell(bound, is_time=True))[:10] for bound in _time_bounds(result)]
    return bool(days) and all(day in str(result.get("query")) for day in days)


def _gives_times(result: dict[str, Any]) -> bool:
    types = result.get("coltypes")
    return isinstance(types, list) and _TIME_TYPE in types


def _applied_grain(chart: _Chart) -> dict[str, Any]:
    """The time grain that the chart's rows are grouped by, if the dashboard sets one, as an `extraFormData`."""
    if not chart.added.get(KEYS[GRAIN]):
        return {}
    grains = []
    for query, result in chart.answered():
        # The server passes over the grain of an axis that is no time. An empty result does not give its types.
        if _gives_times(result) or not result.get("data"):
            grains += _grains_of(query)
    if any(grain != grains[0] for grain in grains):
        raise _Unknown
    return {KEYS[GRAIN]: grains[0]} if grains and grains[0] else {}


def _grains_of(query: dict[str, Any]) -> list[Any]:
    """The grain of each time axis. Every query also has one under `extras`, which few charts use."""
    grains = [one.get("timeGrain") for one in objects_in(query.get("columns")) if one.get("columnType") == "BASE_AXIS"]
    columns, time_column = query.get("columns"), query.get("granularity")
    if time_column and (query.get("is_timeseries") or (isinstance(columns, list) and time_column in columns)):
        grains.append(part(query, "extras").get(KEYS[GRAIN]))
    return grains


def _applied_time_column(chart: _Chart) -> dict[str, Any]:
    """The dashboard's time column if the chart's time range and time axis are on it, as an `extraFormData`.

    Superset puts it in those two places alone: a table that is grouped by another time column stays so.
    """
    column = chart.added.get(KEYS[TIME_COLUMN])
    if not column:
        return {}
    for query, result in chart.answered():
        has_an_axis = chart.has_an_x_axis or query.get("is_timeseries")
        uses_time = _time_bounds(result) or (has_an_axis and _gives_times(result))
        # For a column that the dataset lacks, the server takes its main one in silence.
        is_in_the_sql = re.search(rf"(?<!\w){re.escape(str(column))}(?!\w)", str(result.get("query")))
        if query.get("granularity") != column or (uses_time and not is_in_the_sql):
            raise _Unknown
    return {KEYS[TIME_COLUMN]: column}


def _rows(chart: _Chart) -> Rows | None:
    """The first result's rows. Further results hold totals, or a second series."""
    if not (chart.results and chart.queries):
        return None
    result, limit = chart.results[0], chart.queries[0].get("row_limit")
    names, types, records = result.get("colnames"), result.get("coltypes"), objects_in(result.get("data"))
    if not (isinstance(names, list) and isinstance(types, list) and len(names) == len(types)):
        return None
    columns = [(str(name), kind == _TIME_TYPE) for name, kind in zip(names, types, strict=True)]
    # The limit counts the rows of the SQL, which a pivot then makes fewer.
    is_cut = bool(limit) and limit in (len(records), result.get("sql_rowcount"))
    return Rows(
        source="query",
        columns=[[name] for name, _ in columns],
        cells=[[_cell(record.get(name), is_time) for name, is_time in columns] for record in records],
        complete=not is_cut and len(chart.results) == 1,
    )


def _cell(value: Any, is_time: bool) -> Any:
    if is_time and isinstance(value, int | float):
        with suppress(OverflowError, ValueError):
            return (_EPOCH + timedelta(milliseconds=value)).isoformat().removesuffix("T00:00:00")
    return json.dumps(value) if isinstance(value, list | dict) else value
