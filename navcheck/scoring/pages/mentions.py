"""Finds another option among a panel's series or labels, such as "kiln11: load" on the page for kiln1."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from navcheck.model.catalog import Variable
from navcheck.model.observation import SeenPanel
from navcheck.scoring.pages.columns import Column, Options, columns_and_legend_of, is_summary, numbers_in

# The same panel on the page for another value, and the options chosen there.
Contrasts = Sequence[tuple[SeenPanel, frozenset[str]]]


class Stray(NamedTuple):
    option: str
    row: Sequence[Any]
    # False if every page has it, as a benchmark beside the chosen option.
    is_wrong: bool


def stray_option(
    variable: Variable, options: Options, panel: SeenPanel, without: SeenPanel | None, contrasts: Contrasts
) -> Stray | None:
    """An option that was not chosen, and its row, in a column that is shown to be the variable's. Else None."""
    columns = columns_and_legend_of(panel)
    named = [column for column in columns if column.is_named_for(variable) and _owners(options, column, options.chosen)]
    unfiltered = columns_and_legend_of(without)
    elsewhere = [(columns_and_legend_of(other), chosen) for other, chosen in contrasts]
    strays: list[Stray] = []
    for column in named or [column for column in columns if not numbers_in(column)]:
        owners = _owners(options, column, options.chosen)
        # Free text mentions other options in passing. A chart may have a few series of its own, such as a limit.
        if not owners or (panel.kind == "table" and 2 * len(owners) <= sum(not is_summary(one) for one in column.rows)):
            continue
        held = set(owners.values())
        if not (extra := held - options.chosen):
            return None
        twins = [(twin, chosen) for some, chosen in elsewhere if (twin := column.among(some)) and twin.rows]
        there = [(set(_owners(options, twin, chosen).values()), chosen) for twin, chosen in twins]
        whole = column.among(unfiltered)
        in_whole = set(_owners(options, whole, options.chosen).values())
        # A legend that lists every option on every page is a key to the colours.
        if not there or all(found == held for found, _ in there):
            continue
        if not named and not all(found & chosen for found, chosen in there):
            continue
        if held.isdisjoint(options.chosen):
            # Unless the chosen option has rows of its own, it may stand for a group.
            counts = options.chosen & in_whole and (named or all(found <= chosen for found, chosen in there))
        else:
            is_a_loose_match = all(any(one.casefold() in other.casefold() for one in options.chosen) for other in extra)
            own = [text for text, option in owners.items() if option in options.chosen]
            counts = named or is_a_loose_match or _keeps_its_rows(own, column, whole)
        if counts:
            is_a_benchmark = all(extra <= found and not extra <= chosen for found, chosen in there)
            strays += [
                Stray(one, column.rows[text], not is_a_benchmark) for text, one in owners.items() if one in extra
            ]
    return max(reversed(strays), key=lambda stray: stray.is_wrong, default=None)


def _owners(options: Options, column: Column | None, chosen: frozenset[str]) -> dict[str, str]:
    """The option that each text is about. "Paris to Lyon" is about Paris on the page for Paris."""
    found = ((text, options.named_in(text)) for text in (column.rows if column else ()))
    return {text: min(named & chosen or named) for text, named in found if named}


def _keeps_its_rows(texts: Sequence[str], column: Column, whole: Column | None) -> bool:
    """Whether the chosen option's rows are as they are without the filter.

    They are in the variable's own column. Trips to Paris are not, under a filter on where they began.
    """
    if whole is None:
        return True
    fewer = Counter({text: whole.counts[text] for text in texts}) - column.counts
    return not fewer and all(list(whole.rows.get(text, column.rows[text])) == list(column.rows[text]) for text in texts)
