"""Pairs the catalog's words for a dashboard, variable or value with the code that they stand for."""

import re
from typing import Any

from navcheck.model.catalog import Catalog
from navcheck.model.text import quote, shorten
from navcheck.reports.scope_words import dashboard_name, value_words, variable_name

# Words for a person, then the code if the words do not already tell it.
Named = tuple[str, ...]

_LONGEST_VALUE = 1000


def _name(words: str, code: str) -> Named:
    """Leaves out a code such as `renewal-risk` beside "Renewal Risk"."""
    is_alike = re.split("[ _-]", words.lower()) == re.split("[ _-]", code.lower())
    return (words,) if is_alike else (words, code)


def dashboard(catalog: Catalog | None, *slugs: str) -> Named:
    return _name(" or ".join(dashboard_name(catalog, slug) for slug in slugs), " or ".join(slugs))


def variable(catalog: Catalog | None, slug: str | None, name: str) -> Named:
    return _name(variable_name(catalog, slug, name), name)


def value(catalog: Catalog | None, slug: str | None, name: str, bound: Any) -> Named:
    if isinstance(bound, dict) and isinstance(choices := bound.get("one_of"), list) and len(bound) == 1:
        return (shorten(" or ".join(value_words(catalog, slug, name, one) for one in choices), _LONGEST_VALUE),)
    words = value_words(catalog, slug, name, bound)
    code = () if words == value_words(None, None, name, bound) else (bound if isinstance(bound, str) else quote(bound),)
    return (shorten(words, _LONGEST_VALUE), *code)
