"""Reads a dashboard's state from its URL."""

import math
import unicodedata
from collections.abc import Sequence
from datetime import date
from typing import Any

from navcheck.demo._catalog import Dashboard, State, Variable


class BadValue(Exception):
    """The URL holds a value that its variable cannot take."""

    def __init__(self, message: str, state: State) -> None:
        super().__init__(message)
        # What the form should show, so that nothing which was typed is lost.
        self.state = state


def read_state(dashboard: Dashboard, query: Sequence[tuple[str, str]]) -> State:
    """Every variable's value: the URL's, else the default. None filters nothing. Raises BadValue."""
    state: State = {}
    problems = []
    for name, variable in dashboard.variables.items():
        texts = [unicodedata.normalize("NFC", text) for key, text in query if key == variable.url_key]
        try:
            state[name] = _value(variable, texts) if texts else variable.default
        except ValueError as error:
            state[name] = _as_typed(variable, texts)
            problems.append(f"{variable.label} ({variable.url_key}): {error}.")
    if problems:
        raise BadValue(" ".join(problems), state)
    return state


def _as_typed(variable: Variable, texts: list[str]) -> Any:
    """A bad value as its control can show it again, to be corrected."""
    if variable.is_range:
        return texts if len(texts) == 2 else None
    return texts if variable.multi else texts[0] if variable.type == "string" else None


def _value(variable: Variable, texts: list[str]) -> Any:
    if not any(texts):
        return None
    values = [_scalar(variable, text) if text else None for text in texts]
    if variable.multi:
        return [value for value in values if value is not None]
    if not variable.is_range:
        if len(values) > 1:
            raise ValueError(f"takes one value, but the link has {len(values)}")
        return values[0]
    if len(values) != 2:
        raise ValueError("a range gives its key twice, for the first value and the last")
    first, last = values
    if first is not None and last is not None and first > last:
        raise ValueError(f"the range starts at {first}, after its end at {last}")
    return values


def _scalar(variable: Variable, text: str) -> Any:
    parse, wanted = _PARSERS[variable.type.removesuffix("range")]
    try:
        value = parse(text)
    except (KeyError, ValueError):
        raise ValueError(f'"{text}" is not {wanted}') from None
    if variable.options and value not in variable.options:
        raise ValueError(f'"{text}" is not one of {" | ".join(map(str, variable.options))}')
    return value


def _number(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return int(number) if number.is_integer() else number


_PARSERS: dict[str, tuple[Any, str]] = {
    "string": (str, "text"),
    "number": (_number, "a number"),
    "boolean": (lambda text: {"true": True, "false": False}[text], "true or false"),
    "date": (lambda text: date.fromisoformat(text).isoformat(), "a date such as 2025-12-31"),
}
