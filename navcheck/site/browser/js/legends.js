// The entries of a chart's legend, whether it is drawn in the chart or written beside it.

import { findAll, holds, parentOf, textOf, visible } from "./dom.js";
import { SHAPES, isLegendKey } from "./shapes.js";

const MOST_ENTRIES = 200;
const FARTHEST_BOX = 4;
const MARKS = ["class", "id", "aria-label", "data-testid"];
const MARKED = MARKS.map((name) => `[${name}*=legend i]`).join(", ");
const SWITCHED_OFF = "[aria-pressed=false], [aria-checked=false], [class*=disabled i], [class*=inactive i], .u-off";

// The largest box around a chart that holds no other chart.
function cardOf(chart, charts) {
  let card = chart;
  for (let step = 0; step < FARTHEST_BOX; step++) {
    const outer = parentOf(card);
    if (!outer || outer === document.body || charts.some((other) => other !== chart && holds(outer, other))) break;
    card = outer;
  }
  return card;
}

const hasOwnWords = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());

export function legendOf({ element, drawings }, charts) {
  const marked = findAll(MARKED, cardOf(element, charts)).filter(
    (legend) => !drawings.some((drawing) => holds(legend, drawing)),
  );
  const keys = drawings.flatMap((drawing) => findAll([...SHAPES].join(), drawing)).filter(isLegendKey);
  const entries = [
    ...marked.flatMap((legend) => [legend, ...findAll("*", legend)]).filter(hasOwnWords),
    ...keys.map((key) => key.nextElementSibling ?? key.parentElement.nextElementSibling),
  ].filter((entry) => visible(entry) && !entry.closest(SWITCHED_OFF));
  return [...new Set(entries.map((entry) => textOf(entry).slice(0, 200)).filter(Boolean))].slice(0, MOST_ENTRIES);
}
