"""Reads parts of a product's JSON or YAML, where any value may be missing or of another type than it should."""

from collections.abc import Iterator, Sequence
from typing import Any


def part(data: Any, *keys: str) -> dict[str, Any]:
    """The object that the keys lead to, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def objects_in(data: Any) -> list[dict[str, Any]]:
    """The objects in a list. Anything but a list has none."""
    return [item for item in data if isinstance(item, dict)] if isinstance(data, list) else []


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def texts_in(data: Any, leaving_out: Sequence[str] = ()) -> Iterator[str]:
    """Every text at any depth, but for those under the keys in `leaving_out`."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, list | dict):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            if key not in leaving_out:
                yield from texts_in(item, leaving_out)
