"""Did each panel follow the variable?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from navcheck.model.finding import Finding, finding
from navcheck.model.text import quote
from navcheck.pages.experiment import Experiment
from navcheck.pages.states import Judged


def check_each_panel(experiment: Experiment, panels: Sequence[Judged]) -> Iterator[Finding]:
    for one in panels:
        said = f"the panel {quote(one.title)}" + (f" on the tab {quote(one.panel.tab)}" if one.panel.tab else "")
        if one.state == "wrong":
            code, message = "wrong_rows", f"{said} {one.reason}"
        elif one.state != "unchanged":
            continue
        elif one.should_obey and one.is_unfiltered:
            code, message = "panel_unfiltered", f"{said} {one.reason}, and the catalog says that it obeys"
        elif one.should_obey:
            code, message = "panel_unchanged", f"{said} {one.reason}"
        else:
            code, message = "panel_unchanged", f"{said} {one.reason}; if that is right, navcheck accept records it"
        yield replace(finding(code, message, experiment.name, experiment.value), panel=one.title)
