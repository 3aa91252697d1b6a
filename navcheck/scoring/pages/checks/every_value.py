"""Does the page apply every value of a multi-select, and not only the first or the last?"""

from collections.abc import Iterator, Sequence

from navcheck.model.finding import Finding, finding
from navcheck.model.text import show
from navcheck.scoring.pages.experiment import Experiment
from navcheck.scoring.pages.states import Judged


def check_every_value(experiment: Experiment, panels: Sequence[Judged]) -> Iterator[Finding]:
    """Report a page that applies only the first or the last of several values.

    For [EMEA, APAC] it also opens [APAC, EMEA]. If that changes the data, it opens each value alone, and reports the
    page if one of them shows the same data as the link. Both signs are needed: a chart may simply follow the order of
    the values, and a value may simply have no rows.
    """
    chosen = experiment.chosen
    if len(chosen) < 2 or experiment.is_shown_by_a_query or experiment.is_settled_by_queries:
        return
    question, turned, alone = "every value is applied", chosen[::-1], [chosen[:1], chosen[-1:]]
    (level,) = experiment.levels_beside(experiment.value, [turned])
    if level is None:
        raise experiment.unchecked(question, [turned])
    if level != "differs":
        return
    levels = experiment.levels_beside(experiment.value, alone)
    if "same" in levels:
        only = alone[levels.index("same")]
        for contrast in (*experiment.page_with(turned), *experiment.page_with(only)):
            experiment.noted(experiment.attempt(contrast))
        message = f"the page shows the same data for {show(only[0])} alone as for {show(experiment.value)}"
        yield finding("filter_ignored", message, experiment.name, experiment.value)
    elif None in levels:
        raise experiment.unchecked(question, alone)
