"""The three verdicts on a panel's numbers, and the doubts that stop an accusation."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from navcheck.model.smoke import NumberCheck
from navcheck.model.source import SQL_PARAMETER, Question, sql_code
from navcheck.model.text import quote
from navcheck.scoring.pages.numbers.comparing import Discrepancy, Mismatch, are_alike, gives
from navcheck.scoring.pages.numbers.page import PanelNumbers
from navcheck.scoring.pages.numbers.views import figure_in, plain_view
from navcheck.scoring.pages.seen import Load, together

GIVE_SQL = 'give the panel "sql" in the catalog, or run navcheck accept'
_MULTIPLES = {2: "twice", 3: "three times", 4: "four times", 10: "ten times", 100: "100 times", 1000: "1,000 times"}


class Verdict(NamedTuple):
    check: NumberCheck
    # The panel's numbers are those of an earlier period, which is no fault beside a panel that has the link's.
    is_earlier: bool = False
    # They are those of the page without these variables. The contrasts say more about that.
    left_out: tuple[str, ...] = ()


def recomputed(panel: PanelNumbers, sql: str, *, is_final: bool = True) -> Verdict:
    return Verdict(NumberCheck(panel=panel.title, state="recomputed", sql=sql, is_final=is_final))


def unexplained(panel: PanelNumbers, remark: str = "") -> Verdict:
    """A statement that failed is given as the cause, in place of `remark`."""
    failed = next((reply for reply in map(panel.page.ask, panel.grounds or panel.asked) if reply.failure), None)
    if failed and failed.failure == "not_stored":
        remark = "needs an answer of the source that was not stored; run smoke again"
    elif failed:
        remark = f"could not be recomputed, since the source refused a statement: {failed.message}"
    is_final = panel.page.contrast and not failed and remark.endswith(GIVE_SQL)
    return Verdict(NumberCheck(panel=panel.title, state="unexplained", remark=remark, is_final=is_final))


def wrong(panel: PanelNumbers, fault: Discrepancy, sql: str, said: str = "") -> Verdict:
    """Accuse the panel, unless something that is not its fault can account for the difference."""
    if name := _setting_off_its_default(panel, sql):
        return unexplained(panel, f"does not fit while {name} is off its default; {GIVE_SQL}")
    if panel.page.depends_on_the_day:
        return unexplained(
            panel, "does not fit, but its server may count the link's days from today, and not from as_of"
        )
    if any(panel.page.ask(question).failure for question in panel.grounds):
        return unexplained(panel)
    if fault.cell and _is_rounded_otherwise(fault.cell):
        return unexplained(panel, "differs from the source only in how a number's last digit is rounded")
    if _is_live(panel):
        return unexplained(panel, "differs from the source, and one of them changed meanwhile, so the data is live")
    check = _described(fault, NumberCheck(panel=panel.title, state="wrong", sql=sql), panel)
    return Verdict(replace(check, remark=f"{check.remark}. {said}".strip()))


def _setting_off_its_default(panel: PanelNumbers, sql: str) -> str | None:
    """A variable that filters no rows, and that may have changed the panel's numbers in a way that `sql` lacks."""
    accounted_for = {*SQL_PARAMETER.findall(sql_code(sql)), *panel.entry.ignores}
    settings = (one for one in panel.page.dashboard.variables if one.column is False and not one.where)
    changed = (one.name for one in settings if panel.page.values[one.name] != one.default_value)
    return next((name for name in changed if name not in accounted_for), None)


def _is_rounded_otherwise(cell: Mismatch) -> bool:
    """Whether the page may have cut the number short, or rounded it up, as it may to make shares add up to 100."""
    figure = figure_in(cell.shown)
    if not (figure and isinstance(cell.given, int | float) and cell.given):
        return False
    meant = [cell.given, cell.given * 100] if figure.is_percentage else [cell.given]
    return any(abs(one - float(figure.value)) < 1.999 * float(figure.half_step) for one in meant)


def _is_live(panel: PanelNumbers) -> bool:
    context = panel.page.context

    def has_moved(question: Question) -> bool:
        before = panel.page.ask(question)
        # Of too many rows, or of those that tie, a database may give any.
        if not before.complete or question in panel.of_order:
            return False
        now = panel.page.ask(question._replace(again_for=context.visit.id))
        return not are_alike(before.rows, now.rows)

    (again,) = context.seen(Load(context.page.url, "third"))
    there = panel.on(again)
    moved = together(has_moved, dict.fromkeys(panel.grounds))
    return any(moved) or there is None or plain_view(there) != plain_view(panel.seen)


def _described(fault: Discrepancy, check: NumberCheck, panel: PanelNumbers) -> NumberCheck:
    may_quote = panel.page.context.visit.quotes_rows
    if not fault.cell:
        return replace(
            check, remark=fault.of_rows + (f", and lacks {fault.heading}" if fault.heading and may_quote else "")
        )
    if not may_quote:
        return replace(check, remark="does not show what the source gives")
    row, shown, given = fault.cell
    where = (f" in {quote(fault.heading)}" if fault.heading else "") + (f" for {row}" if row else "")
    source = _written_like(shown, given)
    remark = f"shows {shown or 'nothing'}{where}; the source gives {source}"
    return replace(check, shown=shown, source=source, remark=remark)


def _written_like(shown: str, number: Any) -> str:
    """The source's number, with the currency or percent sign and the decimals of the page's."""
    if not isinstance(number, int | float):
        return "nothing"
    figure = figure_in(shown)
    # No coarser than whole units, even where the page shows millions.
    decimals = max(0, -(2 * figure.half_step).adjusted()) if figure else 2 * (number != int(number))
    if shown.rstrip().endswith("%"):
        return f"{number * (100 if abs(number) <= 1 else 1):,.{decimals}f}%"
    currency = re.search("[$€£¥₹](?=.*\\d)", shown)
    return f"{'-' * (number < 0)}{currency[0] if currency else ''}{abs(number):,.{decimals}f}"


def as_a_multiple(cell: Mismatch | None) -> str:
    """A sentence, if the page's number is a plain multiple of the source's."""
    figure = cell and figure_in(cell.shown)
    if not (cell and figure and isinstance(cell.given, int | float) and cell.given):
        return ""
    fitting = (words for times, words in _MULTIPLES.items() if gives(cell.given * times, figure))
    return next((f"That is {words} as much." for words in fitting), "")
