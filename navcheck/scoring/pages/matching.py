"""Finds each panel of one page on another page of the same dashboard."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from navcheck.model.observation import SeenPanel
from navcheck.scoring.pages.data import Echo

NO_ECHO = Echo(())
# Gives the key to match a panel by, from the panel and its page's filter value. None if it has no such key.
Key = Callable[[SeenPanel, Echo], Hashable | None]


def _by_title(panel: SeenPanel, echo: Echo) -> Hashable:
    return panel.id, panel.kind, panel.tab, echo.taken_from(panel.title)


def _by_headings(panel: SeenPanel, echo: Echo) -> Hashable | None:
    return (_by_title(panel, echo), tuple(map(tuple, panel.rows.columns))) if panel.rows else None


_KEYS: tuple[Key, ...] = (
    lambda panel, echo: panel.id,
    lambda panel, echo: (panel.id, panel.kind, panel.tab, panel.title) if panel.title else None,
    _by_headings,
    lambda panel, echo: _by_title(panel, echo) if panel.title else None,
)


def counterparts(
    own: Sequence[SeenPanel], other: Sequence[SeenPanel], echoes: tuple[Echo, Echo] = (NO_ECHO, NO_ECHO)
) -> dict[int, int]:
    """Map the index of each panel in `own` to its index in `other`. Matches by id, then title, then kind and order."""
    found: dict[int, int] = {}

    def groups(key: Key) -> list[tuple[list[int], list[int]]]:
        by_key: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (panels, taken) in enumerate(((own, set(found)), (other, set(found.values())))):
            for place, panel in enumerate(panels):
                if place not in taken and (name := key(panel, echoes[side])) is not None:
                    by_key[name][side].append(place)
        return list(by_key.values())

    def pair_equal_ones(mine: list[int], theirs: list[int]) -> None:
        """Pair the panels that have equal data. Order misleads when one of several with the same key is missing."""
        for place in list(mine):
            if (twin := next((at for at in theirs if other[at].data == own[place].data), None)) is not None:
                found[place] = twin
                mine.remove(place)
                theirs.remove(twin)

    for key in _KEYS:
        for mine, theirs in groups(key):
            if len(mine) != len(theirs):
                pair_equal_ones(mine, theirs)
            found.update(zip(mine, theirs, strict=False))
    for mine, theirs in groups(lambda panel, echo: (panel.id, panel.kind)):
        if len(mine) != len(theirs):
            pair_equal_ones(mine, theirs)
        if len(mine) == len(theirs):
            found.update(zip(mine, theirs, strict=True))
    return found
