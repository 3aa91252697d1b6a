"""Fits a request's constraints to one dashboard's variables."""

from calendar import monthrange
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

from navcheck.demo._catalog import VARIABLES, Dashboard, State, Variable
from navcheck.demo._search.text import Constraint


@dataclass(frozen=True)
class Unresolved:
    name: str
    value: str
    reason: str


class _DoesNotFit(Exception):
    """The dashboard has the variable, but the variable cannot hold what was asked."""


def variable_for(dashboard: Dashboard, name: str) -> Variable | None:
    if name == "time":
        return next((variable for variable in dashboard.variables.values() if variable.is_time), None)
    return dashboard.variables.get(name)


def bind(dashboard: Dashboard, constraints: list[Constraint]) -> tuple[State, list[Unresolved]]:
    """Every constraint ends up in the bindings or among the unresolved."""
    by_name = defaultdict(list)
    for constraint in constraints:
        by_name[constraint.name].append(constraint)
    bindings: State = {}
    unresolved = []
    for name, group in by_name.items():
        variable = variable_for(dashboard, name)
        reported_as = variable.name if variable else name
        unresolved += [Unresolved(reported_as, c.text, c.problem) for c in group if c.problem]
        if not (understood := [c for c in group if not c.problem]):
            continue
        try:
            if variable is None:
                label = VARIABLES[name].label.lower() if name in VARIABLES else name
                raise _DoesNotFit(f"{dashboard.title} has no {label} filter.")
            bindings[variable.name] = _value(variable, [c.value for c in understood])
        except _DoesNotFit as reason:
            unresolved += [Unresolved(reported_as, c.text, str(reason)) for c in understood]
    return bindings, unresolved


def _value(variable: Variable, asked: list[Any]) -> Any:
    distinct = [value for index, value in enumerate(asked) if value not in asked[:index]]
    if variable.multi:
        return distinct
    if len(distinct) > 1:
        raise _DoesNotFit(f"{variable.label} takes one value at a time.")
    value = distinct[0]
    if variable.is_time:
        value = _time(variable, *value)
    elif variable.type == "number":
        value, highest = value
        if highest is not None:
            raise _DoesNotFit(f"{variable.label} sets a lower bound only.")
    if variable.options and value not in variable.options:
        raise _DoesNotFit(f"{variable.label} can be one of {', '.join(variable.options.values())}.")
    return value


def _time(variable: Variable, first: date | None, last: date | None) -> Any:
    if variable.type == "daterange":
        return [day.isoformat() if day else None for day in (first, last)]
    if variable.type == "date":
        if first and first == last:
            return first.isoformat()
        raise _DoesNotFit("This dashboard shows one day at a time.")
    if first and last and first.day == 1 and first.month % 3 == 1 and _is_quarter_end(first, last):
        return f"{first.year}-Q{last.month // 3}"
    raise _DoesNotFit("This dashboard shows one whole quarter at a time.")


def _is_quarter_end(first: date, last: date) -> bool:
    return (last.year, last.month) == (first.year, first.month + 2) and last.day == monthrange(last.year, last.month)[1]
