// Reads a list of links and prints what Grafana's own code makes of each.
// For {query, now, board} that is [from, to] in milliseconds, with null for an end that it ignores.
// For {query, saved} it is the values of that variable, or null for All.
const { JSDOM } = require("jsdom");

const { window } = new JSDOM("", { url: "http://localhost/", pretendToBeVisual: true });
window.matchMedia = () => ({ matches: false, addListener() {}, addEventListener() {} });
window.grafanaBootData = { settings: {}, user: {}, navTree: [] };
window.IntersectionObserver = window.ResizeObserver = class {};
globalThis.window = window;
for (const name of Object.getOwnPropertyNames(window)) {
  if (!(name in globalThis) || name.endsWith("Event")) globalThis[name] = window[name];
}
require.extensions[".css"] = () => {};
const scenes = require("@grafana/scenes");

const SAVED = "1999-09-09T09:09:09.000Z";

function timeRange({ query, now, board }) {
  Date.now = () => now;
  const range = new scenes.SceneTimeRange({
    from: SAVED,
    to: SAVED,
    timeZone: board.timezone || "utc",
    // The week's start is global, so it is set every time.
    weekStart: board.weekStart || "sunday",
    fiscalYearStartMonth: board.fiscalYearStartMonth,
  });
  scenes.sceneUtils.syncStateFromSearchParams(range, new URLSearchParams(query));
  return ["from", "to"].map((end) => (range.state[end] === SAVED ? null : range.state.value[end].valueOf()));
}

// Grafana's app, which is not on npm, makes these objects from a dashboard's JSON.
function built({ name, type, query, current = {}, multi, includeAll, allValue, filters = [], options }) {
  const { value = "", text = "" } = current;
  switch (type) {
    case "custom":
      return new scenes.CustomVariable({
        ...{ name, query, value, text, includeAll, allValue },
        ...{ isMulti: multi, defaultToAll: includeAll },
      });
    case "textbox":
      return new scenes.TextBoxVariable({ name, value: value || query });
    case "interval":
      return new scenes.IntervalVariable({ name, value, intervals: query.split(",") });
    case "switch":
      return new scenes.SwitchVariable({ name, value, enabledValue: options[0].value, disabledValue: options[1].value });
    case "groupby":
      return new scenes.GroupByVariable({ name, value: value || [], text: text || [] });
    case "adhoc":
      return new scenes.AdHocFiltersVariable({
        name,
        filters: filters.filter((one) => !one.origin),
        originFilters: filters.filter((one) => one.origin),
      });
  }
}

function variable({ query, saved }) {
  const one = built(saved);
  scenes.sceneUtils.syncStateFromSearchParams(one, new URLSearchParams(query));
  if (saved.type === "adhoc") {
    const applied = [...one.state.originFilters, ...one.state.filters].filter((filter) => !filter.matchAllFilter);
    return applied.map(({ key, operator, value, values }) => [key, operator, ...(values ?? [value])].join("|"));
  }
  // A group-by would ask a data source for its options.
  if (saved.type !== "groupby") one.validateAndUpdate?.().subscribe();
  return one.hasAllValue?.() ? null : [one.state.value].flat();
}

console.error = () => {};
const asked = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const answers = asked.map((one) => (one.saved ? variable(one) : timeRange(one)));
process.stdout.write(`\n${JSON.stringify(answers)}`, () => process.exit(0));
