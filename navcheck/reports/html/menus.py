"""The choices in the menus that filter the list of cases."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from navcheck.model.finding import Stage
from navcheck.reports.html.cases import NO_ANSWER, Listed

# A suite may have a tag for every case. The search box and the address reach those that are left out.
MOST_CHOICES = 200


def menus(cases: Sequence[Listed]) -> dict[str, list[tuple[str, int]]]:
    """For each menu, its values and the number of cases that have each."""
    stages = Counter(stage for listed in cases for stage in listed.stages)
    labelled = [listed.case for listed in cases if listed.case]
    return {
        "stage": [(stage, stages[stage]) for stage in (NO_ANSWER, *get_args(Stage)) if stages[stage]],
        "type": sorted(Counter(case.type for case in labelled if case.type).most_common(MOST_CHOICES)),
        "tag": sorted(Counter(tag for case in labelled for tag in dict.fromkeys(case.tags)).most_common(MOST_CHOICES)),
    }
