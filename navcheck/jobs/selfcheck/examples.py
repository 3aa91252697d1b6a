"""Values that satisfy an expectation, and values that do not."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.matchers import plain_values
from navcheck.model.patterns import text_matching
from navcheck.model.values import Kind, canonical, infer_kind, members
from navcheck.scoring.answers.expectations import satisfies

_SAMPLES: dict[str, list[Any]] = {
    "string": ["some value", "7"],
    "number": [7, 1234.5],
    "boolean": [True, False],
    "date": ["2001-02-03", "1999-12-31"],
    "daterange": [["2001-02-03", "2001-04-05"], ["1999-01-01", "1999-12-31"]],
    "numberrange": [[7, 77], [1, 2]],
}


class NoExample(Exception):
    pass


def candidates(variable: Variable | None, kind: Kind) -> Iterator[Any]:
    for value in (*(option.value for option in (variable.options if variable else ())), *_SAMPLES[kind.type]):
        yield [value] if kind.multi else value


def right_value(name: str, expected: Any, variable: Variable | None) -> Any:
    if values := plain_values(expected):
        return values[0]
    kind = variable.kind if variable else Kind()
    made = expected.get("contains") if "matches" not in expected else text_matching(expected["matches"])
    pool = list(candidates(variable, kind))
    for value in (*pool[:-2], [made] if kind.multi else made, *pool[-2:]):
        if members(value) and satisfies(expected, value, variable):
            return value
    raise NoExample(f"no value could be found that satisfies what it expects of {name}")


def wrong_value(expected: Any, right: Any, variable: Variable | None) -> Any:
    """A valid value that does not satisfy the expectation, or None if no candidate fails it."""
    kind = variable.kind if variable else infer_kind(right)
    nearby = [str(date.fromisoformat(right) - timedelta(1))] if isinstance(canonical(right, kind), date) else []
    return next(
        (value for value in (*nearby, *candidates(variable, kind)) if not satisfies(expected, value, variable)), None
    )
