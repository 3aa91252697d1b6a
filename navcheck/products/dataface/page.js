// Reads the pages of `dft serve`: their controls, their charts, and whether one has failed.

import { panelsOfBoard } from "./panels.js";
import { stopLiveReload } from "./reload.js";

export const setup = stopLiveReload;
export const panels = panelsOfBoard;

export function control(variable, tools) {
  const element = [...document.querySelectorAll("[data-variable-id]")].find(
    (control) => control.dataset.variableId === variable.key && tools.visible(control),
  );
  if (!element) return null;

  // Two options such as yes and no are drawn as a box, and the tick alone tells which is chosen.
  const box = element.querySelector("input[type=checkbox]");
  if (box && variable.type !== "boolean") {
    const held = new URLSearchParams(location.search).getAll(variable.key).at(-1);
    const agrees = (box.checked ? /^(true|yes|1)$/i : /^(false|no|0|)$/i).test(held ?? "");
    if (agrees) return { element, items: held ? [{ text: held }] : [], complete: true };
    return { element, items: held ? [{ text: String(box.checked) }] : [], complete: Boolean(held) };
  }

  // A radio group is drawn as plain text. A slider's own value is stepped and clamped; the printed one is what filters.
  const printed = element.querySelector(
    ".dft-select-value, .dft-chip-label, .dft-variable-readonly-value, .dft-variable-slider-value",
  );
  if (!printed) return { ...tools.read(element), element };

  const text = tools.text(printed).trim();
  const options = [...element.querySelectorAll("[role=option]")]
    .map((option) => ({ text: option.textContent, value: option.dataset.value }))
    .filter((option) => option.value);
  const slider = element.querySelector("input[type=range]");
  if (slider) options.push({ text: slider.min }, { text: slider.max });
  // A long selection ends in an ellipsis.
  const reading = (items) => ({ element, items, options, complete: printed.scrollWidth <= printed.clientWidth });

  const button = printed.closest("button");
  if (!text || button?.dataset.placeholder) return reading([]);
  if (!button) return reading([{ text }]);

  if (button.matches(".dft-chip")) {
    // In "1–15 Oct 2025" the first day takes its month and year from the last. A range of one day is one date.
    const ends = text.split("–").map((end) => end.trim().split(" "));
    const [first, last] = [ends[0], ends.at(-1)];
    return reading([[...first, ...last.slice(first.length)], last].map((words) => ({ text: words.join(" ") })));
  }

  // Values may hold commas, so the text cannot be split. The held values count only if they spell out that very text.
  const values = button.dataset.multi ? JSON.parse(button.dataset.value || "[]") : [button.dataset.value];
  const label = (value) => options.find((option) => option.value === value)?.text ?? value;
  const spelt = [label, String]
    .map((spell) => values.map((value) => ({ text: spell(value), value })))
    .find(
      (items) =>
        items
          .map((item) => item.text)
          .join(", ")
          .replace(/\s+/g, " ")
          .trim() === text,
    );
  return reading(spelt ?? [{ text }]);
}

// The server draws the charts, so only the controls come later. A board may have none.
export function ready() {
  return !document.querySelector(".dft-controls-layer:not([data-dft-mounted])");
}

// A failed chart and a folder's listing are both answered with status 200.
export function error() {
  const chart = document.querySelector(".dft-chart-callout a[href*='/reference/errors/']")?.closest(".dft-chart");
  if (chart) {
    const lines = [...chart.querySelectorAll("text")].map((line) => line.textContent);
    return `the chart "${chart.dataset.chartId}" failed: ${lines.slice(0, 3).join(" ")}`;
  }
  if (document.title.startsWith("Render errors — ") || document.querySelector("body > .panel > .code-badge")) {
    return document.title;
  }
  const heading = document.querySelector("[data-dft-page-title=Dataface] .md-heading")?.textContent;
  return heading?.startsWith("Directory /") ? `this is a folder's listing, not a board: ${heading}` : null;
}
