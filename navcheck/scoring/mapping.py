"""Finds typos in a target's `reply` mapping.

They would otherwise go unnoticed: JMESPath gives null for a misspelt path, and null means "not given".
"""

import difflib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from typing import Any

from navcheck.model import expressions
from navcheck.model.answer import Answer, Result, Unresolved, Usage
from navcheck.model.text import quote

# The keys that lead to a part of an answer, with lists passed through: ("results", "bindings").
Path = tuple[str, ...]

_OBJECTS: dict[Path, type] = {
    (): Answer,
    ("results",): Result,
    ("results", "unresolved"): Unresolved,
    ("usage",): Usage,
}
_KEYS = {path: [field.name for field in fields(shape)] for path, shape in _OBJECTS.items()}
# Nodes whose value is that of their last child, and nodes whose value may be made of any child's.
_CHAINS = ("pipe", "subexpression")
_CHOICES = ("or_expression", "and_expression", "multi_select_list", "flatten", "function_expression", "expref")
_PROJECTIONS = ("projection", "value_projection", "filter_projection")
_SLIP_LIKENESS = 0.8


def _written(node: dict[str, Any], path: Path = ()) -> Iterator[Path]:
    """The parts of the answer that the mapping spells out as `key: path`."""
    kind, children = node["type"], node["children"]
    if kind == "multi_select_dict":
        for pair in children:
            if pair["children"][0]["type"] != "literal":
                yield (*path, pair["value"])
                yield from _written(pair["children"][0], (*path, pair["value"]))
    elif kind in _CHAINS:
        yield from _written(children[-1], path)
    elif kind in _PROJECTIONS:
        yield from _written(children[children[1]["type"] != "identity"], path)
    elif kind in _CHOICES:
        for child in children:
            yield from _written(child, path)


def misspelt_keys(mapping: str) -> list[str]:
    """A message for each key in the mapping that looks like a misspelling of an answer key that it lacks."""
    written, slips = list(dict.fromkeys(_written(expressions.syntax_tree(mapping)))), []
    for *parent, key in written:
        ours = _KEYS.get(tuple(parent), [])
        missing = [name for name in ours if (*parent, name) not in written]
        if key not in ours and (meant := difflib.get_close_matches(key.lower(), missing, 1, _SLIP_LIKENESS)):
            slips.append(f"an answer has no key {quote(key)}, so it would be ignored. Did you mean {quote(meant[0])}?")
    return slips


def _values_at(data: Any, path: Path) -> Iterator[Any]:
    if not path:
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _values_at(item, path)
    elif isinstance(data, dict) and path[0] in data:
        yield from _values_at(data[path[0]], path[1:])


def _is_read(path: Path) -> bool:
    return all(path[depth] in _KEYS.get(path[:depth], [path[depth]]) for depth in range(len(path)))


class NullPaths:
    """Watches a run's replies for the parts of the mapping that never get a value."""

    def __init__(self, mapping: str | None) -> None:
        self._mapping = mapping or ""
        written = _written(expressions.syntax_tree(mapping)) if mapping else ()
        # Each path that has had no value yet, and whether it was reached and found null.
        self._empty = dict.fromkeys(filter(_is_read, written), False)

    def see(self, reply: Any) -> None:
        with suppress(ValueError):
            mapped = expressions.evaluate(self._mapping, reply) if self._empty else None
            for path in list(self._empty):
                values = list(_values_at(mapped, path))
                if any(value is not None for value in values):
                    del self._empty[path]
                elif values:
                    self._empty[path] = True

    def warnings(self) -> list[str]:
        names = ", ".join(".".join(path) for path, reached in self._empty.items() if reached)
        found = [f"The `reply` mapping gives null in every reply for: {names}. A misspelt path does that."]
        slips = misspelt_keys(self._mapping) if self._mapping else []
        return [*(found if names else ()), *(f"In the `reply` mapping, {slip}" for slip in slips)]
