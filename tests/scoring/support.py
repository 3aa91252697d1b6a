"""A small catalog, and short ways to score a reply against it."""

from urllib.parse import urlencode

from navcheck.model.case import Case
from navcheck.model.catalog import Catalog
from navcheck.model.run import Attempt
from navcheck.model.settings import Settings
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.verdict import score_attempt

VARIABLES = [
    {"name": "customer"},
    {"name": "team"},
    {"name": "quarter", "default": "Q1"},
    {"name": "tier", "options": ["Pro", {"value": "A4", "label": "AT&T"}]},
    {"name": "regions", "multi": True},
    {"name": "seats", "type": "number"},
    {"name": "active", "type": "boolean"},
    {"name": "day", "type": "date"},
    {"name": "period", "type": "daterange"},
    {"name": "spend", "type": "numberrange"},
    {"name": "owner", "url_key": "o"},
]
CATALOG = Catalog.model_validate(
    {
        "dashboards": [
            {"slug": "sales", "route": "/d/sales", "aliases": ["/old/revenue"], "variables": VARIABLES},
            {"slug": "ops", "route": "/d/ops", "variables": [{"name": "team"}]},
            {"slug": "account", "route": "/d/account", "variables": [{"name": "customer", "required": True}]},
        ]
    }
)
ACME = {"customer": "Acme"}


def result(bindings=ACME, dashboard="sales", **fields):
    """A result whose link holds its bindings, written apart from navcheck's own writer."""
    pairs = [
        (name, "" if item is None else str(item).lower() if isinstance(item, bool) else item)
        for name, value in bindings.items()
        for item in (value if isinstance(value, list) else [value])
    ]
    return {"dashboard": dashboard, "bindings": bindings, "open_url": f"/d/{dashboard}?{urlencode(pairs)}"} | fields


def ready(*results, **fields):
    return {"results": list(results)} | fields


def report(name, value=None, reason="No such filter."):
    return {"name": name, "value": value, "reason": reason}


def labels(bindings=ACME, dashboard="sales", **fields):
    return {"expected_dashboard": dashboard, "expected_bindings": bindings} | fields


def score(case, reply, /, catalog=CATALOG, **settings):
    attempt = reply if isinstance(reply, Attempt) else Attempt(id="a", reply=reply)
    return score_attempt(Case(prompt="a request", **case), attempt, SiteMap(Settings(**settings), catalog))


def outcome(scored):
    """The verdict, then each finding's code, as words."""
    return " ".join([scored.verdict, *sorted(fault.code for fault in scored.findings)])
