"""Which entries in two lists of panels stand for the same panel."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from navcheck.model.catalog import Panel

# The ways in which products write a variable in a title: {name}, {{ name }}, $name, ${name} and [[name]].
TITLE_PLACEHOLDER = re.compile(r"\{\{.*?\}\}|\$?\{[^{}]*\}|\$[^\W\d]\w*|\[\[\w+\]\]")
_WAYS_TO_NAME: tuple[Callable[[Panel], str | None], ...] = (
    lambda panel: panel.id,
    lambda panel: panel.selector,
    lambda panel: title_key(panel.title),
)


def title_key(title: str) -> str:
    """The title without case or spacing, and with each placeholder as `{}`."""
    return "".join(TITLE_PLACEHOLDER.sub("{}", title).casefold().split())


def _may_be_one(first: Panel, second: Panel) -> bool:
    if first.id and second.id:
        return first.id == second.id
    return not (first.selector and second.selector) or first.selector == second.selector


def pair_panels(panels: Sequence[Panel], others: Sequence[Panel]) -> dict[int, int]:
    """Map each panel's index in `panels` to its index in `others`. Matches by id, then selector, then title."""
    pairs: dict[int, int] = {}
    for name_of in _WAYS_TO_NAME:
        taken = set(pairs.values())
        free: dict[str | None, deque[int]] = defaultdict(deque)
        for place, other in enumerate(others):
            if place not in taken:
                free[name_of(other)].append(place)
        for place, panel in enumerate(panels):
            if place not in pairs and (name := name_of(panel)):
                match = next((one for one in free[name] if _may_be_one(panel, others[one])), None)
                if match is not None:
                    free[name].remove(match)
                    pairs[place] = match
    return pairs
