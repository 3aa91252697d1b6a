"""Says of each panel whether the source gives its numbers. docs/numbers.md has the rules."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, product
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from navcheck.model.catalog import Dashboard, Panel
from navcheck.model.observation import Observation, SeenPanel, Strength
from navcheck.model.smoke import NumberCheck
from navcheck.model.source import SQL_PARAMETER, Question, SourceReply, TableQuestion, sql_code
from navcheck.model.text import quote
from navcheck.model.values import Unreadable, as_text, canonical
from navcheck.products.base import MOVING_DEFAULT, Inexpressible
from navcheck.scoring.pages.arrival import arrival_fault
from navcheck.scoring.pages.comparing import is_an_echo
from navcheck.scoring.pages.context import PageContext
from navcheck.scoring.pages.contrasts import echo_of, link_state, link_with, other_values
from navcheck.scoring.pages.matching import counterparts
from navcheck.scoring.pages.numbers import given_sql, misreadings
from navcheck.scoring.pages.numbers.comparing import Mismatch, gives
from navcheck.scoring.pages.numbers.formulas import DIGITS_NEEDED, Fit, Formulas, Layout
from navcheck.scoring.pages.numbers.given_sql import Discrepancy
from navcheck.scoring.pages.numbers.keys import grains_for, labels_of
from navcheck.scoring.pages.numbers.misreadings import Misreading
from navcheck.scoring.pages.numbers.scope import Scope, filters_for
from navcheck.scoring.pages.numbers.views import View, figure_in, plain_view, views_of
from navcheck.scoring.pages.seen import Load, together

_MULTIPLES = {2: "twice", 3: "three times", 4: "four times", 10: "ten times", 100: "100 times", 1000: "1,000 times"}
_GIVE_SQL = 'give the panel "sql" in the catalog, or run navcheck accept'


class SourceFailed(Exception):
    """The database timed out or went away, so nothing can be said of the page."""


class Reference(NamedTuple):
    """Another page on which a panel's formula can be told: the one with no filters, if that is not the link's."""

    page: Observation
    values: Mapping[str, Any]


class Verdict(NamedTuple):
    check: NumberCheck
    # The panel's numbers are those of an earlier period, which is no fault beside a panel that has the link's.
    is_earlier: bool = False
    # They are those of the page without these variables. The contrasts say more about that.
    left_out: tuple[str, ...] = ()


class Recomputing:
    """The numbers of one link's page. Anything here may raise Unopened or SourceFailed."""

    def __init__(self, context: PageContext, dashboard: Dashboard, *, contrast: bool) -> None:
        self.context, self.dashboard, self.contrast = context, dashboard, contrast
        self.labels = labels_of(dashboard.variables)
        self.values = self._with_defaults(context.visit.scope)
        # The judge starts again after each answer, so what is worked out is kept.
        self._panels: dict[int, PanelNumbers] = {}

    def verdicts(self) -> dict[int, Verdict]:
        """By its place, the verdict on each panel that has numbers to check."""
        self._panels = self._panels or {at: PanelNumbers(self, at) for at in range(len(self.context.page.panels))}
        verdicts = together(lambda panel: panel.verdict, self._panels.values())
        found = {place: one for place, one in enumerate(verdicts) if one}
        has_own_period = any(one.check.state == "recomputed" for one in found.values())
        for place, one in found.items():
            if one.is_earlier and has_own_period:
                remark = f"seems to compare with an earlier period; {_GIVE_SQL}"
                found[place] = Verdict(replace(one.check, state="unexplained", remark=remark))
        return found

    def _with_defaults(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {one.name: canonical(given.get(one.name, one.default), one.kind) for one in self.dashboard.variables}

    def ask(self, question: Question | TableQuestion) -> SourceReply:
        reply = self.context.seen.answer(question)
        if reply.failure in ("timeout", "unreachable"):
            raise SourceFailed(reply.message)
        return reply

    @cached_property
    def table_reply(self) -> SourceReply:
        return self.ask(TableQuestion(self.dashboard.table or "", self.context.site.settings.timezone))

    def scope(self, values: Mapping[str, Any], ignored: Sequence[str]) -> Scope:
        assert self.table_reply.table is not None
        table, kept = self.table_reply.table, {name: value for name, value in values.items() if name not in ignored}
        return Scope(
            table, filters_for(self.dashboard.variables, kept, table), ZoneInfo(self.context.site.settings.timezone)
        )

    @cached_property
    def why_scope_is_unknown(self) -> str | None:
        if self.table_reply.table is None:
            return f"the source did not describe the table: {self.table_reply.message}"
        for one in self.dashboard.variables:
            is_left_to_page = one.link_rules.get(MOVING_DEFAULT) and one.name not in self.context.visit.scope
            if one.column is not False and (is_left_to_page or isinstance(self.values[one.name], Unreadable)):
                return f"the value of {one.name} is unknown; set it in the case"
        return None

    @cached_property
    def reference(self) -> Reference | None:
        visit, site = self.context.visit, self.context.site
        for state in self._other_states() if self.contrast else ():
            values = self._with_defaults(state)
            if any(
                values[one.name] != self.values[one.name] for one in self.dashboard.variables if one.column is not False
            ):
                with suppress(Inexpressible):
                    (page,) = self.context.seen(Load(link_with(visit, state, site)))
                    return None if arrival_fault(page, visit.dashboard, site) else Reference(page, values)
        return None

    def _other_states(self) -> Iterator[dict[str, Any]]:
        state, variables = link_state(self.context.visit, self.context.site), self.dashboard.by_name
        yield {name: value for name, value in state.items() if name not in variables or variables[name].required}
        for name, variable in variables.items():
            value, controls = state.get(name, variable.default), self.context.page.controls.get(name, [])
            yield from (state | {name: other} for other in other_values(variable, value, controls, ()))


class PanelNumbers:
    def __init__(self, page: Recomputing, place: int, also_ignored: Sequence[str] = ()) -> None:
        self._page, self._context, self._place = page, page.context, place
        self._panel, name = page.context.page.panels[place], page.context.names[place]
        entry = Panel(title=name.title) if name.entry is None else page.context.listed[name.entry]
        self._entry = entry.model_copy(update={"ignores": (*entry.ignores, *also_ignored)})
        self._check = NumberCheck(panel=name.title, state="unexplained")
        self._views = list(views_of(self._panel))
        # Every question of this panel's, and those on which an accusation rests.
        self._asked: list[Question] = []
        self._grounds: list[Question] = []
        self._explaining: dict[Question, bool] = {}
        # The formulas by which it was recomputed.
        self._fitting: Fit | None = None

    @cached_property
    def verdict(self) -> Verdict | None:
        """None for a panel whose numbers are not to be checked, or that has none."""
        if not self._is_due():
            return None
        if cause := self._page.why_scope_is_unknown:
            return self._unexplained(f"cannot be recomputed, since {cause}") if self._views else None
        return self._by_its_sql(self._entry.sql) if self._entry.sql else self._by_formula()

    def _is_due(self) -> bool:
        panel, entry, visit = self._panel, self._entry, self._context.visit
        view = plain_view(panel)
        if entry.sql is False or view is None or (view.cells and not view.measured):
            return False
        if entry.sql:
            return True
        chosen = [name for name, value in self._page.values.items() if value is not None]
        is_exempt = entry.ignores and set(chosen) <= set(entry.ignores)
        echoes = (
            echo_of(self._context.page, visit.variables[name], visit.scope[name])
            for name in chosen
            if name in visit.scope
        )
        return not (is_exempt or panel.strength == Strength.MINOR or any(is_an_echo(panel, echo) for echo in echoes))

    def _ask(self, question: Question) -> SourceReply:
        self._asked.append(question)
        return self._page.ask(question)

    @cached_property
    def _scope(self) -> Scope:
        return self._page.scope(self._page.values, self._entry.ignores)

    @cached_property
    def _formulas(self) -> Formulas:
        return Formulas(self._scope.table, self._page.labels, self._ask)

    def _on(self, page: Observation) -> SeenPanel | None:
        place = counterparts(self._context.page.panels, page.panels).get(self._place)
        return None if place is None else page.panels[place]

    # Verdicts

    def _unexplained(self, remark: str) -> Verdict:
        failed = next((reply for reply in map(self._page.ask, self._grounds or self._asked) if reply.failure), None)
        if failed and failed.failure == "not_stored":
            remark = "needs an answer of the source that was not stored; run smoke again"
        elif failed:
            remark = f"could not be recomputed, since the source refused a statement: {failed.message}"
        is_final = self._page.contrast and not failed and remark.endswith(_GIVE_SQL)
        return Verdict(replace(self._check, remark=remark, is_final=is_final))

    def _recomputed(self, sql: str, *, is_final: bool = True) -> Verdict:
        return Verdict(replace(self._check, state="recomputed", sql=sql, is_final=is_final))

    def _recomputed_by(self, fit: Fit, sql: str) -> Verdict:
        self._fitting = fit
        return self._recomputed(sql, is_final=not fit.is_ambiguous)

    def _wrong(self, fault: Discrepancy, sql: str, said: str = "") -> Verdict:
        """Accuse the panel, unless something that is not its fault can account for the difference."""
        mentioned = SQL_PARAMETER.findall(sql_code(sql))
        for variable in self._page.dashboard.variables:
            is_off_default = self._page.values[variable.name] != variable.default_value
            if variable.column is False and not variable.where and is_off_default and variable.name not in mentioned:
                return self._unexplained(f"does not fit while {variable.name} is off its default; {_GIVE_SQL}")
        if any(self._page.ask(question).failure for question in self._grounds):
            return self._unexplained("")
        (again,) = self._context.seen(Load(self._context.page.url, "third"))
        there = self._on(again)
        moved = together(self._has_moved, dict.fromkeys(self._grounds))
        if any(moved) or there is None or plain_view(there) != plain_view(self._panel):
            return self._unexplained("differs from the source, and one of them changed meanwhile, so the data is live")
        check = replace(self._check, state="wrong", sql=sql, remark=fault.of_rows)
        if fault.cell and not self._context.visit.quotes_rows:
            check = replace(check, remark="does not show what the source gives")
        elif fault.cell:
            row, shown, given = fault.cell
            where = f"{f' in {quote(fault.heading)}' if fault.heading else ''}{f' for {row}' if row else ''}"
            source = _written_like(shown, given)
            check = replace(
                check,
                shown=shown,
                source=source,
                remark=f"shows {shown or 'nothing'}{where}; the source gives {source}",
            )
        elif fault.heading and self._context.visit.quotes_rows:
            check = replace(check, remark=f"{fault.of_rows}, and lacks {fault.heading}")
        return Verdict(replace(check, remark=f"{check.remark}. {said}".strip()))

    def _has_moved(self, question: Question) -> bool:
        before, now = (
            self._page.ask(one).rows for one in (question, question._replace(again_for=self._context.visit.id))
        )
        return sorted(map(_steady_text, before)) != sorted(map(_steady_text, now))

    # A panel with `sql`

    def _by_its_sql(self, sql: str) -> Verdict:
        def fault_under(scope: Scope) -> Discrepancy | None:
            reply = self._ask(scope.question_from_catalog(sql))
            if not self._views:
                has_data = any(cell and not isinstance(cell, str) for row in reply.rows for cell in row)
                return Discrepancy(of_rows="is empty, and the source is not") if has_data or reply.failure else None
            ordered, is_chart = given_sql.has_order(sql), self._panel.kind == "chart"
            fault = given_sql.discrepancy(self._views, reply, self._page.labels, ordered=ordered, is_chart=is_chart)
            return fault or (Discrepancy() if reply.failure else None)

        fault, self._grounds = fault_under(self._scope), [self._scope.question_from_catalog(sql)]
        if fault is None:
            return self._recomputed(sql)
        if verdict := self._as_worked_out(sql):
            return verdict
        if self._page.ask(self._grounds[0]).failure:
            # The stored answers may hold against this very query, from before it was in the catalog.
            unaided = PanelNumbers(self._page, self._place)._by_formula() if _may_be_worked_out(sql) else None
            is_same = unaided and unaided.check.state == "wrong" and unaided.check.sql == sql
            return unaided if unaided and is_same else self._unexplained("")
        batches = chain(
            [misreadings.unfiltered(self._scope), list(misreadings.earlier_periods(self._scope))],
            misreadings.other_misreadings(self._scope),
        )
        for batch in batches:
            if fitting := [
                one
                for one, wrong in zip(batch, together(lambda one: fault_under(one.scope), batch), strict=True)
                if not wrong
            ]:
                return self._wrong(fault, sql, fitting[0].said)._replace(left_out=fitting[0].ignored)
        return self._wrong(fault, sql, _multiple(fault.cell))

    def _as_worked_out(self, sql: str) -> Verdict | None:
        """The verdict by formula, if that gives this `sql`.

        What `accept` wrote may order rows that tie otherwise, may be by another period than this page is, and is not
        among the answers that were stored before.
        """
        if not _may_be_worked_out(sql):
            return None
        unaided = PanelNumbers(self._page, self._place)
        own, fit = unaided._by_formula(may_accuse=False), unaided._fitting
        if not (own and fit and fit.could_be(given_sql.without_narrowings(sql))):
            return None
        wanted, found = given_sql.narrowings(sql), given_sql.narrowings(own.check.sql or "")
        if found <= wanted and all(map(fit.is_unaffected_by, wanted - found)):
            return own
        return self._unexplained(f'has other rows than its "sql"; if that is right, change it to: {own.check.sql}')

    # A panel whose formula is worked out

    def _by_formula(self, *, may_accuse: bool = True) -> Verdict | None:
        own = self._own_fit
        is_beyond_chance = bool(own and own.fits and own.is_whole and own.view.digits() >= DIGITS_NEEDED)
        if own and is_beyond_chance and not own.lacks_blank:
            return self._recomputed_by(own, own.sql())
        told = self._reference_fit
        again = told and self._tried_here(told, self._scope)
        fault = self._fault_in(again, told) if told and again else None
        if told and again and not fault and told.fits and (ending := self._agreed_limit(again, told)) is not None:
            return self._recomputed_by(again, again.sql(ending, without_blank=told.lacks_blank))
        if own and is_beyond_chance and not (fault and told and told.shows_blank and own.lacks_blank):
            return self._recomputed_by(own, own.sql())
        if told and again and fault and may_accuse and (verdict := self._accused(again, told, fault)):
            return verdict
        if not self._views:
            return None
        return self._unexplained(f"has numbers that no simple formula over the table is known to give; {_GIVE_SQL}")

    @cached_property
    def _own_fit(self) -> Fit | None:
        return self._formulas.best_fit(self._views, self._scope)

    @cached_property
    def _reference_fit(self) -> Fit | None:
        reference = self._page.reference
        there = reference and self._on(reference.page)
        if not (reference and there):
            return None
        return self._formulas.best_fit(list(views_of(there)), self._page.scope(reference.values, self._entry.ignores))

    def _tried_here(self, told: Fit, scope: Scope, *, alone: bool = False) -> Fit | None:
        """Try on the link's page the formulas that fit the reference page."""
        view = next((one for one in self._views if one.reading == told.view.reading), None) or plain_view(self._panel)
        if view and not view.cells:
            view = replace(told.view, cells=[], complete=view.complete)
        if view is None or len(view.headings) != len(told.view.headings):
            return None
        fitting = {place: some for place, some in told.agreement.fitting.items() if some}
        keys = {key.place for key in told.layout.keys}
        # A column that the reference page does not explain is left out, but only from an accusation.
        view = replace(view, measured=list(fitting))
        has_other_numbers = (
            self._views
            and set(self._views[0].measured) - set(told.view.measured) - keys
            and told.view.reading == "plain"
        )
        if has_other_numbers:
            return None
        nearest = None
        for layout in _layouts_like(told.layout, view):
            fit = self._formulas.fit(view, layout, scope, fitting, alone=alone)
            if fit.fits:
                return fit
            nearest = nearest or fit
        return nearest

    def _fault_in(self, here: Fit, told: Fit) -> tuple[int | None, Discrepancy] | None:
        """The first column that the reference page's formulas do not give, or else what is wrong with the rows."""
        unfit = [place for place, some in here.agreement.fitting.items() if not some]
        if unfit:
            place = max(unfit, key=told.view.digits)
            cell = here.agreement.mismatches[place, told.agreement.fitting[place][0]]
            return place, Discrepancy(here.view.headings[place], cell)
        shown, limit = len(here.agreement.shown), len(told.agreement.shown)
        if here.lacks_blank and told.shows_blank and here.is_whole:
            return None, Discrepancy(of_rows="lacks the row for the blank key, which it has without the filters")
        is_short = here.view.complete and told.view.complete and (told.is_whole or shown < limit)
        is_not_first = (
            not told.is_whole and self._formulas.limits_of(told) and shown and not self._formulas.limits_of(here)
        )
        if not here.is_whole and (is_short or is_not_first):
            lost = next((", ".join(map(as_text, one.keys)) for one in here.lost), "")
            return None, Discrepancy(
                lost, of_rows="has only some of the source's rows" if is_short else "has not the source's first rows"
            )
        return None

    def _agreed_limit(self, here: Fit, told: Fit) -> str | None:
        """The ending of the panel's query, empty if it has no limit. None if the two pages do not agree on one."""
        partial = [fit for fit in (told, here) if not fit.is_whole]
        if not partial:
            return ""
        endings = [self._formulas.limits_of(fit) for fit in partial]
        if not (here.view.complete and told.view.complete):
            return "" if all(endings) else None
        size = len(partial[0].agreement.shown)
        # One group that is missing on both pages may as well be lost.
        is_meant = (
            size % 5 == 0 or str(size) in self._panel.title or any(fit.has_more or len(fit.lost) > 1 for fit in partial)
        )
        sizes_agree = all(len(fit.agreement.shown) == size for fit in partial) and len(here.agreement.shown) <= size
        on_both = [ending for ending in endings[-1] if ending in endings[0]] or endings[0]
        return on_both[0] if all(endings) and sizes_agree and is_meant else None

    def _accused(self, here: Fit, told: Fit, found: tuple[int | None, Discrepancy]) -> Verdict | None:
        place, fault = found
        self._grounds = self._grounds or list(self._asked)
        sql = replace(told, layout=here.layout).sql()

        def explains(misreading: Misreading) -> bool:
            if (key := misreading.scope.question("")) not in self._explaining:
                tried = self._tried_here(told, misreading.scope, alone=True)
                self._explaining[key] = bool(self._views and tried and not self._fault_in(tried, told))
            return self._explaining[key]

        def first_of(batch: Sequence[Misreading]) -> Misreading | None:
            return next((one for one, does in zip(batch, together(explains, batch), strict=True) if does), None)

        if unfiltered := first_of(misreadings.unfiltered(self._scope)):
            # Ask now for what `score` needs once `accept` has written that the panel ignores these.
            ignoring = PanelNumbers(self._page, self._place, unfiltered.ignored)
            if ignoring._is_due():
                ignoring._by_formula(may_accuse=False)
            return self._wrong(fault, sql, unfiltered.said)._replace(left_out=unfiltered.ignored)
        measures = told.measures if place is None else told.agreement.fitting[place]
        digits = told.view.digits() if place is None else told.view.digits(place)
        # Some misreading gives nearly any small number, so only a count or a sum can be accused on that alone.
        if digits < DIGITS_NEEDED and not any(one.function in ("count", "sum") for one in measures):
            return None
        if earlier := first_of(list(misreadings.earlier_periods(self._scope))):
            verdict = self._wrong(fault, sql, earlier.said)
            return verdict._replace(is_earlier=verdict.check.state == "wrong")
        said = next((one.said for one in map(first_of, misreadings.other_misreadings(self._scope)) if one), "")
        said = said or _multiple(fault.cell)
        return self._wrong(fault, sql, said) if said or digits >= DIGITS_NEEDED else None


def _may_be_worked_out(sql: str) -> bool:
    plain = given_sql.without_narrowings(sql)
    return plain.startswith("select ") and " where " not in plain


def _layouts_like(layout: Layout, view: View) -> list[Layout]:
    """The layout, by each period that the view's labels may name. A chart may go by months or by days."""
    choices = []
    for key in layout.keys:
        grains = grains_for(view.texts(key.place)) if key.grain and not layout.is_list else []
        choices.append([key._replace(grain=one) for one in sorted(grains, key=lambda one: one != key.grain)] or [key])
    return [layout._replace(keys=keys) for keys in product(*choices)]


def _steady_text(row: Sequence[Any]) -> str:
    """A row, without the last digits, which depend on the order in which a database adds numbers up."""
    return repr([f"{cell:.10g}" if isinstance(cell, float) else cell for cell in row])


def _multiple(cell: Mismatch | None) -> str:
    figure = cell and figure_in(cell.shown)
    if not (cell and figure and isinstance(cell.given, int | float) and cell.given):
        return ""
    return next(
        (f"That is {words} as much." for times, words in _MULTIPLES.items() if gives(cell.given * times, figure)), ""
    )


def _written_like(shown: str, number: Any) -> str:
    """The source's number, with the currency or percent sign and the decimals of the page's."""
    if not isinstance(number, int | float):
        return "nothing"
    figure = figure_in(shown)
    # No coarser than whole units, even where the page shows millions.
    decimals = max(0, -(2 * figure.half_step).adjusted()) if figure else 2 * (number != int(number))
    if shown.rstrip().endswith("%"):
        return f"{number * (100 if abs(number) <= 1 else 1):,.{decimals}f}%"
    return f"{re.match(r'[$€£¥₹]?', shown)[0]}{number:,.{decimals}f}"  # type: ignore[index]
