"""The bugs that make a page filter by something other than what its controls show."""

from datetime import date, timedelta

from navcheck.demo._catalog import Dashboard, State


def applied_state(dashboard: Dashboard, state: State, faults: frozenset[str]) -> State:
    """The state that the rows are filtered by. With no fault it is the link's."""
    if "shows-but-does-not-filter" in faults:
        return {}
    if "wrong-rows" in faults:
        state = _with_next_option(dashboard, state)
    if "last-day-left-out" in faults:
        state = _without_last_day(dashboard, state)
    return state


def _with_next_option(dashboard: Dashboard, state: State) -> State:
    variable = dashboard.main_variable
    chosen, options = state[variable.name], list(variable.options)
    if chosen is None:
        return state
    following = dict(zip(options, [*options[1:], options[0]], strict=True))
    return state | {variable.name: [following[one] for one in chosen] if variable.multi else following[chosen]}


def _without_last_day(dashboard: Dashboard, state: State) -> State:
    shortened = dict(state)
    for name, variable in dashboard.variables.items():
        if variable.type == "daterange" and state[name] and state[name][1]:
            first, last = state[name][0], date.fromisoformat(state[name][1])
            shortened[name] = [first, (last - timedelta(1) if last > date.min else last).isoformat()]
    return shortened
