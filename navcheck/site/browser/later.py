"""Finds what a page's controls show after its timers have run, as when it refreshes itself."""

import re
from contextlib import suppress

from playwright.async_api import Error, Page, Route

from navcheck.model.observation import Reading
from navcheck.site.browser.reading import controls_in
from navcheck.site.browser.settling import Looks, WhatToRead, settle
from navcheck.site.browser.traffic import Traffic

# A page may sign an idle user out, which would end the session of every other page.
_SIGNS_OUT = re.compile(r"(log|sign)[-_]?(out|off)", re.IGNORECASE)


async def _refuse(route: Route) -> None:
    await route.abort()


async def controls_changed_by_timers(
    page: Page, traffic: Traffic, subject: WhatToRead, looks: Looks
) -> dict[str, list[Reading]]:
    """Move the clock on, and return the controls that then differ from `looks`. The caller must set a timeout."""
    await page.route(_SIGNS_OUT, _refuse)
    for frame, look in looks.items():
        if look["hasTimers"]:
            # A timer may load another document.
            with suppress(Error):
                await frame.evaluate("__navcheck.skipAhead()")
    before, after = controls_in(looks), controls_in(await settle(page, traffic, subject))
    return {name: readings for name, readings in after.items() if readings and readings != before.get(name)}
