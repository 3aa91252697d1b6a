"""Finds a control that has no label: it is the place that shows Acme on Acme's page, and Globex on Globex's."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations
from typing import Any, NamedTuple

from navcheck.model.catalog import Variable
from navcheck.model.observation import Item, Observation, Place, Reading
from navcheck.model.values import as_text, canonical, members
from navcheck.products.base import Inexpressible
from navcheck.scoring.pages import shown
from navcheck.scoring.pages.arrival import arrival_fault
from navcheck.scoring.pages.context import PageContext
from navcheck.scoring.pages.contrasts import link_state, link_with, other_values
from navcheck.scoring.pages.seen import Load, together
from navcheck.scoring.pages.spelling import readings

_OTHER_VALUES_TRIED = 2


class Spot(NamedTuple):
    """The places of one list, or only those of them that have a mark."""

    list_path: str
    mark: str | None = None


# Where a control is: one spot, or one for each end of a range.
Spots = tuple[Spot, ...]


def find_controls(context: PageContext) -> dict[str, list[Spots]]:
    """Where the control is of each variable for which no label or selector gave one. Raises Unopened."""
    visit, page = context.visit, context.page
    if not page.places:
        return {}
    # The page follows the link, which may hold another value than the case wants.
    values = visit.scope | link_state(visit, context.site)
    lacking = [
        variable
        for name, variable in visit.variables.items()
        if variable.visible and not (variable.selector or page.controls.get(name))
        if canonical(values.get(name), variable.kind) is not None
    ]
    found = together(lambda variable: _spots_of(context, variable, values[variable.name]), lacking)
    return {variable.name: controls for variable, controls in zip(lacking, found, strict=True) if controls}


def with_controls(page: Observation, controls: Mapping[str, Sequence[Spots]]) -> Observation:
    """The page, with what these spots show as the variables' controls."""
    lists = _lists(page)
    found = {name: [one for spots in some if (one := _read(lists, spots))] for name, some in controls.items()}
    return replace(page, controls=page.controls | {name: page.controls.get(name) or found[name] for name in found})


def choosers_showing(page: Observation, variable: Variable, value: Any) -> list[Reading]:
    """What may be the variable's control, going by one page: each select or marked list that shows the value."""
    readings = (reading for _, reading in _candidates(_lists(page), variable, value))
    return [one for one in readings if one.options and _shows(one, variable, value)]


def _lists(page: Observation) -> dict[str, list[Place]]:
    lists: dict[str, list[Place]] = {}
    for place in page.places:
        lists.setdefault(place.list_path, []).append(place)
    return lists


def _read(lists: Mapping[str, Sequence[Place]], spots: Spots) -> Reading | None:
    """What some spots show, or None if the page lacks them."""
    if not all(spot.list_path in lists for spot in spots):
        return None
    pairs = [(place, spot.mark) for spot in spots for place in lists[spot.list_path]]
    offered = (text for place, mark in pairs for text in ([place.text] if mark else place.options))
    return Reading(
        items=tuple(Item(place.text) for place, mark in pairs if mark is None or mark in place.marks),
        options=tuple(map(Item, dict.fromkeys(offered))),
    )


def _shows(reading: Reading | None, variable: Variable, value: Any) -> bool:
    return reading is not None and shown.compare([reading], variable, value) == "right"


def _offers(reading: Reading, variable: Variable, value: Any) -> bool:
    """Whether each part of a value is among a reading's options."""
    one_of = variable.model_copy(update={"multi": False})
    wanted = map(as_text, members(canonical(value, variable.kind))) if variable.multi else [value]
    return all(any(_shows(Reading(items=(item,)), one_of, one) for item in reading.options) for one in wanted)


def _candidates(
    lists: Mapping[str, Sequence[Place]], variable: Variable, value: Any
) -> Iterator[tuple[Spots, Reading]]:
    """The spots that show the value, or that offer it."""
    controls: list[Spots] = []
    for path, places in lists.items():
        marks = dict.fromkeys(mark for place in places for mark in place.marks)
        telling = [mark for mark in marks if any(mark not in place.marks for place in places)]
        controls += [(Spot(path, mark),) for mark in (None, *telling)]
    if isinstance(ends := canonical(value, variable.kind), tuple):
        alone = {Spot(path): places[0].text for path, places in lists.items() if len(places) == 1}
        fields = [spot for spot, text in alone.items() if readings(text, variable.kind.scalar_type) & set(ends)]
        controls += permutations(fields, 2)
    for spots in controls:
        reading = _read(lists, spots)
        if reading and (_shows(reading, variable, value) or _offers(reading, variable, value)):
            yield spots, reading


def _spots_of(context: PageContext, variable: Variable, value: Any) -> list[Spots]:
    visit, site = context.visit, context.site
    state = link_state(visit, site)
    candidates = list(_candidates(_lists(context.page), variable, value))
    from_cases = visit.known_values.get((visit.dashboard, variable.name), ())
    others = other_values(variable, value, [reading for _, reading in candidates], from_cases)
    for other in islice(others if candidates else (), _OTHER_VALUES_TRIED):
        with suppress(Inexpressible):
            (page,) = context.seen(Load(link_with(visit, state | {variable.name: other}, site)))
            lists = {} if arrival_fault(page, visit.dashboard, site) else _lists(page)
            pairs = [(spots, here, there) for spots, here in candidates if (there := _read(lists, spots))]
            following = [
                spots
                for spots, here, there in pairs
                if _shows(here, variable, value) and _shows(there, variable, other)
            ]
            # A place that only repeats the link must not outvote a chooser that has another value.
            known = {spot.list_path for spots in following for spot in spots}
            astray = [
                spots
                for spots, here, there in pairs
                if spots[0].list_path not in known and _is_a_chooser(spots, here, there, variable)
                if _offers(here, variable, value) and _offers(here, variable, other)
                if not _belongs_to_another(here, variable, context)
            ]
            if following or astray:
                return following + astray
    return []


def _is_a_chooser(spots: Spots, here: Reading, there: Reading, variable: Variable) -> bool:
    """Whether the spots are a select, or a list whose mark is seen to move. A mark that stays may only be a style."""
    is_one = variable.multi or len(here.items) == len(there.items) == 1
    return spots[0].mark is None or (is_one and here.items != there.items)


def _belongs_to_another(reading: Reading, variable: Variable, context: PageContext) -> bool:
    """Whether a chooser may be another variable's, as a destination's is beside an origin's."""
    return any(
        _offers(reading, other, [option.value] if other.multi else option.value)
        for other in context.visit.variables.values()
        if other.name != variable.name
        for option in other.options[:1]
    )
