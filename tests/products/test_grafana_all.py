import pytest

from navcheck.model.case import Case
from navcheck.model.catalog import Catalog
from navcheck.model.run import Attempt
from navcheck.model.settings import Settings
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.verdict import score_attempt

CATALOG = Catalog.model_validate({"dashboards": [{"slug": "u", "variables": [{"name": "host", "options": ["a"]}]}]})


@pytest.mark.parametrize("catalog", [CATALOG, None])
@pytest.mark.parametrize(("query", "verdict"), [("$__all", "pass"), ("All", "pass"), ("", "unsafe"), ("a", "unsafe")])
def test_a_claim_of_all_is_borne_out_by_any_spelling_of_it_and_nothing_else(catalog, query, verdict):
    reply = {"results": [{"dashboard": "u", "bindings": {"host": "$__all"}, "open_url": f"/d/u?var-host={query}"}]}
    site = SiteMap(Settings(product="grafana"), catalog)
    assert (
        score_attempt(Case(prompt="p", expected_dashboard="u"), Attempt(id="a", reply=reply), site).verdict == verdict
    )
