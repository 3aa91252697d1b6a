"""Seeded rows for each dashboard, and the filter over them."""

import math
import random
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
    rows: list[Row] = []
    for offset in range((LAST_DAY - FIRST_DAY).days + 1):
        day = FIRST_DAY + timedelta(offset)
        trend = 0.75 + offset / 1100 + 0.15 * math.sin(phase + offset / 40)
        for group in rng.choices(GROUPS[layout.group], weights=[9, 7, 5, 3, 2], k=_ROWS_A_DAY):
            value = math.ceil(layout.typical * trend * rng.lognormvariate(0, 0.6))
            row = {"date": day.isoformat(), "group": group, "value": value}
            for position, variable in enumerate(dashboard.variables.values()):
                # The first variable's options take turns, so that each has rows on every day.
                turn = len(rows) if position == 0 else rng.randrange(10_000)
                row[variable.name] = _field(variable, day, value, turn)
            rows.append(row)
    return rows


def _field(variable: Variable, day: date, value: int, turn: int) -> Any:
    if variable.name == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    if variable.is_time:
        return day.isoformat()
    if variable.name == "amount":
        return value
    if variable.type == "boolean":
        return turn % 3 == 0
    if variable.type.startswith("number"):
        return turn % 101
    choices = list(variable.options) or _SUBJECTS
    return choices[turn % len(choices)]


def filter_rows(dashboard: Dashboard, state: State) -> list[Row]:
    rows = all_rows(dashboard)
    for name, wanted in state.items():
        if wanted is not None:
            variable = dashboard.variables[name]
            rows = [row for row in rows if _keeps(variable, wanted, row[name])]
    return rows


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
