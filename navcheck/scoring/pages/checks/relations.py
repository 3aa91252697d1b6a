"""Does the page apply every value of a multi-select, both ends of a range, and a date range's last day?"""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

from navcheck.model.finding import Finding, finding
from navcheck.model.observation import Strength
from navcheck.scoring.pages.checks.effect import is_applied
from navcheck.scoring.pages.comparing import data_of
from navcheck.scoring.pages.contrasts import echo_of
from navcheck.scoring.pages.data import Loads
from navcheck.scoring.pages.experiment import Experiment
from navcheck.scoring.pages.relations import Relation, Rule, Unsettled, is_ordinary_day, last_day
from navcheck.scoring.pages.seen import together
from navcheck.scoring.pages.states import Judged


def evaluate(experiment: Experiment, rules: Sequence[Rule]) -> list[Finding]:
    """The findings of these rules. Opens only the pages of the steps that it reaches. Raises Unopened or Unchecked."""
    return [fault for fault in together(partial(_outcome, experiment), rules) if fault]


def _outcome(experiment: Experiment, rule: Rule) -> Finding | None:
    outcome = next((step.outcome for step in rule if all(_holds(experiment, one) for one in step.relations)), None)
    if outcome is None:
        return None
    if isinstance(outcome, Unsettled):
        raise experiment.unchecked(outcome.question, outcome.values)
    for value in outcome.evidence:
        for contrast in experiment.page_with(value):
            experiment.noted(experiment.attempt(contrast))
    return finding(outcome.code, outcome.message, experiment.name, experiment.value)


def _holds(experiment: Experiment, relation: Relation) -> bool:
    if relation.half_filled_counts:
        experiment = experiment.with_half_filled_pickers
    levels = experiment.levels_beside(relation.base, [*relation.others, *relation.along_with])
    return any(level in relation.levels for level in levels[: len(relation.others)])


def check_every_value(experiment: Experiment, panels: Sequence[Judged]) -> Iterator[Finding]:
    if not experiment.is_shown_by_a_query and not experiment.is_settled_by_queries:
        yield from evaluate(experiment, experiment.value_rules)


def check_both_ends(experiment: Experiment, panels: Sequence[Judged]) -> Iterator[Finding]:
    if experiment.is_shown_by_a_query or not is_applied(experiment, panels):
        return
    if not experiment.end_rules and isinstance(experiment.wanted, tuple) and None not in experiment.wanted:
        message = "could not check whether both ends are applied: the range is backwards, or at the calendar's end; "
        message += "use another range, or list it in no_effect_ok"
        yield finding("no_effect", message, experiment.name, experiment.value, experiment.value)
    yield from evaluate(experiment, experiment.end_rules)


def check_last_day(experiment: Experiment, panels: Sequence[Judged]) -> Iterator[Finding]:
    variable, ends = experiment.variable, experiment.wanted
    # A condition of the user's own may rightly leave the last day out.
    if variable.type != "daterange" or variable.where or experiment.is_shown_by_a_query:
        return
    has_no_start = isinstance(ends, tuple) and ends[0] is None and is_ordinary_day(ends[1])
    if not (experiment.end_rules or has_no_start):
        return
    if any(one.has_the_last_day or one.state == "wrong" for one in panels) or not is_applied(experiment, panels):
        return
    first, last = ends[0] or ends[1], ends[1]
    # With this fault, every single day is empty, so two days that differ rule it out. These two are already open.
    if first == last or not _differ_plainly(experiment, first, last):
        yield from evaluate(experiment, [last_day(first, last)])


def _differ_plainly(experiment: Experiment, *days: date) -> bool:
    """Whether a panel that is free of noise differs between the pages of two single days."""
    tried = [experiment.attempt(contrast) for day in days for contrast in experiment.page_with([str(day), str(day)])]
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
