"""A site of small dashboards, each written to mislead a checker, and the project that points navcheck at it."""

import itertools
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pygal

from tests.support import Response, Server, answer

REGIONS = ["EMEA", "APAC", "NA", "LATAM", "ANZ"]
VARIABLES = {
    "customer": {"label": "Customer", "options": ["Acme", "Acme Labs", "Globex", "AT&T"]},
    "account": {"label": "Account", "options": [{"value": f"A{n}", "label": f"Account {n}00"} for n in (1, 2, 3, 4)]},
    "region": {"label": "Region", "options": REGIONS},
    "regions": {"label": "Regions", "options": REGIONS, "multi": True},
    "city": {"label": "City", "options": ["Paris", "Lyon", "Nice"]},
    "store": {"label": "Store"},
    "subject": {"label": "Subject"},
    "host": {"label": "Host"},
    "trial": {"label": "Trial", "type": "boolean"},
    "min_seats": {"label": "Minimum seats", "type": "number"},
    "seats": {"label": "Seats", "type": "numberrange"},
    "day": {"label": "Day", "type": "date"},
    "amount": {"label": "Amount", "type": "numberrange"},
    "currency": {"label": "Currency", "options": ["USD", "EUR", "GBP"]},
    "grain": {"label": "Grain", "options": ["day", "week", "month"]},
    "period": {"label": "Period", "type": "daterange"},
}

SHELL = """<!doctype html><meta charset="utf-8"><title>Orders</title><link rel="icon" href="data:,">
<style>
body {{ font: 14px sans-serif }} #filters {{ display: flex; gap: 16px; margin: 12px 0 }}
.box, .box > div {{ display: flex; gap: 4px }} .box, .card {{ border: 1px solid #999; padding: 6px; min-width: 140px }}
.chip {{ background: #dde; padding: 2px 6px }} [aria-pressed=true], [aria-checked=true] {{ background: #9bf }}
</style>
<h1>Orders</h1><div id="filters"></div><div id="extra"></div><div id="content"></div>
<script>{kit}</script><script type="module">{script}</script>"""
KIT = Path(__file__).with_name("kit.js").read_text(encoding="utf-8")

# Parts of kit.js that libraries are known for. Each makes one right page and one that lies.
CHARTS_MOVED_BY_WORDS = [
    *("canvasWithLegend", "svgWithLegend", "chartBesideACaption", "serverDrawnLegend", "titleAsMatplotlibDrawsIt"),
    *("serverSqueezedBars", "serverSqueezedSidewaysBars", "serverSqueezedLine", "serverSqueezedPie"),
]
# The scope, then what the widget is given to show it, and to show something else.
WIDGETS = {
    "outlinedInput": ({"store": "007"}, "one('store')", "'070'"),
    "thumbSlider": ({"min_seats": 50}, "one('min_seats')", "40"),
    "wrappedSelect": ({"customer": "Acme"}, "customer", "'Globex'"),
    "bareChips": ({"regions": ["EMEA", "NA"]}, "all('regions')", "['EMEA']"),
    "rangePicker": ({"period": ["2025-11-03", "2025-11-12"]}, "all('period')", "[one('period'), '2025-11-13']"),
    "boxOfRadios": ({"region": "APAC"}, "one('region')", "'NA'"),
    "calendarInput": ({"day": "2025-11-05"}, "one('day')", "'2025-11-04'"),
}


@dataclass
class Page:
    """A dashboard, the scope that its link asks for, and the one code that it must get (None for a pass)."""

    name: str
    # JavaScript over kit.js, a function from the link's query to that, or the server's whole reply.
    script: str | Callable[[dict], str] | Response
    code: str | None = None
    scope: dict = field(default_factory=lambda: {"customer": "Acme"})
    # Added to the catalog's entry for each variable in the scope.
    declared: dict = field(default_factory=dict)
    # Added to the page's line in the subset file.
    pins: dict = field(default_factory=dict)
    # The variable that is to blame, where the scope has several.
    culprit: str | None = None
    # The dashboard's `panels` in the catalog.
    listed: list = field(default_factory=list)
    # By title, the state that a panel must get for the first variable.
    states: dict = field(default_factory=dict)


def drawn_by_pygal(*, filters):
    """A real library's chart, laid out on the server around a legend that names the customer."""

    def script(query):
        customer = query.get("customer", ["All"])[0]
        chart = pygal.Line(js=[], disable_xml_declaration=True, explicit_size=True)
        chart.add(customer, [0, 40, len(customer) * 10 if filters else 70, 25, 100])
        markup = json.dumps(chart.render()).replace("</", r"<\/")
        return f"filters(customerSelect()); content({markup})"

    return script


class Zoo(Server):
    def __init__(self, pages):
        self.pages = {page.name: page for page in pages}
        self.visits = itertools.count(1000)
        super().__init__(self.reply)

    def reply(self, request):
        url = urlsplit(request.path)
        query = parse_qs(url.query)
        match url.path.strip("/").split("/"):
            case ["search"]:
                page = self.pages[request.json["query"]]
                spelled = {name: _in_a_link(value) for name, value in page.scope.items()}
                return {"results": [answer(page.name, spelled)["results"][0] | {"bindings": page.scope}]}
            case ["d" | "old", name] if name in self.pages:
                script = self.pages[name].script
                script = script(query) if callable(script) else script
                return script if isinstance(script, Response) else SHELL.format(kit=KIT, script=script)
            case ["api", "ok"]:
                time.sleep(int(query.get("delay", [0])[0]) / 1000)
                return {}
            case ["api", "count"]:
                return next(self.visits)
            case ["api", "broken"]:
                return Response({"error": "The query failed."}, 500)
            case ["api", "refused"]:
                return Response({"error": "No such value."}, 400)
            case ["api", "cut"]:
                return None
            case ["never"] | ["events"]:
                self.closing.wait()
                return None
            case ["login"]:
                return '<form><input aria-label="User"><input aria-label="Password" type="password"><button>Sign in'
            case ["sso"]:
                return Response(status=302, headers={"location": "/"})
            case [""]:
                return "<h1>Home</h1><p>Recently viewed: Orders for Acme"
        return Response("<h1>Not found</h1>", 404)

    def write_project(self, navcheck):
        pages = self.pages.values()
        navcheck.write("catalog.json", {"dashboards": [catalog_entry(page) for page in pages]})
        navcheck.write(
            "cases/zoo.jsonl",
            [
                {"id": page.name, "prompt": page.name, "expected_dashboard": page.name, "expected_bindings": page.scope}
                for page in pages
            ],
        )
        if pinned := [{"id": page.name} | page.pins for page in pages if page.pins]:
            navcheck.write("smoke_subset/zoo.jsonl", pinned)
        navcheck.write(
            "navcheck.toml",
            f'catalog = "catalog.json"\n[targets.zoo]\nurl = "{self.url}/search"\n'
            '[browser]\nignore_requests = ["**/events"]\n',
        )


def _in_a_link(value):
    if isinstance(value, list):
        return [_in_a_link(item) for item in value]
    return "" if value is None else str(value).lower() if isinstance(value, bool) else value


def catalog_entry(page):
    return {
        "slug": page.name,
        "route": f"/d/{page.name}",
        "aliases": [f"/old/{page.name}"],
        "variables": [{"name": name} | VARIABLES[name] | page.declared for name in page.scope],
        "panels": page.listed,
    }
