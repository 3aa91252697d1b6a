"""Reduces the results of many probes to a few distinct faults."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from navcheck.jobs.probe.states import Probe
from navcheck.model.catalog import Catalog
from navcheck.model.finding import WEIGHT, Finding, finding, heaviest
from navcheck.model.json_data import encode
from navcheck.model.smoke import SmokeResult
from navcheck.model.text import quote


def excuse_idle_values(results: Sequence[SmokeResult], probes: Mapping[str, Probe]) -> list[SmokeResult]:
    """Drop or soften findings that a probe's value changed nothing, where that may be correct.

    One value may rightly have no effect: all the options of a set, an invented date, or a filter for another tab's
    charts. So a `no_effect` finding is dropped if any other value of the same variable changed the data.
    """
    # By dashboard and variable, the views in which it changed the data, and those in which it was seen not to.
    working: defaultdict[object, set[object]] = defaultdict(set)
    ignored: defaultdict[object, set[object]] = defaultdict(set)
    following = set()
    for result in results:
        probe = probes[result.id]
        for check in result.checks:
            titles = (panel.title for panel in check.panels if panel.state in ("recomputed", "proved", "changed"))
            following |= {(result.dashboard, check.variable, _known_as(result, title)) for title in titles}
            # Two made-up values may both match no row, and still differ from having none.
            made_up = check.variable in probe.invented
            if check.applied == "yes" or (made_up and any(note.differs for note in check.contrasts)):
                working[result.dashboard, check.variable].add(probe.view)
        for fault in result.findings:
            if fault.code == "filter_ignored":
                ignored[result.dashboard, fault.variable].add(probe.view)
    excused = []
    for result in results:
        probe, faults = probes[result.id], []
        for fault in result.findings:
            key = result.dashboard, fault.variable
            if fault.code == "filter_ignored" and fault.variable in probe.invented:
                message = "no made-up value changed the data; give it options or a default in the catalog"
                fault = finding("no_effect", message, fault.variable, fault.expected)
            elif fault.code == "filter_ignored" and probe.view not in working[key] and len(ignored[key]) < probe.views:
                message = "it changed no data here, and was not tried with every tab and section open"
                fault = finding("no_effect", message, fault.variable, fault.expected)
            elif fault.code == "panel_unfiltered" and fault.variable in probe.invented:
                message = f"no made-up value changed the panel {quote(fault.panel)}; give it options in the catalog"
                fault = replace(finding("panel_unchanged", message, fault.variable, fault.expected), panel=fault.panel)
            works_elsewhere = {
                "panel_unchanged": (*key, _known_as(result, fault.panel)) in following,
                "no_effect": bool(working[key]),
            }
            # A finding with an `actual` value tells of a row, or of a page that did not count, and not of idleness.
            if fault.actual is not None or not works_elsewhere.get(fault.code):
                faults.append(fault)
        verdict = heaviest(fault.weight for fault in faults) if result.findings else result.verdict
        excused.append(replace(result, findings=tuple(faults), verdict=verdict))
    return excused


def _known_as(result: SmokeResult, title: str | None) -> object:
    """A key that identifies a panel across probes, even if its title includes the filter's value."""
    return next(((name.id, name.pattern, name.selector) for name in result.panels if name.title == title), title)


def _shape(value: Any) -> str:
    if isinstance(value, list):
        return "open" if None in value else "list"
    return "cleared" if value is None else repr(value) if isinstance(value, bool) else "one"


def _kind(result: SmokeResult, fault: Finding, name: str | None, catalog: Catalog) -> object:
    """The key by which a fault is grouped with others.

    Link faults are grouped by the variable's type and the value's shape, and page faults by dashboard, variable and
    panel.
    """
    variable = catalog.by_slug[result.dashboard or ""].by_name.get(name or "")
    shape = _shape((result.bindings or {}).get(name or ""))
    if fault.stage == "link" and variable:
        return fault.code, variable.kind, shape
    by_shape = fault.code in ("wrong_scope_shown", "page_error") and shape
    return fault.code, result.dashboard, fault.variable, _known_as(result, fault.panel), by_shape


def group(results: Sequence[SmokeResult], probes: Mapping[str, Probe], catalog: Catalog) -> list[SmokeResult]:
    """Set `grouped_under` on each failure whose faults all appear in simpler probes, to the id of one of those."""
    leaders: dict[object, str] = {}
    under: dict[str, str] = {}

    def size(result: SmokeResult) -> tuple[int, int]:
        return len(probes[result.id].varied), len(encode(probes[result.id].bindings))

    for result in sorted((result for result in results if result.findings or result.error), key=size):
        # If the link itself is faulty, group by that alone: the page's faults are only its consequences.
        causes = [fault for fault in result.findings if fault.stage == "link"] or result.findings
        kinds = [
            [
                _kind(result, fault, name, catalog)
                for name in ([fault.variable] if fault.variable else probes[result.id].varied or [None])
            ]
            for fault in sorted(causes, key=lambda fault: -WEIGHT[fault.weight])
        ] or [[result.error and result.error.type]]
        known = [next((leaders[kind] for kind in possible if kind in leaders), None) for possible in kinds]
        if all(known):
            under[result.id] = known[0] or ""
        for possible in kinds:
            if len(possible) == 1:
                leaders.setdefault(possible[0], result.id)
    return [replace(result, grouped_under=under.get(result.id)) for result in results]
