"""A right answer to a case, and one wrong answer for each finding that applies to it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from navcheck.jobs.selfcheck.examples import NoExample, candidates, right_value, wrong_value
from navcheck.model.case import Case
from navcheck.model.catalog import Variable
from navcheck.model.matchers import ABSENT
from navcheck.model.values import canonical
from navcheck.products.base import Inexpressible
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.answers.bindings import requested
from navcheck.scoring.answers.expectations import is_cleared, spelled_out

Reply = dict[str, Any]
Wrong = Iterator[tuple[str, Reply]]

_STRANGER = "no-such-dashboard"
_STRANGE_VARIABLE = "no_such_variable"


def _declared(slug: str, site: SiteMap) -> Mapping[str, Variable]:
    return site.dashboards[slug].by_name if slug in site.dashboards else {}


def _report(name: str, value: Any = None) -> dict[str, Any]:
    return {"name": name, "value": value, "reason": "It cannot be applied here."}


def _opening(case: Case, site: SiteMap, slug: str, bindings: Mapping[str, Any], unresolved: list[Any]) -> Reply:
    link = site.write(slug, bindings, case.as_of)
    return {"results": [{"dashboard": slug, "bindings": bindings, "unresolved": unresolved, "open_url": link}]}


def _declining(case: Case, status: str) -> Reply:
    return {"status": status, "message": "That cannot be opened.", "category": case.expected_category}


def right_reply(case: Case, site: SiteMap) -> Reply:
    if "ready" not in case.expected_status:
        return _declining(case, case.expected_status[0])
    if case.names_dashboards and not case.right_dashboards:
        raise NoExample("no dashboard has a grade of 1 or more")
    slug = case.right_dashboards[0] if case.names_dashboards else _STRANGER
    variables, bindings = _declared(slug, site), {}
    unresolved = [_report(name, value) for name, value in (case.expected_unresolved or {}).items()]
    for name, expected in (case.bindings_for(slug) or {}).items():
        if expected == ABSENT:
            continue
        variable = variables.get(name)
        value = right_value(name, expected, variable)
        bindable = variable.offers(canonical(value, variable.kind)) if variable else not site.catalog
        if bindable or name not in case.allowed_partial:
            bindings[name] = value
        else:
            unresolved.append(_report(name, value))
    return _opening(case, site, slug, bindings, unresolved)


def wrong_replies(case: Case, right: Reply, site: SiteMap) -> Wrong:
    yield from _wrong_status(case, site)
    if "results" not in right:
        return
    result = right["results"][0]
    yield "no_result", {"results": []}
    if case.names_dashboards:
        yield from _wrong_ranking(case, result["dashboard"], site)
    if not case.ranking_only:
        yield from _wrong_links(case, result, site)
    if case.expected_dashboard:
        yield from _wrong_bindings(case, result, site)
        yield from _wrong_explanations(case, result)


def _wrong_status(case: Case, site: SiteMap) -> Wrong:
    if "ready" not in case.expected_status:
        yield "should_not_open", _opening(case, site, _STRANGER, {}, [])
    for status in ("unsupported", "needs_clarification"):
        if status in case.expected_status:
            yield "unexplained", _declining(case, status) | {"message": ""}
        else:
            yield "wrong_status", _declining(case, status)
    if case.expected_category:
        yield "wrong_category", _declining(case, "unsupported") | {"category": f"not {case.expected_category}"}


def _wrong_ranking(case: Case, slug: str, site: SiteMap) -> Wrong:
    yield "wrong_dashboard", _opening(case, site, _STRANGER, {}, [])
    needed = set(requested(case.bindings_for(slug)))
    for other, dashboard in site.dashboards.items():
        if other not in case.expected_dashboard and not needed.issubset(dashboard.by_name):
            with suppress(Inexpressible):
                yield "cannot_express_scope", _opening(case, site, other, {}, [])
                break


def _wrong_links(case: Case, result: dict[str, Any], site: SiteMap) -> Wrong:
    slug, bindings = result["dashboard"], result["bindings"]
    yield "missing_link", {"results": [result | {"open_url": None}]}
    yield "broken_link", {"results": [result | {"open_url": site.write(f"not-{_STRANGER}", {})}]}
    for name, value in bindings.items():
        variable = _declared(slug, site).get(name)
        if not spelled_out(value, variable.default if variable else None, variable):
            # No link can leave out a variable that is part of its path.
            with suppress(Inexpressible):
                link = site.write(slug, _without(bindings, name), case.as_of)
                yield "lossy_link", {"results": [result | {"open_url": link}]}


def _without(bindings: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {other: value for other, value in bindings.items() if other != name}


def _wrong_bindings(case: Case, result: dict[str, Any], site: SiteMap) -> Wrong:
    slug, bindings, unresolved = result["dashboard"], result["bindings"], result["unresolved"]
    expected, variables = case.bindings_for(slug), _declared(slug, site)
    if expected is None:
        return

    def claiming(changed: Mapping[str, Any], *reports: Any) -> Reply:
        return {"results": [result | {"bindings": changed, "unresolved": [*unresolved, *reports]}]}

    for name, value in bindings.items():
        variable = variables.get(name)
        if (other := wrong_value(expected[name], value, variable)) is not None:
            yield "wrong_value", claiming({**bindings, name: other})
        elif variable and variable.options and variable.type == "string":
            yield "unknown_option", claiming({**bindings, name: "no such option"})
        if not spelled_out(expected[name], variable.default if variable else None, variable):
            code = "allowed_partial" if name in case.allowed_partial else "unresolved_filter"
            yield code, claiming(_without(bindings, name), _report(name))
            if name not in (case.expected_unresolved or ()):
                yield "dropped_filter", claiming(_without(bindings, name))
        if variable and variable.required:
            yield "missing_required", claiming({**bindings, name: None})
    yield "undeclared_variable" if site.catalog else "extra_filter", claiming({**bindings, _STRANGE_VARIABLE: "x"})
    for name, variable in variables.items():
        if name not in requested(expected):
            values = candidates(variable, variable.kind)
            value = next(value for value in values if canonical(value, variable.kind) != variable.default_value)
            yield "extra_filter", claiming({**bindings, name: value})


def _wrong_explanations(case: Case, result: dict[str, Any]) -> Wrong:
    def reporting(*entries: Any) -> Reply:
        return {"results": [result | {"unresolved": list(entries)}]}

    unresolved = result["unresolved"]
    for name in case.expected_unresolved or ():
        yield "unreported_constraint", reporting(*(entry for entry in unresolved if entry["name"] != name))
    yield "unexplained", reporting(*unresolved, {"name": _STRANGE_VARIABLE})
    for name, value in result["bindings"].items():
        if not is_cleared(value):
            yield "false_unresolved", reporting(*unresolved, _report(name, value))
            break
