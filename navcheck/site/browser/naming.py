"""Finds controls by their accessible name, using Playwright, when the page scripts found none.

The page scripts know only labels and ARIA attributes, but are cheap enough to run ten times a second. Playwright
computes the full accessible name, including alt text and CSS content, but each lookup costs a call to the browser.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from playwright.async_api import Error, Frame, Locator

from navcheck.model.catalog import Variable

_ROLES: tuple[Any, ...] = (
    *("combobox", "listbox", "textbox", "searchbox", "slider", "spinbutton"),
    *("checkbox", "switch", "radiogroup", "group"),
)


def _pattern(name: str) -> re.Pattern[str]:
    """Matches the name in any letter case, and with the colon or star that a form puts after it."""
    words = re.split(r"[\s_-]+", name.strip())
    return re.compile(r"^\s*" + r"[\s_-]+".join(map(re.escape, words)) + r"[\s:*]*$", re.IGNORECASE)


async def name_controls(frames: Iterable[Frame], variables: Sequence[Variable]) -> bool:
    """Tell the page scripts which controls have these variables' names. Returns whether any has."""
    found = 0
    for frame in frames:
        for variable in variables:
            name = variable.label or variable.name
            pattern = _pattern(name)
            controls = reduce(Locator.or_, (frame.get_by_role(role, name=pattern) for role in _ROLES))
            # A frame that has gone has no controls.
            with suppress(Error):
                found += await controls.evaluate_all("(all, name) => window.__navcheck?.giveName(all, name) ?? 0", name)
    return found > 0
