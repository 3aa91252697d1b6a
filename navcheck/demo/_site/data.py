"""Seeded rows for each dashboard, and the filter over them."""

import math
import random
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from typing import Any, TypeAlias

from navcheck.demo._catalog import Dashboard, State, Variable
from navcheck.demo._site.layout import GROUPS, LAYOUTS

Row: TypeAlias = dict[str, Any]

FIRST_DAY, LAST_DAY = date(2025, 1, 1), date(2026, 6, 30)
_ROWS_A_DAY = 15
_SUBJECTS = ["Login fails", "Invoice is wrong", "Export is slow", "Refund request", "API timeout", "Password reset"]


@cache
def all_rows(dashboard: Dashboard) -> list[Row]:
    layout = LAYOUTS[dashboard.slug]
    rng = random.Random(dashboard.slug)
    phase = rng.uniform(0, math.tau)
    (first_name, first_field), *others = ((name, _field(one)) for name, one in dashboard.variables.items())
    rows: list[Row] = []
    for offset in range((LAST_DAY - FIRST_DAY).days + 1):
        day = (FIRST_DAY + timedelta(offset)).isoformat()
        usual = layout.typical * (0.75 + offset / 1100 + 0.15 * math.sin(phase + offset / 40))
        for group in rng.choices(GROUPS[layout.group], weights=[9, 7, 5, 3, 2], k=_ROWS_A_DAY):
            row = {"date": day, "group": group, "value": math.ceil(usual * rng.lognormvariate(0, 0.6))}
            # The first variable's options take turns, so that each has rows on every day.
            row[first_name] = first_field(row, len(rows))
            for name, field in others:
                row[name] = field(row, rng.randrange(10_000))
            rows.append(row)
    return rows


def _field(variable: Variable) -> Callable[[Row, int], Any]:
    """How a row gets this variable's field, from its date and value and a number to choose by."""
    if variable.name == "quarter":
        return lambda row, turn: _quarter(row["date"])
    if variable.is_time:
        return lambda row, turn: row["date"]
    if variable.name == "amount":
        return lambda row, turn: row["value"]
    if variable.type == "boolean":
        return lambda row, turn: turn % 3 == 0
    if variable.type.startswith("number"):
        return lambda row, turn: turn % 101
    choices = list(variable.options) or _SUBJECTS
    return lambda row, turn: choices[turn % len(choices)]


@cache
def _quarter(day: str) -> str:
    return f"{day[:4]}-Q{(int(day[5:7]) + 2) // 3}"


def filter_rows(dashboard: Dashboard, state: State) -> list[Row]:
    rows = all_rows(dashboard)
    for name, wanted in state.items():
        if wanted is not None:
            variable = dashboard.variables[name]
            kept = {field for field in _fields(dashboard, name) if _keeps(variable, wanted, field)}
            rows = [row for row in rows if row[name] in kept]
    return rows


@cache
def _fields(dashboard: Dashboard, name: str) -> set[Any]:
    return {row[name] for row in all_rows(dashboard)}


def _keeps(variable: Variable, wanted: Any, field: Any) -> bool:
    if variable.multi:
        return field in wanted
    if variable.is_range:
        first, last = wanted
        return (first is None or first <= field) and (last is None or field <= last)
    match variable.name:
        case "include_trials":
            return bool(wanted or not field)
        case "escalated":
            return bool(field or not wanted)
        case "subject":
            return wanted.casefold() in field.casefold()
        case "min_probability" | "min_seats":
            return bool(field >= wanted)
    return bool(field == wanted)
