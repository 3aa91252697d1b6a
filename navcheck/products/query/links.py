from collections.abc import Sequence
from datetime import datetime
from typing import Any

from navcheck.model.values import Kind
from navcheck.products.base import LinkContext
from navcheck.products.instants import whole_day
from navcheck.products.keyed import KeyedLinks, repeated
from navcheck.products.urls import Path

# A slug may hold slashes, but not this many.
_DEEPEST_SLUG = 16


class QueryLinks(KeyedLinks):
    def slugs(self, path: Path) -> Sequence[str]:
        return ["/".join(path[-depth:]) for depth in range(1, min(len(path), _DEEPEST_SLUG) + 1)]

    def default_route(self, slug: str) -> str:
        return f"/{slug}"

    def decode(self, texts: list[str], kind: Kind | None, context: LinkContext) -> Any:
        if kind and kind.scalar_type == "date":
            texts = [_as_day(text, context, last=kind.is_range and place == 1) for place, text in enumerate(texts)]
        return repeated(texts, kind)


def _as_day(text: str, context: LinkContext, *, last: bool) -> str:
    if "T" not in text:
        return text
    try:
        return str(whole_day(datetime.fromisoformat(text), context.timezone, last=last) or text)
    except (ValueError, OverflowError):
        return text
