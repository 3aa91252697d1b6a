"""Judges pages that are given as data, in this process, against a real database."""

import asyncio
from pathlib import Path

from navcheck import Case, Catalog
from navcheck.model.observation import Datum, Item, Observation, Reading, Rows, SeenPanel, Strength
from navcheck.model.run import CaseResult
from navcheck.model.settings import Settings
from navcheck.model.smoke import SubsetLine
from navcheck.model.source import SourceReply
from navcheck.products.sitemap import SiteMap
from navcheck.project.config.schema import SourceConfig
from navcheck.scoring.pages.judge import PageJudge
from navcheck.scoring.pages.plan import plan
from navcheck.scoring.pages.seen import Load, Seen
from navcheck.site.database import open_database
from navcheck.site.source_check import source_problems
from tests.numbers import shop

NOT_STORED = SourceReply(failure="not_stored")


def as_panel(shown):
    if shown.text is not None:
        data = [Datum("words", shown.title), Datum("text", shown.text)]
        return SeenPanel(kind="figure", strength=Strength.FIGURE, names=[shown.title], data=data)
    cells = [list(map(str, row)) for row in shown.rows]
    data = [Datum("cell", cell, place) for row in cells for place, cell in enumerate(row)]
    rows = Rows(source="page", columns=[[one] for one in shown.headings], cells=cells)
    return SeenPanel(kind="table", strength=Strength.MAIN, names=[shown.title], data=data, rows=rows)


def judged(url, page, scope=shop.SCOPE, *, stored=None, contrast=True, **declared):
    """The result for a page, which is a function from a state to its panels; and what the judge asked for.

    With `stored`, the source answers only those questions, as under `score`.
    """
    catalog = Catalog.model_validate({"dashboards": [shop.dashboard("shop", **declared)]})
    site = SiteMap(Settings(base_url="http://shop.example", base_url_explicit=True, timezone=shop.ZONE), catalog)
    link, case = site.write("shop", scope), Case(prompt="p", expected_dashboard="shop", expected_bindings=scope)
    answered = CaseResult(
        id=case.id, prompt="p", verdict="pass", status="ready", dashboard="shop", bindings=scope, url=link
    )
    visit = plan(case, answered, link, SubsetLine(id=case.id), site, {})

    def observe(address):
        state = site.read(site.locate(address), visit.context).values
        shown = {name: value if isinstance(value := state.get(name, []), list) else [value] for name in visit.variables}
        controls = {
            name: [Reading(items=tuple(Item(str(one)) for one in some if one is not None))]
            for name, some in shown.items()
        }
        return Observation(
            url=address, final_url=address, status=200, controls=controls, panels=list(map(as_panel, page(state)))
        )

    async def judge():
        known = {Load(link, "first"): observe(link)}
        async with open_database(SourceConfig(url=url), Path(), shop.ZONE) as database:
            assert await source_problems(catalog.dashboards, database.ask, shop.ZONE) == []
            judge = PageJudge(visit, site, Seen(known.get, known.get), contrast=contrast)
            while isinstance(found := judge.judge(), list):
                for one in found:
                    if isinstance(one, Load):
                        known[one] = observe(one.url)
                    else:
                        known[one] = await database.ask(one) if stored is None or one in stored else NOT_STORED
        assert [one for one in known.values() if getattr(one, "failure", None) and one is not NOT_STORED] == []
        return found.result, list(known)

    return asyncio.run(judge())
