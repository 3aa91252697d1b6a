// Reads [{query, now}] and prints the [from, to], in milliseconds, that Grafana's own code makes of each.
// An end that it ignores is null.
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
const { SceneTimeRange } = require("@grafana/scenes");

const SAVED = "1999-09-09T09:09:09.000Z";
const windows = JSON.parse(require("node:fs").readFileSync(0, "utf8")).map(({ query, now }) => {
  Date.now = () => now;
  const range = new SceneTimeRange({ from: SAVED, to: SAVED, timeZone: "utc" });
  range.updateFromUrl(Object.fromEntries(new URLSearchParams(query)));
  return ["from", "to"].map((end) => (range.state[end] === SAVED ? null : range.state.value[end].valueOf()));
});
process.stdout.write(`\n${JSON.stringify(windows)}`, () => process.exit(0));
