"""The verdict on a panel whose catalog entry has `sql`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from navcheck.model.source import SourceReply
from navcheck.scoring.pages.numbers import misreadings, results
from navcheck.scoring.pages.numbers.by_formula import ByFormula
from navcheck.scoring.pages.numbers.comparing import Discrepancy
from navcheck.scoring.pages.numbers.page import PanelNumbers
from navcheck.scoring.pages.numbers.scope import Scope
from navcheck.scoring.pages.numbers.verdicts import Verdict, as_a_multiple, recomputed, unexplained, wrong
from navcheck.scoring.pages.numbers.views import View

# What `accept` adds to a formula: an order, a limit, or that the blank key is left out.
_ADDED = re.compile(r' (order by .*|limit \d+)$| where ("[^"]*" is not null( and )?)+(?= group by)')
_LIMIT = re.compile(r"\s+limit\s+\d+\s*$", re.IGNORECASE)


def verdict_by_sql(panel: PanelNumbers, sql: str) -> Verdict:
    question = panel.scope.question_from_catalog(sql)
    fault, panel.grounds = _fault_under(panel.scope, panel, sql), [question]
    if fault is None:
        return recomputed(panel, sql)
    if verdict := _by_the_formula_that_was_accepted(panel, sql):
        return verdict
    if panel.ask(question).failure:
        return unexplained(panel)
    if _breaks_a_tie_otherwise(panel, sql):
        return recomputed(panel, sql)
    if fault.is_undecided:
        return unexplained(panel, fault.of_rows)
    batches = chain(
        [misreadings.unfiltered(panel.scope), list(misreadings.earlier_periods(panel.scope))],
        misreadings.other_misreadings(panel.scope),
    )
    found = misreadings.first_that(lambda scope: not _fault_under(scope, panel, sql), batches)
    return wrong(panel, fault, sql, found.said if found else as_a_multiple(fault.cell))


def _fault_under(scope: Scope, panel: PanelNumbers, sql: str) -> Discrepancy | None:
    reply = panel.ask(scope.question_from_catalog(sql))
    if reply.failure:
        return Discrepancy()
    if not panel.views:
        has_data = any(cell and not isinstance(cell, str) for row in reply.rows for cell in row)
        return Discrepancy(of_rows="is empty, and the source is not") if has_data else None
    return _discrepancy(panel, panel.views, reply, sql)


def _discrepancy(panel: PanelNumbers, views: Sequence[View], reply: SourceReply, sql: str) -> Discrepancy | None:
    ordered, is_chart = results.has_order(sql), panel.seen.kind == "chart"
    return results.discrepancy(views, reply, panel.page.labels, ordered=ordered, is_chart=is_chart)


def _breaks_a_tie_otherwise(panel: PanelNumbers, sql: str) -> bool:
    """Whether the panel has as many rows as the limit allows, and they too may come first in the query's order."""
    if not (_LIMIT.search(sql) and results.has_order(sql)):
        return False
    size = len(panel.ask(panel.scope.question_from_catalog(sql)).rows)
    views = [replace(view, complete=False) for view in panel.views if len(view.cells) == size]
    every = panel.ask(panel.scope.question_from_catalog(_LIMIT.sub("", sql))) if views else None
    return every is not None and not every.failure and _discrepancy(panel, views, every, sql) is None


def _by_the_formula_that_was_accepted(panel: PanelNumbers, sql: str) -> Verdict | None:
    """What `accept` wrote is not among the answers that were stored before it, and may lack a limit."""
    formula = _ADDED.sub("", sql)
    if not formula.startswith("select ") or " where " in formula:
        return None
    found = ByFormula(PanelNumbers(panel.page, panel.place)).verdict(may_accuse=False)
    if not found or found.check.state != "recomputed" or _ADDED.sub("", found.check.sql or "") != formula:
        return None
    if found.check.sql == sql:
        return found
    return unexplained(panel, f'has other rows than its "sql"; if that is right, change it to: {found.check.sql}')
