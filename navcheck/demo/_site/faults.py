"""The bugs that make a page show other rows than its controls do."""

from datetime import date, timedelta

from navcheck.demo._catalog import Dashboard, State
from navcheck.demo._site.data import all_rows, filter_rows
from navcheck.demo._site.figures import PanelRows


def panel_rows(dashboard: Dashboard, state: State, faults: frozenset[str]) -> PanelRows:
    """The rows that the panels sum. With no fault they are the link's."""
    rows = filter_rows(dashboard, _applied_state(dashboard, state, faults))
    if "double-counted" in faults and any(state[name] != one.default for name, one in dashboard.variables.items()):
        rows = rows * 2
    return PanelRows(
        usual=rows,
        of_total=filter_rows(dashboard, _with_next_option(dashboard, state)) if "wrong-total" in faults else rows,
        of_groups=all_rows(dashboard) if "one-panel-unfiltered" in faults else rows,
    )


def _applied_state(dashboard: Dashboard, state: State, faults: frozenset[str]) -> State:
    if "shows-but-does-not-filter" in faults:
        return {}
    if "wrong-rows" in faults:
        state = _with_next_option(dashboard, state)
    if "last-day-left-out" in faults:
        state = _with_ends_moved(dashboard, state, (0, -1))
    if "week-late" in faults:
        state = _with_ends_moved(dashboard, state, (7, 7))
    return state


def _with_next_option(dashboard: Dashboard, state: State) -> State:
    variable = dashboard.main_variable
    chosen, options = state[variable.name], list(variable.options)
    if chosen is None:
        return state
    following = dict(zip(options, [*options[1:], options[0]], strict=True))
    return state | {variable.name: [following[one] for one in chosen] if variable.multi else following[chosen]}


def _with_ends_moved(dashboard: Dashboard, state: State, days: tuple[int, int]) -> State:
    ranges = (name for name, variable in dashboard.variables.items() if variable.type == "daterange" and state[name])
    return state | {name: list(map(_moved, state[name], days)) for name in ranges}


def _moved(day: str | None, days: int) -> str | None:
    try:
        return day and (date.fromisoformat(day) + timedelta(days)).isoformat()
    except OverflowError:
        return day
