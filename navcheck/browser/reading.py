"""Waiting for a page to settle, and reading it. The work inside the page is done by the scripts beside this file."""

import asyncio
import json
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from playwright.async_api import Error, Frame, Page

from navcheck.browser.launch import first_line
from navcheck.browser.traffic import Traffic
from navcheck.model.catalog import Variable
from navcheck.model.errors import NavcheckError
from navcheck.model.observation import Datum, Item, Observation, Reading, Sketch
from navcheck.products.base import PageReader

_SCRIPTS = ("activity", "dom", "names", "controls", "canvas", "shapes", "data", "storage", "look")
# A reply that came this late may not have been drawn in the three equal snapshots.
_QUIET_SECONDS = 0.15
_GONE = ("context was destroyed", "detached", "navigat", "context with specified id")


@cache
def page_script(reader: PageReader, wordless: bool) -> str:
    """Runs in every frame before the page's own scripts."""
    hooks = {
        "setup": reader.setup,
        "control": reader.control,
        "ready": reader.ready,
        "error": reader.error,
        "notData": json.dumps(reader.not_data),
    }
    product = ", ".join(f"{name}: ({source})" for name, source in hooks.items() if source)
    names = (*_SCRIPTS, "wordless", "sketch") if wordless else _SCRIPTS
    sources = "\n".join((Path(__file__).with_name("scripts") / f"{name}.js").read_text("utf-8") for name in names)
    start = f'"use strict"; if (window.__navcheck) return; const PRODUCT = {{{product}}};'
    start += f" const WORDLESS = {json.dumps(wordless)};"
    return f"(() => {{{start}\n{sources}\nPRODUCT.setup?.();}})();"


async def _is_visible(frame: Frame) -> bool:
    if frame.parent_frame is None:
        return True
    element = await frame.frame_element()
    return bool(await element.evaluate("element => __navcheck.visible(element)")) and await _is_visible(
        frame.parent_frame
    )


async def _settle_frame(frame: Frame, variables: list[dict[str, Any]]) -> Any:
    # A lazy frame that has not begun to load has no address, and nothing can be run in it.
    if not frame.url or not await _is_visible(frame):
        return None
    request = {"variables": variables, "isMain": frame.parent_frame is None}
    return json.loads(await frame.evaluate("request => window.__navcheck?.settle(request) ?? 'null'", request))


async def settle_and_read(page: Page, traffic: Traffic, variables: Sequence[Variable], seen: Observation) -> None:
    """Has no deadline of its own."""
    fields = {"name", "label", "type", "multi", "selector"}
    wanted = [one.model_dump(include=fields) | {"key": one.key, "isRange": one.kind.is_range} for one in variables]
    earlier = None
    while True:
        await traffic.quiet.wait()
        frames = page.frames
        outcomes = await asyncio.gather(*(_settle_frame(frame, wanted) for frame in frames), return_exceptions=True)
        if failures := [outcome for outcome in outcomes if isinstance(outcome, BaseException)]:
            _raise_unless_navigating(failures[0])
            continue
        looks: list[Any] = [look for look in outcomes if look]
        if traffic.awaited or time.monotonic() - traffic.last_change < _QUIET_SECONDS or frames != page.frames:
            continue
        # One frame may have changed while another was settling, so several must agree twice.
        prints = [look["gaveUp"] or look["print"] for look in looks]
        if len(frames) == 1 or prints == earlier:
            break
        earlier = prints
    for number, look in enumerate(looks):
        _add_frame(seen, look, f" in frame {number}" if number else "")


def _raise_unless_navigating(error: BaseException) -> None:
    if isinstance(error, Error) and "is not a valid selector" in error.message:
        raise NavcheckError(f"A selector in the catalog is not CSS: {first_line(error).rpartition(': ')[2]}")
    if not (isinstance(error, Error) and any(sign in error.message for sign in _GONE)):
        raise error


def _items(raw: list[dict[str, Any]]) -> tuple[Item, ...]:
    return tuple(
        Item(str(item.get("text") or ""), None if item.get("value") is None else str(item["value"])) for item in raw
    )


def _add_frame(seen: Observation, look: dict[str, Any], suffix: str) -> None:
    for name, readings in look["controls"].items():
        seen.controls.setdefault(name, []).extend(
            Reading(
                items=_items(one["items"]),
                complete=one["complete"],
                options=_items(one["options"]),
                beside=one["beside"],
            )
            for one in readings
        )
    seen.data += (
        Datum(kind, content, region and region + suffix, column) for kind, content, region, column in look["data"]
    )
    seen.titles |= {region + suffix: title for region, title in look["titles"].items()}
    seen.chart_widths += look["chartWidths"]
    seen.low_charts |= {region + suffix for region in look["lowCharts"]}
    seen.sketches |= {region + suffix: Sketch(**sketch) for region, sketch in look["sketches"].items()}
    seen.text += look["text"] + "\n"
    seen.error_marker = seen.error_marker or look["error"]
    seen.asks_for_password |= look["password"]
    seen.password_in_dialog |= look["passwordInDialog"]
