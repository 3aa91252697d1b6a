"""Did the page's charts ask for the link's value? For products whose queries cannot be tied to single panels."""

from collections.abc import Iterator, Sequence
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.finding import Finding, finding
from navcheck.model.text import show
from navcheck.model.values import canonical
from navcheck.scoring.pages.context import PageContext


def check_queried(context: PageContext) -> Iterator[Finding]:
    visit, queried = context.visit, context.site.product.page.queried
    for name, variable in visit.variables.items():
        if queried and name in visit.scope and not any(name in panel.asked for panel in context.page.panels):
            asked = queried(context.page.requests, variable, visit.context)
            if fault := fault_in(asked, variable, visit.scope[name]):
                yield fault


def fault_in(asked: Sequence[Any], variable: Variable, value: Any) -> Finding | None:
    """The finding for charts that did not ask for `value`, or None. `asked` has one value for each chart.

    Some charts may be unfiltered, since a filter need not apply to all of them, but at least one must ask for the
    value.
    """
    name, wanted = variable.name, canonical(value, variable.kind)
    filtered = [one for one in asked if canonical(one, variable.kind) is not None]
    for one in filtered:
        if canonical(one, variable.kind) != wanted:
            return finding(
                "data_mismatch", f"expected {show(value)}, but a chart asked for {show(one)}", name, value, one
            )
    if filtered or wanted is None:
        return None
    if not asked:
        return finding("no_effect", "the page's requests do not tell which value its charts asked for", name, value)
    return finding("data_mismatch", f"expected {show(value)}, but no chart's query is filtered by it", name, value)
