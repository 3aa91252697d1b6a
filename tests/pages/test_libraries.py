"""`smoke` on pages whose only panel is a real library's chart: its rows prove a right page and accuse a wrong one."""

import pytest

from tests.pages.libraries.site import LibrarySite, require_libraries
from tests.support import Navcheck, answer

pytestmark = pytest.mark.xdist_group("libraries")

CUSTOMERS = ["Acme", "Globex", "Initech"]
PAGE = """
const all = {customers};
const chosen = new URLSearchParams(location.search).get("customer");
const options = ["", ...all].map((name) => `<option${{name === chosen ? " selected" : ""}}>${{name}}</option>`);
filters.innerHTML = `<label>Customer <select>${{options.join("")}}</select></label>`;
const orders = all.map((customer, at) => ({{ customer, amount: 3 + at * 4 }})).filter((_, at) => !chosen || {keeps});
const [customers, amounts] = [orders.map((order) => order.customer), orders.map((order) => order.amount)];
"""
# Which rows a page keeps once a customer is chosen.
KEEPS = {"right": "all[at] === chosen", "wrong": "all.at(at - 1) === chosen"}

ECHARTS = "{ xAxis: { data: customers }, yAxis: {}, series: [{ type: 'bar', data: amounts }] }"
CHARTJS = "{ labels: customers, datasets: [{ label: 'Amount', data: amounts }] }"
VEGA = """await vegaEmbed(chart, { width: 500, height: 300, data: { values: orders }, mark: "bar",
  encoding: { x: { field: "customer" }, y: { field: "amount", type: "quantitative" } } },
  { renderer: "svg", actions: false })"""
# The library that a page loads, and what it draws.
DRAWINGS = {
    "plotly": ("plotly", "Plotly.newPlot(chart, [{ type: 'bar', x: customers, y: amounts }])"),
    "echarts": ("echarts", f"echarts.init(chart).setOption({ECHARTS})"),
    "echarts-react": ("echarts-react", f"render(h(ReactECharts, {{ option: {ECHARTS} }}))"),
    "recharts": (
        "recharts",
        """render(h(R.BarChart, { width: 600, height: 360, data: orders },
          h(R.XAxis, { dataKey: "customer" }), h(R.YAxis), h(R.Bar, { dataKey: "amount" })))""",
    ),
    "bokeh": (
        "bokeh",
        """const plot = Bokeh.Plotting.figure({ width: 600, height: 360, x_range: customers });
        plot.vbar({ x: customers, top: amounts });
        await Bokeh.Plotting.show(plot, chart)""",
    ),
    "vega": ("vega", VEGA),
    # Only the markup is left, as when a server draws the chart.
    "marks": ("vega", f"{VEGA}; chart.outerHTML = chart.querySelector('svg').outerHTML"),
    "chartjs": (
        "chartjs",
        f"new Chart(chart.appendChild(document.createElement('canvas')), {{ type: 'bar', data: {CHARTJS} }})",
    ),
    "chartjs-react": ("chartjs-react", f"render(h(ReactBar, {{ data: {CHARTJS} }}))"),
}
PAGES = {
    f"{name}-{twin}": (library, PAGE.format(customers=CUSTOMERS, keeps=keeps) + script)
    for name, (library, script) in DRAWINGS.items()
    for twin, keeps in KEEPS.items()
}
PAGES["echoing-legend"] = (
    "plotly",
    PAGE.format(customers=CUSTOMERS, keeps="true")
    + "Plotly.newPlot(chart, [{ type: 'bar', name: chosen ?? 'All', y: amounts }], { showlegend: true })",
)
PAGES["only-resized"] = (
    "plotly",
    PAGE.format(customers=CUSTOMERS, keeps="true")
    + "Plotly.newPlot(chart, [{ type: 'bar', y: amounts }], { height: 300 + 20 * all.indexOf(chosen) })",
)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    require_libraries()
    navcheck, site = Navcheck(tmp_path_factory.mktemp("libraries")), LibrarySite(PAGES)
    variables = [{"name": "customer", "label": "Customer", "options": CUSTOMERS}]
    dashboards = [{"slug": name, "route": f"/d/{name}", "variables": variables} for name in PAGES]
    labels = {"expected_bindings": {"customer": "Acme"}}
    answers = {name: answer(name) for name in PAGES}
    navcheck.write("catalog.json", {"dashboards": dashboards})
    navcheck.write(
        "cases/all.jsonl", [{"id": name, "prompt": name, "expected_dashboard": name} | labels for name in PAGES]
    )
    navcheck.write("target.py", f"def resolve(request):\n    return {answers!r}[request['query']]\n")
    navcheck.write(
        "navcheck.toml",
        f'catalog = "catalog.json"\n[site]\nbase_url = "{site.url}"\n[targets.links]\npython = "target:resolve"\n',
    )
    try:
        return navcheck.json("smoke", "--all", "--timeout", 120, "--concurrency", 3, expect=1)
    finally:
        site.close()


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_right_chart_is_proved_by_its_rows(run, name):
    case = run.cases[f"{name}-right"]
    assert case["verdict"] == "pass", case
    [check] = case["checks"]
    source = "page" if name == "marks" else "library"
    assert [(panel["state"], panel["source"]) for panel in check["panels"]] == [("proved", source)]


@pytest.mark.parametrize("name", DRAWINGS)
def test_another_customers_rows_are_caught(run, name):
    case = run.cases[f"{name}-wrong"]
    assert (case["verdict"], run.codes(case["id"])) == ("unsafe", ["wrong_rows"]), case
    assert "Globex" in case["findings"][0]["message"]


@pytest.mark.parametrize("name", ["echoing-legend", "only-resized"])
def test_a_chart_that_only_looks_different_does_not_pass(run, name):
    assert run.verdicts[name] in ("unsafe", "unverified"), run.cases[name]
