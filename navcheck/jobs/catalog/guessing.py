"""Guesses dashboards and their variables from links as a person copies them. Pure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from navcheck.model.catalog import Dashboard
from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote
from navcheck.model.validation import validate
from navcheck.model.values import Kind, canonical, members
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import Link
from navcheck.project.config.credentials import SECRET_NAME

_ENDS = (("gte", "lte"), ("from", "to"), ("start", "end"), ("min", "max"), ("since", "until"))
# These turn pages or sort, and filter nothing.
_STEERS = re.compile(r"_?(p|o|page|(per|page)_?(page|size)|offset|limit|cursor|next|sort(_?(by|desc))?|order)", re.I)
_ID = re.compile(r"\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)


class Guess(NamedTuple):
    dashboard: Dashboard
    # The first link to it.
    link: Link
    # Keys that are taken to be no filters.
    left_out: list[str]


def guess_dashboards(links: Sequence[Link], site: SiteMap) -> list[Guess]:
    routes, taken = [_route_of(link, site) for link in links], set(site.dashboards)
    slugs: dict[str, str] = {}
    by_slug: dict[str, tuple[str, list[Link]]] = {}
    for link, own in zip(links, routes, strict=True):
        route = _with_a_variable(own, routes)
        known = next(iter(site.dashboards_at(link)), None) if site.routes.is_declared(link) else None
        slugs[route] = slug = known or slugs.get(route) or _free_slug(route, taken)
        taken.add(slug)
        by_slug.setdefault(slug, (route, []))[1].append(link)
    guesses = []
    for slug, (route, alike) in by_slug.items():
        values = _values_by_key(alike, site)
        left_out = [key for key in values if _STEERS.fullmatch(key) or SECRET_NAME.search(key)]
        in_path = [{"name": name} for name in re.findall(r"\{(\w+)\}", route)]
        filters = {key: some for key, some in values.items() if key not in left_out}
        variables = {one["name"]: one for one in (*in_path, *_variables(filters))}
        entry = {"slug": slug, "route": route, "variables": list(variables.values())}
        guesses.append(Guess(validate(Dashboard, entry, alike[0].url), alike[0], left_out))
    return guesses


def _route_of(link: Link, site: SiteMap) -> str:
    page = link.raw_path.removeprefix(site.base.raw_path.rstrip("/")) or "/"
    return f"{page}#{link.fragment.partition('?')[0]}" if link.fragment.startswith(("/", "!/")) else page


def _with_a_variable(route: str, routes: Sequence[str]) -> str:
    """The route with a variable in place of an id, if another route differs from it in that id alone."""
    own = route.split("/")
    for other in (one.split("/") for one in routes):
        differing = [at for at, pair in enumerate(zip(own, other, strict=False)) if pair[0] != pair[1]]
        if len(own) == len(other) and len(differing) == 1:
            [at] = differing
            if _ID.fullmatch(own[at]) and _ID.fullmatch(other[at]):
                name = re.sub(r"\W", "", own[at - 1]).removesuffix("s") or "id"
                return "/".join([*own[:at], f"{{{name}}}", *own[at + 1 :]])
    return route


def _free_slug(route: str, taken: set[str]) -> str:
    name = next(reversed(re.findall(r"[^\W_][\w-]*", re.sub(r"\{\w+\}", "", route))), "home")
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 3))
    return next(slug for slug in (name, *numbered) if slug not in taken)


def _values_by_key(links: Sequence[Link], site: SiteMap) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for link in links:
        query = link.fragment.partition("?")[2] if link.fragment.startswith(("/", "!/")) else link.query
        for key, value in site.links.read(
            link._replace(query=query, fragment=""), site.context(None, {})
        ).values.items():
            if isinstance(value, str) and value.startswith('{"'):
                advice = f"Under [site.links], set: inside = {quote(key)}"
                raise NavcheckError(f"The key {quote(key)} holds a JSON object. {advice}")
            found.setdefault(key, []).append(value)
    return found


def _type_of(values: Sequence[Any], *, may_be_a_number: bool = False) -> Any:
    """Digits are text unless they are a range's end, since most are ids."""
    filled = [one for value in values for one in members(value) if one not in (None, "")]
    if filled and all(isinstance(canonical(one, Kind("date")), date) for one in filled):
        return "date"
    if filled and all(str(one).lower() in ("true", "false") for one in filled):
        return "boolean"
    is_number = (
        may_be_a_number and filled and all(isinstance(canonical(one, Kind("number")), Decimal) for one in filled)
    )
    return "number" if is_number else "string"


def _variables(values: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    paired: set[str] = set()
    for key in values:
        for first, last in _ENDS:
            word = re.compile(rf"(?<![a-z]){first}(?![a-z])")
            other = word.sub(last, key)
            kind = _type_of([*values[key], *values.get(other, ())], may_be_a_number=True)
            if other != key and other in values and kind in ("date", "number") and paired.isdisjoint((key, other)):
                paired |= {key, other}
                name = word.sub("", key).strip("_.-[]") or ("period" if kind == "date" else "range")
                yield {"name": name, "type": f"{kind}range", "url_key": [key, other]}
    for key in (key for key in values if key not in paired):
        kind, lists = _type_of(values[key]), [one for one in values[key] if isinstance(one, list)]
        if kind == "date" and lists and all(len(one) == 2 for one in lists):
            yield {"name": key, "type": "daterange"}
        else:
            yield {"name": key, "type": kind, "multi": bool(lists)}
