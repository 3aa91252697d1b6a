"""What the tests of Looker's, Power BI's and Tableau's links share."""

from dataclasses import dataclass
from datetime import date

from hypothesis import strategies as st

from navcheck.model.catalog import Catalog
from navcheck.model.settings import Settings
from navcheck.model.values import canonical, infer_kind
from navcheck.products.sitemap import SiteMap
from tests.scoring.support import labels, outcome, ready, score

LOSSY, BROKEN, UNVERIFIED = "unsafe lossy_link", "fail broken_link", "fail unverified_link"
TODAY = "2026-01-15"  # a Thursday
KINDS = {
    "team": {},
    "regions": {"multi": True},
    "seats": {"type": "number"},
    "ids": {"type": "number", "multi": True},
    "active": {"type": "boolean"},
    "day": {"type": "date"},
    "days": {"type": "date", "multi": True},
    "period": {"type": "daterange"},
    "spend": {"type": "numberrange"},
}


def _ranges(ends):
    return st.lists(ends, min_size=2, max_size=2).map(sorted).flatmap(_with_open_ends)


def _with_open_ends(ends):
    return st.sampled_from([ends, [ends[0], None], [None, ends[1]]])


def states(texts):
    """JSON values by variable name, of every kind."""
    numbers = st.integers(-(10**15), 10**15) | st.floats(-1e15, 1e15)
    days = st.dates(max_value=date(9999, 12, 30)).map(date.isoformat)
    values = {
        "team": texts,
        "regions": st.lists(texts, min_size=1, max_size=3),
        "seats": numbers,
        "ids": st.lists(numbers, min_size=1, max_size=3),
        "active": st.booleans(),
        "day": days,
        "days": st.lists(days, min_size=3, max_size=3),
        "period": _ranges(days),
        "spend": _ranges(numbers),
    }
    return st.fixed_dictionaries({}, optional={name: value | st.none() for name, value in values.items()})


def awkward_texts(*pieces, **characters):
    letters = st.characters(codec="utf-8", **characters)
    return st.lists(st.sampled_from([*pieces, *" ,&=+%#'\"-"]) | letters, min_size=1, max_size=6).map("".join)


@dataclass(frozen=True)
class Site:
    """One dashboard of one product. A variable of `KINDS` has `prefix` before its name."""

    product: str
    slug: str
    route: str
    prefix: str = ""

    def catalog(self, *more, **dashboard):
        variables = [{"name": self.prefix + name} | kind for name, kind in KINDS.items()]
        entry = {"slug": self.slug, "variables": [*variables, *more]} | dashboard
        return Catalog.model_validate({"dashboards": [entry]})

    def judged(self, claimed, url, catalog, **settings):
        url = self.route + url if url.startswith("?") else url
        reply = ready({"dashboard": self.slug, "bindings": claimed, "open_url": url})
        scored = score(labels(claimed, self.slug), reply, catalog, product=self.product, today=TODAY, **settings)
        return " ".join(dict.fromkeys(outcome(scored).split()))

    def write(self, state, catalog, **settings):
        return SiteMap(Settings(product=self.product, **settings), catalog).write(self.slug, state)

    def read(self, url, catalog, examples=None):
        site = SiteMap(Settings(product=self.product, today=TODAY), catalog)
        return site.read(site.locate(url), site.context(self.slug, examples or {}))

    def assert_survives(self, state, catalog):
        url = self.write(state, catalog)
        found = self.read(url, catalog, state)
        assert (found.faults, found.unmodelled, found.undeclared) == ({}, [], {})
        assert found.values.keys() <= state.keys()
        for name, value in state.items():
            kind = catalog.dashboards[0].by_name[name].kind if catalog else infer_kind(value)
            assert canonical(found.values.get(name), kind) == canonical(value, kind), url
