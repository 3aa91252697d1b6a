"""Turns a label such as {"relative": "last quarter"} into the days that it stands for."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from navcheck.model.case import Case
from navcheck.model.errors import TargetError
from navcheck.products.sitemap import SiteMap


def with_days(case: Case, site: SiteMap) -> Case:
    """The case with each relative label as of its own day, or else of the run's."""
    every = [case.expected_bindings or {}, *(case.bindings_by_dashboard or {}).values()]
    if not any(isinstance(value, dict) and "relative" in value for labels in every for value in labels.values()):
        return case

    def resolved(labels: Mapping[str, Any], slug: str) -> dict[str, Any]:
        context = site.context(slug, {}, case.as_of)
        types, found = {one.name: one.type for one in context.variables}, dict(labels)
        for name, value in labels.items():
            if isinstance(value, dict) and "relative" in value:
                try:
                    first, last = context.calendar.days_of(value["relative"], context.today or date.today())
                except ValueError as error:
                    raise TargetError("bad_label", f"{name}: {error}") from None
                is_one_day = first == last and types.get(name, "date") == "date"
                found[name] = str(first) if is_one_day else [str(first), str(last)]
        return found

    by_dashboard = {
        slug: resolved(labels, slug) for slug in case.expected_dashboard if (labels := case.bindings_for(slug))
    }
    return replace(case, bindings_by_dashboard={**(case.bindings_by_dashboard or {}), **by_dashboard})
