"""Ad hoc filters. A value is `key|operator|value`; in a link, a comma starts a label and a hash starts an origin."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from navcheck.model.text import quote
from navcheck.model.values import as_text, members

_IN_LINK = re.compile(r"[^|]+\|(!?=(__gfp__)?|[=!]~|[<>]=?)(,[^|]*)?\|")
_AS_VALUE = re.compile(r"([^|]+)\|(!?=\||!?=|[=!]~|[<>]=?)\|(.*)", re.DOTALL)
_ESCAPES = {"|": "__gfp__", ",": "__gfc__", "#": "__gfh__"}
_ONE_OF = ("=|", "!=|")


def is_filter(text: str) -> bool:
    return bool(_IN_LINK.match(text))


def read_filters(texts: Sequence[str], pinned: Sequence[str]) -> tuple[list[str], str | None]:
    """The filters that apply, and what cannot be told of them.

    `pinned` are the dashboard's own filters. Each stays until the link names its key with the origin `#dashboard`.
    """
    standing: list[str | None] = list(pinned)
    keys = [_key(one) for one in pinned]
    added, doubt = [], None
    for text in filter(None, texts):
        origin, value = [*text.split("#"), ""][1], read_filter(text)
        if not is_filter(text):
            doubt = f"holds {quote(text)}, which is no filter of the form key|operator|value"
        elif origin == "scope":
            doubt = f"holds {quote(text)}, which changes a filter that comes from a scope"
        elif origin == "dashboard" and _key(value) in keys:
            standing[keys.index(_key(value))] = None if _matches_all(value) else value
            continue
        added.append(value)
    return [*filter(None, standing), *added], doubt


def with_pinned(texts: Sequence[str], pinned: Sequence[str]) -> list[str]:
    """The texts of a link in which just these filters apply, on a dashboard that pins some of its own."""
    own = [write_filter(one) for one in pinned]
    lifted = [f"{_key(one)}|=~|.*#dashboard#restorable" for one in own if one not in texts]
    return [*lifted, *(text for text in texts if text and text not in own)] or [""]


def saved_filter(saved: Mapping[str, Any]) -> str | None:
    """A filter in a dashboard's JSON, as a value. None for one that filters nothing."""
    key, operator = as_text(saved.get("key")), as_text(saved.get("operator"))
    value = as_text(saved.get("value"))
    if operator in _ONE_OF:
        values = members(saved.get("values")) or [value]
        value = "|".join(as_text(one).replace("|", _ESCAPES["|"]) for one in values)
    text = f"{key}|{operator}|{value}"
    return text if _AS_VALUE.fullmatch(text) and not (saved.get("origin") and _matches_all(text)) else None


def _key(value: str) -> str:
    return value.partition("|")[0]


def _matches_all(value: str) -> bool:
    rest = value.partition("|")[2]
    return rest == "=~|.*" or (rest.startswith("=||") and "$__all" in rest.split("|"))


def read_filter(text: str) -> str:
    """Convert an ad hoc filter from its form in a link to `key|operator|value`. Other text is returned unchanged."""
    if not _IN_LINK.match(text):
        return text
    parts = [part.partition(",")[0] for part in text.partition("#")[0].split("|")]
    key, operator, *values = [*map(unescape, parts), *[""] * (3 - len(parts))]
    if operator in _ONE_OF:
        # Here a pipe separates values, so one inside a value stays escaped.
        return "|".join([key, operator, *(value.replace("|", _ESCAPES["|"]) for value in values)])
    return f"{key}|{operator}|{values[0]}"


def write_filter(text: str) -> str:
    match = _AS_VALUE.fullmatch(text)
    if not match:
        return text
    key, operator, value = match.groups()
    parts = [key, operator, *(value.split("|") if operator in _ONE_OF else [value])]
    return "|".join(map(escape, parts))


def escape(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))


def unescape(text: str) -> str:
    for mark, escaped in _ESCAPES.items():
        text = text.replace(escaped, mark)
    return text
