"""Does the page apply both ends of a range?"""

from collections.abc import Iterator, Sequence
from functools import partial

from navcheck.model.finding import Finding, finding
from navcheck.model.text import show
from navcheck.scoring.pages.checks.effect import is_applied
from navcheck.scoring.pages.ends import EndTrial
from navcheck.scoring.pages.experiment import Experiment
from navcheck.scoring.pages.seen import together
from navcheck.scoring.pages.states import Judged


def check_both_ends(experiment: Experiment, panels: Sequence[Judged]) -> Iterator[Finding]:
    """Check that the page applies both the start and the end of a range.

    For 1 to 31 March it also opens 31 March alone and 1 March alone. If one of them shows the same data as the link,
    further ranges decide whether that end is ignored: see `EndTrial`.
    """
    if experiment.is_shown_by_a_query or not is_applied(experiment, panels):
        return
    trials, ends = experiment.end_trials, experiment.wanted
    if not trials and isinstance(ends, tuple) and None not in ends:
        message = "could not check whether both ends are applied: the range is backwards, or at the calendar's end; "
        message += "use another range, or list it in no_effect_ok"
        yield finding("no_effect", message, experiment.name, experiment.value, experiment.value)
    for trial, applied in zip(trials, together(partial(_applies, experiment), trials), strict=True):
        if applied is None:
            message = f"no move of the range's {trial.end} alone changed the data, so it may not be applied"
            yield finding("no_effect", message, experiment.name, experiment.value)
        elif not applied:
            message = f"the range's {trial.end} is not applied: the page shows the same data for "
            message += f"{show(trial.moved)} as for {show(experiment.value)}"
            yield finding("filter_ignored", message, experiment.name, experiment.value)


def _applies(experiment: Experiment, trial: EndTrial) -> bool | None:
    """Whether the page applies this end of the range, or None if the pages do not settle it. Raises Unchecked."""
    moved = [experiment.attempt(contrast) for contrast in experiment.page_with(trial.moved)]
    levels = [one.level for one in moved]
    if levels == ["differs"]:
        return True
    far_ranges = trial.from_far_point, trial.opposite_point
    far = experiment.levels_beside(trial.far_point, far_ranges) if levels == ["same"] else []
    if far[:1] == ["differs"]:
        return True
    for base, other in trial.other_pairs:
        levels += experiment.levels_beside(base, [other])
        if levels[-1] == "differs":
            return True
    if not any(levels):
        raise experiment.unchecked(f"the range's {trial.end} is applied", [trial.moved])
    for one in moved:
        experiment.noted(one)
    return False if far == ["same", "differs"] else None
