"""How to read a Superset dashboard's page, and what its charts asked the server for."""

import json
from collections.abc import Sequence
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.observation import Request
from navcheck.products.base import LinkContext, PageReader
from navcheck.products.superset.masks import conditions, part, queried

CONTROL = r"""(variable, tools) => {
  const plain = (text) => text.toLowerCase().replace(/[\s_]+/g, " ").trim();
  const names = [...document.querySelectorAll("[data-test=filter-control-name]")].filter(
    (name) => tools.visible(name) && plain(name.textContent) === plain(variable.label ?? variable.name));
  const element = names[0]?.closest(".ant-form-item");
  if (!element) return null;
  // Nothing on the page tells two filters of one name apart.
  if (names.length > 1) return { element, items: [], complete: false };

  const bounds = [...element.querySelectorAll("[data-test^=range-filter-] input, input[data-test^=range-filter-]")];
  if (bounds.length) {
    const end = (side) => (
      { text: bounds.find((input) => input.closest(`[data-test=range-filter-${side}-input]`))?.value ?? "" });
    const items = [end("from"), end("to")];
    return { element, items: items.some((item) => item.text) ? items : [], complete: true };
  }

  if (variable.type === "daterange") {
    const label = element.querySelector(".date-label-content, [data-test=time-range-trigger]");
    const text = label?.textContent.trim() ?? "";
    const ends = text.match(/^(-∞|\d{4}-\d\d-\d\d) ≤ .+ < (∞|\d{4}-\d\d-\d\d)$/);
    if (!ends) return { element, items: text === "No filter" ? [] : [{ text }], complete: true };
    // The page names the day after the last.
    const last = ends[2] === "∞" ? "" : new Date(Date.parse(ends[2]) - 864e5).toISOString().slice(0, 10);
    return { element, items: [{ text: ends[1] === "-∞" ? "" : ends[1] }, { text: last }], complete: true };
  }

  const select = [...element.querySelectorAll(".ant-select")].findLast((one) => !one.closest(".exclude-select"));
  if (!select) return { ...tools.read(element), element };
  const chips = [...select.querySelectorAll(".ant-select-selection-item")].filter(tools.visible);
  const shown = chips.filter((chip) => !chip.closest(".ant-select-selection-overflow-item-rest"));
  const items = shown.map((chip) => ({ text: chip.textContent.trim() }));
  const more = [...select.querySelectorAll(".ant-select-selection-overflow-item-rest")].some(tools.visible);
  return { element, items, complete: !more };
}"""

# Any other page, such as the sign-in form or an error, is ready once it has drawn something.
READY = """() => {
  const shown = (element) => element.checkVisibility() && element.getBoundingClientRect().top < innerHeight;
  if ([...document.querySelectorAll("[data-test=loading-indicator], .loading")].some(shown)) return false;
  const app = document.querySelector("#app");
  if (!app) return true;
  if (!/\\/superset\\/dashboard\\//.test(location.pathname)) return Boolean(app.innerText.trim());
  return Boolean(app.querySelector("[data-test=grid-container], .dashboard-content, [role=alert]"));
}"""

ERROR = """() => {
  const alert = [...document.querySelectorAll(".ant-alert-error")].find((element) => element.checkVisibility());
  if (!alert) return null;
  const chart = alert.closest("[data-test-chart-name]")?.dataset.testChartName;
  const text = alert.innerText.replace(/\\s+/g, " ").trim().slice(0, 200);
  return chart ? `the chart "${chart}" failed: ${text}` : text;
}"""

FURNITURE = (
    "#main-menu",
    "[data-test=dashboard-header-container]",
    "[data-test=dashboard-filters-panel]",
    "[data-test=filter-bar]",
    "[data-test=slice-header] .header-controls",  # holds the count of applied filters
    "#toast-presenter",
    ".ant-tooltip",
)


def _last_queries(requests: Sequence[Request]) -> list[dict[str, Any]]:
    """Each chart's last request: an unfiltered one can come first. A filter's request for its options has no chart."""
    charts = {}
    for request in requests:
        if request.url.partition("?")[0].endswith("/api/v1/chart/data"):
            try:
                body = json.loads(request.body)
            except (ValueError, RecursionError):
                continue
            if chart := part(body, "form_data").get("slice_id"):
                charts[str(chart)] = body
    return list(charts.values())


def _target(variable: Variable) -> str | None:
    return None if variable.type == "daterange" else variable.column or variable.name


def queried_values(requests: Sequence[Request], variable: Variable, context: LinkContext) -> list[Any]:
    column = _target(variable)
    if any(other.name != variable.name and _target(other) == column for other in context.variables):
        return []  # a query does not say which filter a condition came from
    values = []
    for body in _last_queries(requests):
        # The dashboard's filters, without the chart's own.
        added = part(body["form_data"], "extra_form_data")
        own: dict[str, Any] = {"time_range": added.get("time_range")}
        if column:
            queries = [query for query in body.get("queries") or () if isinstance(query, dict)]
            sent = [one for query in queries for one in conditions(query)]
            own = {"filters": [one for one in conditions(added) if one.get("col") == column and one in sent]}
        try:
            values.append(queried(own, variable, context.today))
        except ValueError:
            values.append(own)
    # The name is only a guess at the column.
    return [] if column and not variable.column and all(value is None for value in values) else values


PAGE = PageReader(
    control=CONTROL,
    not_data=", ".join(FURNITURE),
    ready=READY,
    error=ERROR,
    queried=queried_values,
    ignore_requests=("**/superset/log/", "https://apachesuperset.gateway.scarf.sh/*"),
)
