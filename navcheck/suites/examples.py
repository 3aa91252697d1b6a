"""Values that satisfy an expectation, and values that do not."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.matchers import plain_values
from navcheck.model.values import Kind, canonical, infer_kind, members
from navcheck.scoring.expectations import satisfies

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
    made = expected.get("contains") if "matches" not in expected else _text_matching(_parser.parse(expected["matches"]))
    pool = list(candidates(variable, kind))
    for value in (*pool[:-2], [made] if kind.multi else made, *pool[-2:]):
        if members(value) and satisfies(expected, value, variable):
            return value
    raise NoExample(f"no value could be found that satisfies what it expects of {name}")


def wrong_value(expected: Any, right: Any, variable: Variable | None) -> Any:
    """A readable value that the expectation refuses; None when it takes them all."""
    kind = variable.kind if variable else infer_kind(right)
    nearby = [str(date.fromisoformat(right) - timedelta(1))] if isinstance(canonical(right, kind), date) else []
    return next(
        (value for value in (*nearby, *candidates(variable, kind)) if not satisfies(expected, value, variable)), None
    )


def _text_matching(pattern: Any) -> str:
    """A shortest text for a parsed pattern of the usual constructs. The caller checks it."""
    text = ""
    for operator, argument in pattern:
        match str(operator):
            case "LITERAL":
                text += chr(argument)
            case "ANY" | "NOT_LITERAL":
                text += "x"
            case "IN":
                text += _character_in(argument)
            case "BRANCH":
                text += _text_matching(argument[1][0])
            case "SUBPATTERN":
                text += _text_matching(argument[3])
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                text += _text_matching(argument[2]) * argument[0]
    return text


def _character_in(character_class: Any) -> str:
    operator, argument = character_class[0]
    if str(operator) in ("LITERAL", "RANGE"):
        return chr(argument if isinstance(argument, int) else argument[0])
    return "1" if re.search("CATEGORY_DIGIT", str(argument)) else " " if "CATEGORY_SPACE" in str(argument) else "x"
