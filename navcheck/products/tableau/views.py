"""Which Tableau view a path names."""

from typing import NamedTuple

from navcheck.products.routes import HASH
from navcheck.products.urls import Link, Path, segments

# How many segments of a proxy's sub-path may come before a view's.
_DEEPEST = 8


class View(NamedTuple):
    # Empty for the default site.
    site: str
    workbook: str
    sheet: str
    # What follows the sheet names a custom view.
    rest: Path
    # `/site/SITE` with no `#` before it, which is not known to open the view.
    lacks_hash: bool


def view_at(path: Path) -> View | None:
    """The view that a path names, or None. A site is `/#/site/SITE` in the address bar, and `/t/SITE` when shared."""
    site, lacks_hash = "", path[:1] == ("site",)
    if path[:2] == (HASH, "site") and len(path) > 2:
        site, path = path[2], path[3:]
    elif path[:1] in (("t",), ("site",)) and len(path) > 1:
        site, path = path[1], path[2:]
    elif path[:1] == (HASH,):
        path = path[1:]
    if len(path) < 3 or path[0] != "views" or HASH in path:
        return None
    return View(site, path[1], path[2], path[3:], lacks_hash)


def view_of(link: Link) -> View | None:
    """The view in a whole link, whose path still has any sub-path of the site."""
    in_path = (view_at(link.path[depth:]) for depth in range(_DEEPEST))
    return next(filter(None, in_path), None) or view_at((HASH, *segments(link.fragment.partition("?")[0].lstrip("!"))))
