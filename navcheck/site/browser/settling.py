"""Waits for a page's frames to settle, and takes one look at each. The work inside the page is done by js/."""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error, Frame, Page

from navcheck.model.catalog import Variable
from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote
from navcheck.site.browser.traffic import Traffic

# The network must be quiet for this long. A more recent response may not have been drawn yet, even though three
# snapshots in a row were equal.
_QUIET_SECONDS = 0.15
_GONE = ("context was destroyed", "detached", "navigat", "context with specified id")

# What js/main.js says of each visible frame, the main one first.
Looks = dict[Frame, dict[str, Any]]


class ReaderFault(Exception):
    """A page script threw."""


@dataclass(frozen=True)
class WhatToRead:
    """What to look for on a page."""

    variables: Sequence[Variable]
    # The CSS selectors of the catalog's panels.
    selectors: Sequence[str] = ()
    # A selector for what looks like a sign of loading and is none.
    not_loading: str | None = None
    # Whether to read the controls again after the page's timers have run.
    over_time: bool = False

    def as_request(self) -> dict[str, Any]:
        fields = {"name", "label", "type", "multi", "selector"}
        variables = [
            one.model_dump(include=fields) | {"key": one.key, "isRange": one.kind.is_range} for one in self.variables
        ]
        return {"variables": variables, "selectors": list(self.selectors), "notLoading": self.not_loading}


async def _is_visible(frame: Frame) -> bool:
    if frame.parent_frame is None:
        return True
    element = await frame.frame_element()
    is_shown = await element.evaluate("element => __navcheck.visible(element)")
    return bool(is_shown) and await _is_visible(frame.parent_frame)


async def _settle_frame(frame: Frame, request: dict[str, Any]) -> Any:
    # A lazy frame that has not begun to load has no address, and nothing can be run in it.
    if not frame.url or not await _is_visible(frame):
        return None
    request = request | {"isMain": frame.parent_frame is None}
    look = json.loads(await frame.evaluate("request => window.__navcheck?.settle(request) ?? 'null'", request))
    if look and "badSelector" in look:
        where = "[browser] not_loading" if look["badSelector"] == request["notLoading"] else "the catalog"
        raise NavcheckError(f"A selector in {where} is not CSS: {quote(look['badSelector'])}")
    if look and "fault" in look:
        raise ReaderFault(look["fault"])
    return look


async def _are_still_true(looks: Looks, request: dict[str, Any]) -> bool:
    for frame, look in looks.items():
        try:
            now = look["gaveUp"] or await frame.evaluate("request => __navcheck.printNow(request)", request)
        except Error:
            return False  # it has gone elsewhere, which the next look will show
        if now not in (True, look["print"]):
            return False
    return True


async def settle(page: Page, traffic: Traffic, subject: WhatToRead) -> Looks:
    """Wait until the network is quiet and every visible frame has stopped changing, and return what each shows.

    There is no timeout here: the caller must set one.
    """
    request, earlier = subject.as_request(), None
    while True:
        await traffic.quiet.wait()
        frames, began = page.frames, time.monotonic()
        outcomes = await asyncio.gather(*(_settle_frame(frame, request) for frame in frames), return_exceptions=True)
        if failures := [outcome for outcome in outcomes if isinstance(outcome, BaseException)]:
            if not (isinstance(failures[0], Error) and any(sign in failures[0].message for sign in _GONE)):
                raise failures[0]
            continue
        looks = {frame: look for frame, look in zip(frames, outcomes, strict=True) if isinstance(look, dict)}
        traffic.still_loading = next((look["loading"] for look in looks.values() if "loading" in look), None)
        if traffic.still_loading:
            earlier = None
            continue
        if traffic.awaited or time.monotonic() - traffic.last_change < _QUIET_SECONDS or frames != page.frames:
            continue
        # On a busy machine, a frame may have been read before it drew the latest response, so check it again.
        if traffic.last_change > began and not await _are_still_true(looks, request):
            continue
        # One frame may have changed while another was settling, so several must agree twice.
        prints = [look["gaveUp"] or look["print"] for look in looks.values()]
        if len(frames) == 1 or prints == earlier:
            return looks
        earlier = prints
