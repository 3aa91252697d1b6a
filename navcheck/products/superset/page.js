// Reads a Superset dashboard's page: its filters, its charts, and whether they have loaded or failed.

export function control(variable, tools) {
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
}

const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

// A chart says "Waiting on…" beside a spinner until its rows come, and is then empty until its own code has loaded.
// Any other page, such as the sign-in form or an error, is ready once it has drawn something.
export function ready() {
  if (shown("[data-test=loading-indicator], .loading, .slice_container [id^=chart-id-]:empty").length) return false;
  const app = document.querySelector("#app");
  if (!app) return true;
  if (!/\/superset\/dashboard\//.test(location.pathname)) return Boolean(app.innerText.trim());
  // The grid comes before what is in it.
  const grid = app.querySelector("[data-test=grid-container]");
  return Boolean(grid ? grid.innerText.trim() || grid.querySelector(".dashboard-component") : app.querySelector("[role=alert]"));
}

export function error() {
  const alert = shown(".ant-alert-error")[0];
  if (!alert) return null;
  const chart = alert.closest("[data-test-chart-name]")?.dataset.testChartName;
  const text = alert.innerText.replace(/\s+/g, " ").trim().slice(0, 200);
  return chart ? `the chart "${chart}" failed: ${text}` : text;
}

function kindOf(vizType) {
  if (/^(big_number|pop_kpi)/.test(vizType)) return "figure";
  return /table/.test(vizType) ? "table" : "chart";
}

export function panels(tools) {
  return shown("[data-test-chart-id]").map((element) => {
    const { testChartId: id, testChartName, testVizType } = element.dataset;
    // A dashboard may give a chart a title of its own.
    const heading = element.querySelector("[data-test=slice-header] .header-title");
    return { element, id, title: (heading && tools.text(heading)) || testChartName, kind: kindOf(testVizType) };
  });
}
