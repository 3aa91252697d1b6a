"""When two values of a variable are the same. Everything that compares values goes through `canonical`."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from navcheck.model.text import quote

ValueType = Literal["string", "number", "boolean", "date", "daterange", "numberrange"]

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_END_TYPES: dict[str, ValueType] = {"daterange": "date", "numberrange": "number"}


class Kind(NamedTuple):
    """A variable's type, and whether it holds a set."""

    type: ValueType = "string"
    multi: bool = False

    @property
    def is_range(self) -> bool:
        return self.type in _END_TYPES

    @property
    def is_list(self) -> bool:
        return self.multi or self.is_range

    @property
    def item(self) -> "Kind":
        """The kind of one option."""
        return Kind(self.type)

    @property
    def scalar_type(self) -> ValueType:
        return _END_TYPES.get(self.type, self.type)

    def __str__(self) -> str:
        if self.is_range:
            return f"a {self.type} ([first, last])"
        return f"a list of {self.type}s" if self.multi else f"a {self.type}"


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A value that does not fit its type. It equals no readable value."""

    text: str


def canonical(value: Any, kind: Kind) -> Any:
    """A hashable form in which equal values are `==`: None when cleared, Unreadable when of another type."""
    if value is None or value in ("", [""]):
        return None
    try:
        if kind.multi:
            items = value if isinstance(value, list) else [value]
            return frozenset(_scalar(item, kind.type) for item in items) or None
        if kind.type in _END_TYPES:
            if not isinstance(value, list) or len(value) not in (0, 2):
                raise ValueError
            ends = tuple(None if end is None or end == "" else _scalar(end, kind.scalar_type) for end in value)
            return ends if any(end is not None for end in ends) else None
        return None if value == [] else _scalar(value, kind.type)
    except ValueError:
        return Unreadable(quote([as_text(item) for item in value] if isinstance(value, list) else as_text(value)))


def _scalar(value: Any, value_type: str) -> Any:
    if value_type == "string":
        if isinstance(value, str):
            return unicodedata.normalize("NFC", value)
        if type(value) in (int, float):
            return str(value)
    elif value_type == "number":
        if type(value) in (str, int, float) and _NUMBER.fullmatch(str(value)):
            return Decimal(str(value))
    elif value_type == "boolean":
        if isinstance(value, bool) or value in ("true", "false"):
            return value in (True, "true")
    elif isinstance(value, str) and _DATE.fullmatch(value):
        return date.fromisoformat(value)
    raise ValueError


def infer_kind(value: Any) -> Kind:
    """The kind that a JSON value stands for where no catalog declares one."""
    if isinstance(value, bool):
        return Kind("boolean")
    if isinstance(value, int | float):
        return Kind("number")
    if not isinstance(value, list):
        return Kind()
    given = [item for item in value if item is not None]
    types = {infer_kind(item).type if not isinstance(item, list) else "string" for item in given}
    item_type = types.pop() if len(types) == 1 else "string"
    if len(value) == 2:
        # Order matters in a range and not in a set, so only what can hardly be a set is read as a range.
        if all(isinstance(item, str) and _DATE.fullmatch(item) for item in given) and given == sorted(given):
            return Kind("daterange")
        if len(given) == 1 and _NUMBER.fullmatch(str(given[0])):
            return Kind("numberrange")
    return Kind(item_type, multi=True)


def as_text(value: Any) -> str:
    """One scalar, JSON or canonical, as a link spells it."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        text = f"{value:f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    return str(value)


def members(value: Any) -> list[Any]:
    """The scalars in a JSON or canonical value, open ends aside."""
    items = value if isinstance(value, list | tuple | frozenset) else [value]
    return [item for item in items if item is not None and item != ""]
