"""Reads and writes the board links of dbt-charts."""

from contextlib import suppress
from datetime import date
from typing import Any

from navcheck.model.values import Kind
from navcheck.products.base import LinkContext
from navcheck.products.dataface.links import FALSE, DatafaceLinks, parse_structured

# "on" is left out: it filters the data and leaves the box unticked.
_BOOLEANS = {"true": True, "yes": True, "1": True} | dict.fromkeys(FALSE, False)


class DbtChartsLinks(DatafaceLinks):
    """As in Dataface, but a repeated key makes a list, and booleans, numbers and dates are read leniently."""

    display_keys = ("format", "_embed")

    def decode(self, texts: list[str], kind: Kind | None, context: LinkContext) -> Any:
        value = texts if len(texts) > 1 else parse_structured(texts[0])
        if isinstance(value, list):
            # Without a catalog the kind is a guess, and a list may be right.
            if kind and not kind.is_list and context.declared:
                raise ValueError("it takes one value, and the product fails on a list or a repeated key")
            return [_lenient(item, kind) for item in value]
        return _lenient(value, kind) if value != "" else None

    def encode(self, value: Any, kind: Kind, context: LinkContext) -> list[str]:
        return [""] if value is None else super().encode(value, kind, context)


def _lenient(value: Any, kind: Kind | None) -> Any:
    if kind is None or kind.type == "string" or not isinstance(value, str):
        return value
    text = value.strip()
    if kind.type == "boolean" and text:
        return _BOOLEANS.get(text.lower(), value)
    if kind.scalar_type == "date":
        with suppress(ValueError):
            return date.fromisoformat(text).isoformat()
    return text or None
