"""Whether a difference between two pages holds up, loading them again where it might not."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from navcheck.model.observation import Observation
from navcheck.pages.captions import has_a_body, without_captions
from navcheck.pages.data import Difference, Echo, Loads
from navcheck.pages.squeeze import is_one_drawing

# A shared page may be one that another case opened. In a wordless one, no layout depends on what a text says.
Load = Literal["shared", "fresh", "wordless"]
Opener = Callable[[str, Load], Awaitable[Observation]]

# What a page says in place of data that it failed to get.
_FAILURE = re.compile(
    r"^(error|exception|traceback)\b( \d+)? ?([:!.(]|$)|^(loading|fetching)\b.{0,30}(…|\.\.\.)$"
    r"|(?-i:\bNaN\b|\bundefined\b)|went wrong|error occurred|server error|(query|request) (failed|timed out)"
    r"|(failed to|unable to|could not|couldn.t) (load|fetch|run)",
    re.IGNORECASE,
)


class Incomparable(Exception):
    """Why a contrast page does not count."""


@dataclass
class Pair:
    """Loads of a case's page and of one contrast, each with the ways in which it may repeat its value."""

    own: list[Observation]
    other: list[Observation]
    echoes: tuple[Echo, Echo]
    open: Opener
    has_arrived: Callable[[Observation], bool]

    async def difference(self) -> Difference:
        """Raises Incomparable."""
        found = self._compare(_whole)
        if found.level != "differs":
            return found
        self._refuse_a_fault_on_one_side()
        part = _outside_charts if await self._charts_differ_only_by_words() else _whole
        found = found if part is _whole else self._compare(part)
        if found.slight:
            self.other = [*self.other, await self._again(self.other[0], "fresh")]
            self.own = [*self.own, await self._again(self.own[0], "fresh")]
            found = self._compare(part)
        if found.level == "differs" and found.slight and self._only_a_caption_differs(part):
            return Difference("unclear", remark="only a small number or shape differs, which may describe the filter")
        return found

    def _only_a_caption_differs(self, part: Callable[[Observation], Observation]) -> bool:
        return has_a_body(self.own[0]) and self._compare(lambda page: without_captions(part(page))).level != "differs"

    def _compare(self, part: Callable[[Observation], Observation]) -> Difference:
        return Loads(*map(part, self.own)).against(Loads(*map(part, self.other)), *self.echoes)

    async def _again(self, page: Observation, load: Load) -> Observation:
        if not self.has_arrived(again := await self.open(page.url, load)):
            raise Incomparable("it did not load a second time")
        return again

    def _refuse_a_fault_on_one_side(self) -> None:
        """A page that failed to get or draw its data differs from any other, whatever the filter did."""
        for faults in (lambda page: page.refused_requests, _errors_before_drawing):
            own, other = sorted(map(faults, self.own), key=len), faults(self.other[0])
            if len(own[0]) > len(other):
                raise Incomparable(f"only the case's page had this fault: {_one_more(own[0], other)}")
            if len(other) > len(own[-1]):
                raise Incomparable(f"only that page had this fault: {_one_more(other, own[-1])}")

    async def _charts_differ_only_by_words(self) -> bool:
        """A legend or a caption that names the value moves, or squeezes the whole plot, though the data is the same."""
        pages = self.own[0], self.other[0]
        named = any(echo.is_in(_in_charts(page)) for echo, page in zip(self.echoes, pages, strict=True))
        if not named and pages[0].chart_widths == pages[1].chart_widths:
            return False
        elsewhere = self._compare(_outside_charts)
        if elsewhere.level == "differs" and not elsewhere.slight:
            return False
        wordless = await asyncio.gather(*(self._again(page, "wordless") for page in pages))
        squeezed = {
            region
            for region, sketch in wordless[0].sketches.items()
            if region in wordless[1].sketches and is_one_drawing(sketch, wordless[1].sketches[region], self.echoes)
        }
        own, other = (Loads(_without_shapes(_in_charts(page), squeezed)) for page in wordless)
        has_data = bool(squeezed) or own.has_data or other.has_data
        return has_data and own.against(other, *self.echoes).level != "differs"


def _whole(page: Observation) -> Observation:
    return page


def _in_charts(page: Observation) -> Observation:
    return replace(page, data=[datum for datum in page.data if datum.region.startswith("chart")])


def _without_shapes(page: Observation, regions: Container[str]) -> Observation:
    return replace(page, data=[datum for datum in page.data if datum.kind != "shape" or datum.region not in regions])


def _outside_charts(page: Observation) -> Observation:
    return replace(page, data=[datum for datum in page.data if not datum.region.startswith("chart")])


def _errors_before_drawing(page: Observation) -> list[str]:
    # An empty table still has its headings.
    drew = any(one.kind == "shape" or (one.kind == "cell" and any(map(str.isdigit, one.content))) for one in page.data)
    said = (one.content for one in page.data if one.kind == "text" and _FAILURE.search(one.content))
    return [] if drew else [*page.uncaught_errors, *said][:1]


def _one_more(faults: Sequence[str], fewer: Sequence[str]) -> str:
    return next((fault for fault in faults if fault not in fewer), faults[-1])
