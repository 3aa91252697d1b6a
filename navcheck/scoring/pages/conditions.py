"""Checks a panel's rows under an operator other than `is`, such as "except EMEA" or "at least 50"."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from navcheck.model.catalog import Variable
from navcheck.model.figures import read_figure
from navcheck.model.observation import Reading, SeenPanel
from navcheck.model.text import show
from navcheck.model.values import as_text, canonical, members
from navcheck.scoring.pages.columns import (
    Column,
    Options,
    columns_of,
    counts_in_days,
    days_in,
    is_nothing,
    is_summary,
    numbers_in,
    operator_of,
)

# By a variable's type, the operators that its rows can be checked under, and how a message says each.
_WORDS = {
    "string": {"is_not": "other than", "contains": "that contain", "starts_with": "that start with"},
    "number": {"at_least": "of at least", "at_most": "of at most"},
    "date": {"at_least": "from", "at_most": "up to"},
}
_TOTAL = re.compile(r"\b(sub-?)?totals?\b", re.IGNORECASE)


class Breach(NamedTuple):
    text: str
    row: Sequence[Any]
    # True for a row that should be there and is not.
    is_lost: bool = False


def condition_of(variable: Variable, value: Any, controls: Sequence[Reading]) -> "Condition | None":
    """None under `is`, and where rows cannot be checked."""
    chosen = members(canonical(value, variable.kind))
    is_readable = chosen and all(isinstance(one, str | Decimal | date) for one in chosen)
    is_known = operator_of(variable) in _WORDS.get(variable.type, ())
    return Condition(variable, value, controls) if is_readable and is_known else None


class Condition:
    def __init__(self, variable: Variable, value: Any, controls: Sequence[Reading]) -> None:
        self._variable, self._value, self._operator = variable, value, variable.operator
        self._chosen = members(canonical(value, variable.kind))
        self._options = Options(variable, value, controls) if variable.type == "string" else None

    def __str__(self) -> str:
        return f"{_WORDS[self._variable.type][self._operator]} {show(self._value)}"

    def _admits(self, column: Column) -> dict[str, bool]:
        """Whether each text of a column meets the condition. Totals and texts that cannot be told are left out."""
        if self._options:
            found = {text: self._admits_text(text, self._options) for text in column.rows}
        elif self._variable.type == "number":
            found = {text: self._admits_number(text) for text in column.rows} if numbers_in(column) else {}
        else:
            near = self._chosen[0], self._chosen[0]
            # A week or a month is named by a day that may lie outside the filter.
            texts = column.rows if counts_in_days(days_in(column, near)) else {}
            days = {text: days_in(column._replace(rows={text: ()}), near) for text in texts}
            found = {text: self._admits_point(min(day)) for text, day in days.items() if day}
        return {
            text: admitted
            for text, admitted in found.items()
            if admitted is not None and not any(_TOTAL.search(as_text(cell)) for cell in column.rows[text])
        }

    def _admits_text(self, text: str, options: Options) -> bool | None:
        option = options.get(text)
        if option is None and is_nothing(text):
            return self._operator == "is_not" or None
        if option is None and (is_summary(text) or text.endswith(("…", "..."))):
            return None
        if self._operator == "is_not":
            # A text that is no option may be the excluded one in other words.
            is_unclear = option is None and (options.may_accuse or options.named_in(text))
            return None if is_unclear else option not in options.chosen
        holds = str.startswith if self._operator == "starts_with" else str.__contains__
        return any(holds(one.casefold(), part.casefold()) for one in (text, option or text) for part in self._chosen)

    def _admits_number(self, text: str) -> bool | None:
        figure = read_figure(text, is_known_number=True)
        if figure is None or figure.is_percentage:
            return None
        # A rounded number may lie on either side.
        return any(map(figure.fits, self._chosen)) or self._admits_point(figure.value)

    def _admits_point(self, point: Any) -> bool:
        return any(point >= one if self._operator == "at_least" else point <= one for one in self._chosen)

    def is_met_by(self, column: Column) -> bool:
        return set(self._admits(column).values()) == {True}

    def offence_in(self, named: Sequence[Column]) -> Breach | None:
        """A row that breaks the condition, unless one of the variable's columns meets it.

        A number is no offence by itself: it may be a sum, or in other units.
        """
        if self._variable.type == "number" or any(map(self.is_met_by, named)):
            return None
        return next((breach for column in named for breach in self._offenders(column)), None)

    def _offenders(self, column: Column) -> list[Breach]:
        return [Breach(text, column.rows[text]) for text, admitted in self._admits(column).items() if not admitted]

    def breach_in(self, panel: SeenPanel, without: SeenPanel | None, others: Sequence[SeenPanel]) -> Breach | None:
        """A row that no right page has, or lacks. `without` and `others` are the panel on the contrast pages."""
        columns, unfiltered = columns_of(panel), columns_of(without)
        elsewhere = [columns_of(other) for other in (without, *others) if other]
        named = [column for column in columns if column.is_named_for(self._variable)]
        breaches = []
        for column in named:
            offenders, whole = self._offenders(column), column.among(unfiltered)
            lost = self._lost(column, whole, unfiltered) if whole and self._variable.default_value is None else []
            moves = any((twin := column.among(some)) and twin.rows.keys() != column.rows.keys() for some in elsewhere)
            if self._variable.type == "number":
                # The column has admitted numbers without the filter, so it is in the filter's units. A sum may
                # exceed a maximum, but one below it never goes.
                in_its_units = whole and True in self._admits(whole).values()
                found = offenders if moves and in_its_units and self._is_beyond_doubt(lost) else []
            else:
                found = (offenders if moves else []) or (lost if self._operator == "is_not" else [])
            if not found and self.is_met_by(column):
                return None
            breaches += found
        return next(iter(breaches), None) if named else self._turned_round(columns, unfiltered)

    def _is_beyond_doubt(self, lost: Sequence[Breach]) -> bool:
        return bool(lost) or (self._operator == "at_least" and min(self._chosen) >= 0)

    def _lost(self, column: Column, whole: Column, beside: Sequence[Column]) -> list[Breach]:
        """The admitted texts that only the page without the filter has. Removing rows pushes none out of a top list."""
        admits = self._admits(whole)
        # Unless the column is seen to hold what the filter removes, the lost text may be just that.
        if not column.is_whole or all(admits.values()):
            return []
        # A table may print each group's name once, and leave the cell empty on the group's other rows.
        names_once = all(times == 1 for text, times in whole.counts.items() if text)
        has_subgroups = any(not numbers_in(other) for other in beside if other.place != whole.place)
        return [
            Breach(text, whole.rows[text], is_lost=True)
            for text, admitted in admits.items()
            if admitted and text not in column.rows and (text or not (names_once and has_subgroups))
        ]

    def _turned_round(self, columns: Sequence[Column], unfiltered: Sequence[Column]) -> Breach | None:
        """Where no column is named for the variable: a row of a column that keeps only what should have gone."""
        if not (self._options and self._operator == "is_not"):
            return None
        options, breaches = self._options, []
        for column in columns:
            held, before = options.held_by(column).keys(), options.held_by(column.among(unfiltered)).keys()
            if numbers_in(column) or not (before & options.chosen and before - options.chosen):
                continue
            if held and options.chosen.isdisjoint(held):
                return None
            if options.is_only_chosen(column):
                breaches += self._offenders(column)
        return next(iter(breaches), None)
