// Reads the pages of `dct serve`: their controls, their charts, and whether one has failed.

import { panelsOfBoard } from "../dataface/panels.js";
import { stopLiveReload } from "../dataface/reload.js";

export const setup = stopLiveReload;
export const panels = panelsOfBoard;

// A control is drawn in the board's SVG: a label, then the value as text. What it holds is in data attributes.
export function control(variable, tools) {
  const element = [...document.querySelectorAll("g[data-dbt-variable]")].find(
    (control) => control.dataset.dbtVariable === variable.key && tools.visible(control),
  );
  if (!element) return null;

  const { dbtInput: input, dbtValue: held, dbtChecked, dbtOptions, dbtMin, dbtMax } = element.dataset;
  const offered = dbtOptions ? JSON.parse(dbtOptions) : [dbtMin, dbtMax].filter(Boolean);
  const options = offered.map((text) => ({ text, value: text }));
  const reading = (items) => ({ element, items, options, complete: true });

  if (input === "checkbox") {
    const ticked = dbtChecked === "true";
    if (variable.type === "boolean") return reading([{ text: String(ticked) }]);
    // Two options such as yes and no are drawn as a box.
    const agrees = (ticked ? /^(true|yes|1)$/i : /^(false|no|0|)$/i).test(held);
    return reading(agrees && !held ? [] : [{ text: agrees ? held : String(ticked) }]);
  }

  const tidy = (text) => text.replace(/\s+/g, " ").trim();
  const text = tidy(
    [...element.querySelectorAll("text")]
      .slice(1)
      .map((part) => part.textContent)
      .join(" "),
  );
  const listed = () => {
    try {
      return [JSON.parse(held)].flat().map((value) => String(value ?? ""));
    } catch {
      return [held];
    }
  };
  const values = /^(multiselect|daterange)$/.test(input) ? listed() : [held];
  // The text is then a placeholder.
  if (!values.some(Boolean)) return reading([]);

  if (input === "daterange" && values.length === 2) {
    // An open range reads "From 1 Oct 2025" or "Until 1 Oct 2025", in the board's language.
    if (!values.every(Boolean)) {
      return reading(values.map((value) => ({ text: value && text.replace(/^\D+/, ""), value })));
    }
    // In "1–15 Oct 2025" the first day takes its month and year from the last. A range of one day is one date.
    const ends = text.split("–").map((end) => end.trim().split(" "));
    const [first, last] = [ends[0], ends.at(-1)];
    const whole = [[...first, ...last.slice(first.length)], last];
    return reading(whole.map((words, index) => ({ text: words.join(" "), value: values[index] })));
  }

  // Values may hold commas, so the text cannot be split. The held values count only if they spell out that very text.
  if (tidy(values.join(", ")) === text) return reading(values.map((value) => ({ text: value, value })));
  return reading([/^date/.test(input) ? { text, value: held } : { text }]);
}

export function ready() {
  return !document.querySelector("g[data-dbt-variable]:not([data-dbt-bound])");
}

export function error() {
  const chart = document.querySelector(".dbt-chart-callout a[href*='/reference/errors/']")?.closest(".dbt-chart");
  if (chart) {
    const lines = [...chart.querySelectorAll("text")].map((line) => line.textContent);
    return `the chart "${chart.dataset.chartId}" failed: ${lines.slice(0, 3).join(" ")}`;
  }
  if (document.querySelector("body > .panel > .code-badge")) return document.title;
  const heading = document.querySelector("[data-dbt-page-title='dbt Charts'] text[class$=-heading]")?.textContent;
  return heading?.startsWith("Directory /") ? `this is a folder's listing, not a board: ${heading}` : null;
}
