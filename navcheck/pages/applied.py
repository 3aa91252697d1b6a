"""Is the scope applied? Each variable must change the page's data."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.finding import Finding, finding
from navcheck.model.observation import Observation
from navcheck.model.smoke import ContrastNote, VariableCheck
from navcheck.model.text import show
from navcheck.model.values import canonical, members
from navcheck.pages.contrasts import Contrast, echo_of, link_state, link_with, other_values, why_it_does_not_count
from navcheck.pages.data import Difference, Loads
from navcheck.pages.ends import EndTrial, Range, end_trials
from navcheck.pages.judge import arrival_fault
from navcheck.pages.plan import Visit
from navcheck.pages.rechecking import Incomparable, Opener, Pair
from navcheck.products.base import Inexpressible
from navcheck.products.sitemap import SiteMap

_OTHER_VALUES = 2


@dataclass
class _Tried:
    contrast: Contrast
    # None when the page does not count; `remark` then says why.
    difference: Difference | None
    remark: str = ""

    @property
    def level(self) -> str | None:
        return self.difference.level if self.difference else None

    @property
    def note(self) -> ContrastNote:
        differs = self.level == "differs" if self.level else None
        return ContrastNote(change=self.contrast.change, url=self.contrast.url, differs=differs, remark=self.remark)


@dataclass
class Experiment:
    """The contrasts of one variable on one page."""

    visit: Visit
    site: SiteMap
    open: Opener
    page: Observation
    variable: Variable
    tried: list[_Tried] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._value = self.visit.scope[self.variable.name]
        self._state = link_state(self.visit, self.site)
        self._without = list(self._page_without())
        self._others = list(islice(self._pages_with_other_values(self._state, ""), _OTHER_VALUES))
        self._chosen = members(self._state.get(self.variable.name)) if self.variable.multi else []
        self._reordered = list(self._page_with(self._chosen[::-1])) if len(self._chosen) > 1 else []
        self._ends = list(end_trials(self.variable, self._value, self.page.controls.get(self.variable.name, ())))

    def _page_without(self) -> Iterator[Contrast]:
        variable = self.variable
        if not variable.required and canonical(self._value, variable.kind) != variable.default_value:
            rest = {name: value for name, value in self._state.items() if name != variable.name}
            yield from self._contrast(f"without {variable.name}", rest, variable.default, without=True)

    def _page_with(self, value: Any) -> Iterator[Contrast]:
        name = self.variable.name
        return self._contrast(f"{name} = {show(value)}", {**self._state, name: value}, value)

    def _pages_with_other_values(self, state: Mapping[str, Any], remark: str) -> Iterator[Contrast]:
        name = self.variable.name
        from_cases = self.visit.known_values.get((self.visit.dashboard, name), ())
        for value in other_values(self.variable, self._value, self.page.controls.get(name, ()), from_cases):
            yield from self._contrast(f"{name} = {show(value)}{remark}", {**state, name: value}, value)

    def _contrast(self, change: str, state: Mapping[str, Any], value: Any, without: bool = False) -> Iterator[Contrast]:
        try:
            yield Contrast(change, link_with(self.visit, state, self.site), value, without)
        except Inexpressible:
            return

    async def open_the_first_contrasts(self) -> None:
        """Between the two loads of the case's page, so that whatever ticks meanwhile shows as noise."""
        moved = (contrast for trial in self._ends for contrast in self._page_with(trial.moved))
        first = (*self._without, *self._others[:1], *self._reordered, *moved)
        await asyncio.gather(*(self.open(contrast.url, "shared") for contrast in first))

    def _has_arrived(self, page: Observation) -> bool:
        return arrival_fault(page, self.visit.dashboard, self.site) is None

    async def _try(self, contrast: Contrast, loads: list[Observation], value: Any = None) -> _Tried:
        """`value` is the variable's on `loads`, where that is not the case's."""
        page = await self.open(contrast.url, "shared")
        fault = arrival_fault(page, self.visit.dashboard, self.site)
        if remark := fault.message if fault else why_it_does_not_count(page, self.variable, contrast, self._value):
            return _Tried(contrast, None, remark)
        echoes = echo_of(loads[0], self.variable, value or self._value), echo_of(page, self.variable, contrast.value)
        try:
            difference = await Pair(loads, [page], echoes, self.open, self._has_arrived).difference()
        except Incomparable as cause:
            return _Tried(contrast, None, str(cause))
        return _Tried(contrast, difference, difference.remark)

    async def run(self, second: Observation, check: VariableCheck) -> tuple[VariableCheck, Finding | None]:
        """`second` is the case's page, loaded again."""
        pages, name = [self.page, second], self.variable.name
        loads = Loads(*pages)
        for contrast in (*self._without, *self._others):
            self.tried.append(await self._try(contrast, pages))
            if not contrast.without and self._levels(without=False)[-1:] == ["differs"]:
                break
        without, others = self._levels(without=True), self._levels(without=False)
        counted = [one.difference for one in self.tried if one.difference]
        changed = {region for difference in counted for region in difference.changed_regions}
        unchanged = [
            f"{region} ({title})" if title else region
            for region, title in self.page.titles.items()
            if region not in changed
        ]

        doubt = None
        if loads.too_noisy:
            doubt = "much of the page differs between two loads of the same link, so no change can be put down to it"
        elif not counted:
            doubt = "no contrast page counts" + "".join(
                f"; {one.contrast.change}: {one.remark}" for one in self.tried[:1]
            )
        elif only := await self._the_one_value_applied(pages):
            message = f"the page shows the same data for {show(only[0])} alone as for {show(self._value)}"
            return self._noted(check, "no", unchanged), finding("filter_ignored", message, name, self._value)
        elif set(without) <= {"differs"} and (not others or "differs" in others):
            for trial in self._ends:
                applied = await self._applies_an_end(trial, pages)
                if applied is None:
                    doubt = f"no move of the range's {trial.end} alone changed the data, so it may not be applied"
                elif not applied:
                    message = f"the range's {trial.end} is not applied: the page shows the same data for "
                    message += f"{show(trial.moved)} as for {show(self._value)}"
                    return self._noted(check, "no", unchanged), finding("filter_ignored", message, name, self._value)
        elif not loads.has_data:
            doubt = "the page shows no table, number or chart to compare"
        elif "differs" not in without and set(others) == {"same"} and await self._ignored_when_alone():
            other = next(one.contrast.value for one in self.tried if one.difference and not one.contrast.without)
            message = f"the page shows the same data for {show(other)} as for {show(self._value)}"
            fault = finding("filter_ignored", message, name, self._value)
            return self._noted(check, "no", unchanged), fault
        else:
            same = next(one for one in self.tried if one.level not in (None, "differs"))
            where = ": ".join(filter(None, (same.contrast.change, same.remark)))
            doubt = f"the data did not change ({where}); if that is right, list it in no_effect_ok"
        if doubt:
            return self._noted(check, "unknown", unchanged if counted else []), finding(
                "no_effect", doubt, name, self._value
            )
        return self._noted(check, "yes", unchanged), None

    def _levels(self, *, without: bool) -> list[str]:
        return [one.level for one in self.tried if one.level and one.contrast.without == without]

    def _noted(self, check: VariableCheck, applied: Any, unchanged: list[str]) -> VariableCheck:
        notes = tuple(one.note for one in self.tried)
        return replace(check, applied=applied, contrasts=notes, unchanged=tuple(unchanged))

    async def _the_one_value_applied(self, pages: list[Observation]) -> list[Any]:
        """Of several values, a page may read only the first or the last. Their order then changes its data.

        Either sign alone is innocent: a value may have no rows, and a chart may follow the order of its values.
        """
        for reordered in self._reordered:
            turned = await self._try(reordered, pages)
            if turned.level != "differs":
                break
            for contrast in (*self._page_with(self._chosen[:1]), *self._page_with(self._chosen[-1:])):
                alone = await self._try(contrast, pages)
                if alone.level == "same":
                    self.tried = [turned, alone]
                    return list(contrast.value)
        return []

    async def _applies_an_end(self, trial: EndTrial, pages: list[Observation]) -> bool | None:
        """None when nothing shows either way."""
        moved = [await self._try(contrast, pages) for contrast in self._page_with(trial.moved)]
        levels = [one.level for one in moved]
        if levels == ["differs"]:
            return True
        far_ranges = trial.from_far_point, trial.opposite_point
        far = await self._levels_beside(trial.far_point, far_ranges, pages) if levels == ["same"] else []
        if far[:1] == ["differs"]:
            return True
        for base, other in trial.other_pairs:
            if await self._levels_beside(base, [other], pages) == ["differs"]:
                return True
        if far == ["same", "differs"]:
            self.tried = moved
            return False
        self.tried += moved
        return None

    async def _levels_beside(self, base: Range, others: Sequence[Range], pages: list[Observation]) -> list[str | None]:
        """How the pages for other ranges compare with that for `base`. Empty if that one does not count."""
        if canonical(base, self.variable.kind) != canonical(self._value, self.variable.kind):
            opened = [await self._try(contrast, pages) for contrast in self._page_with(base)]
            if not opened or opened[0].level is None:
                return []
            url = opened[0].contrast.url
            pages = [await self.open(url, "shared"), await self.open(url, "fresh")]
        return [(await self._try(one, pages, base)).level for other in others for one in self._page_with(other)]

    async def _ignored_when_alone(self) -> bool:
        """Other filters may leave no row for this one to remove, so it is also tried without them."""
        variables = self.visit.variables
        needed = {name for name, variable in variables.items() if variable.required or name == self.variable.name}
        alone = {name: value for name, value in self._state.items() if name in needed or name not in variables}
        if alone == self._state:
            return True
        url = link_with(self.visit, alone, self.site)
        pages = [await self.open(url, "shared")]
        itself = Contrast("", url, self._value)
        if not self._has_arrived(pages[0]) or why_it_does_not_count(pages[0], self.variable, itself, None):
            return False
        contrasts = list(islice(self._pages_with_other_values(alone, ", alone"), _OTHER_VALUES))
        await asyncio.gather(*(self.open(contrast.url, "shared") for contrast in contrasts))
        pages.append(await self.open(url, "fresh"))
        tried = [await self._try(contrast, pages) for contrast in contrasts]
        self.tried += tried
        return {one.level for one in tried if one.level} == {"same"}
