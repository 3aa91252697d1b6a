"""Is the last day of a date range left out, as by `day < last` in place of `day <= last`?"""

from collections.abc import Iterator, Sequence
from datetime import date

from navcheck.model.finding import Finding, finding
from navcheck.model.observation import Strength
from navcheck.scoring.pages.checks.effect import is_applied
from navcheck.scoring.pages.columns import DAY
from navcheck.scoring.pages.comparing import data_of
from navcheck.scoring.pages.contrasts import echo_of
from navcheck.scoring.pages.data import Loads
from navcheck.scoring.pages.ends import FAR
from navcheck.scoring.pages.experiment import Experiment
from navcheck.scoring.pages.states import Judged


def check_last_day(experiment: Experiment, panels: Sequence[Judged]) -> Iterator[Finding]:
    """Report a page that leaves out the last day of a date range.

    For 1 to 31 March, such a page is empty for 31 March alone and for 1 April alone, but has data for the two days
    together. A correct page cannot do that. A page counts as empty if it equals the page for a day five years earlier,
    so the check works for any aggregate and needs no rows.
    """
    if experiment.variable.type != "daterange" or not experiment.end_trials or experiment.is_shown_by_a_query:
        return
    if any(one.has_the_last_day or one.state == "wrong" for one in panels) or not is_applied(experiment, panels):
        return
    first, last = experiment.wanted
    # With this fault, every single day is empty, so two days that differ rule it out. These two are already open.
    if first != last and _differ_plainly(experiment, _days(first), _days(last)):
        return
    far, alone, both = last - FAR, [_days(last), _days(last + DAY)], _days(last, last + DAY)
    singly = experiment.levels_beside(_days(far), alone)
    if "differs" in singly:
        return
    if None in singly:
        # There is no empty page to compare with, as where a picker has an earliest day. The two days may settle it.
        next_day, two_days = experiment.levels_beside(alone[0], [alone[1], both])
        if next_day == "differs" or (next_day and two_days in ("same", "unclear")):
            return
        if _is_cleared_by_half_filled_pickers(experiment, first, last):
            return
        raise experiment.unchecked(f"the last day, {last}, is left out", [*alone, _days(far), both])
    # An empty page may still draw an axis for each day, so it is compared with two empty days as well.
    empty, jointly = [_days(far), _days(far, far + DAY)], []
    for days in empty:
        jointly += experiment.levels_beside(days, [both])
        if jointly[-1] in ("same", "unclear"):
            return
    if None in jointly or "unclear" in singly:
        raise experiment.unchecked(f"the last day, {last}, is left out", [both, *empty])
    message = f"the last day, {last}, is left out: the page is empty for it alone and for the next day alone, "
    yield finding("wrong_rows", message + "but not for the two together", experiment.name, experiment.value)


def _is_cleared_by_half_filled_pickers(experiment: Experiment, first: date, last: date) -> bool:
    """Whether the fault is ruled out where a single day leaves the picker's end empty, as on Streamlit.

    Such a page may take its one date as that day, as an open range or as no filter. Only for the first does some day
    differ from two far days that look alike.
    """
    days = [_days(day) for day in (last + FAR, first, last, last + DAY)]
    future, *near = experiment.with_half_filled_pickers.levels_beside(_days(last - FAR), days)
    return future == "same" and "differs" in near


def _days(first: date, last: date | None = None) -> list[str]:
    return [str(first), str(last or first)]


def _differ_plainly(experiment: Experiment, one: list[str], other: list[str]) -> bool:
    """Whether a panel that is free of noise differs between the pages of two ranges."""
    tried = [experiment.attempt(contrast) for days in (one, other) for contrast in experiment.page_with(days)]
    pairs = [(each.comparison, each.contrast.value) for each in tried if each.comparison]
    if len(pairs) < 2:
        return False
    echoes = [echo_of(comparison.other, experiment.variable, value) for comparison, value in pairs]
    for place, steady in enumerate(experiment.context.steady.panels):
        panels = [panel for comparison, _ in pairs if (panel := comparison.counterpart(place))]
        if len(panels) == 2 and panels[0].strength > Strength.MINOR and not any(steady.noise.values()):
            mine, theirs = (Loads(data_of(panel)) for panel in panels)
            if mine.against(theirs, *echoes).level == "differs":
                return True
    return False
