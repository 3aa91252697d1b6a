import re
from collections.abc import Sequence
from typing import Any

from navcheck.model.values import Kind
from navcheck.products.base import LinkContext
from navcheck.products.keyed import KeyedLinks, repeated
from navcheck.products.metabase.dates import read_days, write_days
from navcheck.products.urls import Path


class MetabaseLinks(KeyedLinks):
    """The id is the dashboard, and a filter's slug is its key."""

    # A filter that the link leaves out takes the viewer's last value.
    missing_means_default = False
    display_keys = ("tab",)

    def route(self, path: Path) -> Path:
        dashboard_id = _id_in(path)
        return ("dashboard", dashboard_id) if dashboard_id else path

    def slugs(self, path: Path) -> Sequence[str]:
        dashboard_id = _id_in(path)
        return list(dict.fromkeys([dashboard_id, path[-1]])) if dashboard_id else []

    def default_route(self, slug: str) -> str:
        return f"/dashboard/{slug}"

    def decode(self, texts: list[str], kind: Kind | None, context: LinkContext) -> Any:
        if kind is None or kind.scalar_type != "date" or kind.multi or texts == [""]:
            return repeated(texts, kind)
        if len(texts) > 1:
            raise ValueError("a Metabase date filter is one value, such as 2025-10-01~2025-12-31, not a repeated key")
        days = read_days(texts[0], context.today)
        return days[0] if not kind.is_range and days[0] == days[1] else days

    def encode(self, value: Any, kind: Kind, context: LinkContext) -> list[str]:
        return [write_days(value)] if kind.type == "daterange" else super().encode(value, kind, context)


def _id_in(path: Path) -> str | None:
    """Metabase ignores the name after the id. Public and embedded dashboards have other routes."""
    if path[-2:-1] != ("dashboard",) or path[-3:-2] in (("public",), ("embed",)):
        return None
    match = re.fullmatch(r"(\d+)(-.*)?", path[-1], re.ASCII)
    return match[1] if match else None
