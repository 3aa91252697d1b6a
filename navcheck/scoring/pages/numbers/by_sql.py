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

_LIMIT = re.compile(r"\s+limit\s+\d+\s*$", re.IGNORECASE)


def verdict_by_sql(panel: PanelNumbers, sql: str) -> Verdict:
    question = panel.scope.question_from_catalog(sql)
    fault, panel.grounds = _fault_under(panel.scope, panel, sql), [question]
    if fault is None:
        return recomputed(panel, sql)
    has_failed = panel.ask(question).failure
    if not has_failed and _breaks_a_tie_otherwise(panel, sql):
        return recomputed(panel, sql)
    if verdict := _as_worked_out(panel, sql):
        return verdict
    if has_failed:
        # The stored answers may hold against this very query, from before it was in the catalog.
        unaided = ByFormula(PanelNumbers(panel.page, panel.place)).verdict() if _may_be_worked_out(sql) else None
        return unaided if unaided and (unaided.check.state, unaided.check.sql) == ("wrong", sql) else unexplained(panel)
    if fault.is_undecided:
        return unexplained(panel, fault.of_rows)
    batches = chain(
        [misreadings.unfiltered(panel.scope), list(misreadings.earlier_periods(panel.scope))],
        misreadings.other_misreadings(panel.scope),
    )
    found = misreadings.first_that(lambda scope: not _fault_under(scope, panel, sql), batches)
    if found:
        return wrong(panel, fault, sql, found.said)._replace(left_out=found.ignored)
    return wrong(panel, fault, sql, as_a_multiple(fault.cell))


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


def _may_be_worked_out(sql: str) -> bool:
    plain = results.without_narrowings(sql)
    return plain.startswith("select ") and " where " not in plain


def _as_worked_out(panel: PanelNumbers, sql: str) -> Verdict | None:
    """The verdict by formula, if that gives this `sql`.

    What `accept` wrote may be by another period than this page is, and is not among the answers stored before it.
    """
    if not _may_be_worked_out(sql):
        return None
    search = ByFormula(PanelNumbers(panel.page, panel.place))
    own, fit = search.verdict(may_accuse=False), search.fitting
    if not (own and fit and fit.could_be(results.without_narrowings(sql))):
        return None
    wanted, found = results.narrowings(sql), results.narrowings(own.check.sql or "")
    if found <= wanted and all(map(fit.is_unaffected_by, wanted - found)):
        return own
    return unexplained(panel, f'has other rows than its "sql"; if that is right, change it to: {own.check.sql}')
