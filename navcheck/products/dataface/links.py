import json
import re
from collections.abc import Sequence
from typing import Any

import pydantic_core

from navcheck.model.json_data import check_shape
from navcheck.model.values import Kind, as_text
from navcheck.products.base import Inexpressible, LinkContext
from navcheck.products.keyed import KeyedLinks
from navcheck.products.urls import Path

_EXTENSION = re.compile(r"\.(ya?ml|md|markdown)$")


class DatafaceLinks(KeyedLinks):
    """The route is the board's path. A list is one JSON array, and a repeated key keeps its last value."""

    display_keys: tuple[str, ...] = ("format",)

    def route(self, path: Path) -> Path:
        return (*path[:-1], _EXTENSION.sub("", path[-1])) if path else path

    def slugs(self, path: Path) -> Sequence[str]:
        return ["/".join(self.route(path))] if path else []

    def default_route(self, slug: str) -> str:
        return f"/{slug}"

    def decode(self, texts: list[str], kind: Kind | None, context: LinkContext) -> Any:
        return parse_structured(texts[-1]) if texts[-1] else None

    def encode(self, value: Any, kind: Kind, context: LinkContext) -> list[str]:
        if kind.multi and isinstance(value, str) and value:
            value = [value]
        if isinstance(value, list):
            return [json.dumps(value, ensure_ascii=False, separators=(",", ":")) if value else ""]
        if isinstance(value, str) and parse_structured(value) != value:
            raise Inexpressible("the product would read this text as JSON")
        return [as_text(value)]


def parse_structured(text: str) -> Any:
    """Whatever the variable's type, text that is a JSON array or object is read as one."""
    if not text.startswith(("[", "{")):
        return text
    try:
        value = pydantic_core.from_json(text, allow_inf_nan=False)
        check_shape(value)
    except (ValueError, TypeError):
        return text
    return value
