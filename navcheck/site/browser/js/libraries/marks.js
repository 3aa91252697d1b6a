// Reads an SVG chart's rows from the labels on its marks, as Vega, Dataface and dbt-charts write them.

import { boxOf, findAll } from "../dom.js";
import { fieldsOfLabel, groupedByFields, withIsoDay } from "./labels.js";
import { rowsOfSeries } from "./rows.js";

const MARKS = ":is(path, rect, circle, ellipse, polygon, line, text, [role=graphics-symbol])[aria-label]";
const GUIDES = ["axis", "legend", "title", "subtitle"].map((part) => `[aria-roledescription=${part}]`).join(", ");
// One path draws a whole series, and its label tells only of the first point.
const WHOLE_SERIES = ":is(.mark-line, .mark-area, .mark-trail) > *";

// A chart whose scale covers only a part of its data still has the other marks, clipped away.
function isClippedAway(element) {
  const frame = element.parentElement.hasAttribute("clip-path") && element.closest("g:has(> path.background)");
  if (!frame) return false;
  const [mark, plot] = [boxOf(element), boxOf(frame.querySelector(":scope > path.background"))];
  return mark.right < plot.left || mark.left > plot.right || mark.bottom < plot.top || mark.top > plot.bottom;
}

function seriesOf(marks) {
  const columns = marks[0].fields.map(({ role, name }, place) => ({
    role,
    names: [name],
    at: (index) => withIsoDay(marks[index].fields[place].text),
  }));
  return { length: marks.length, columns };
}

// Returns null where the labels do not tell what the chart draws.
export function rowsOfMarks(root) {
  const marks = findAll(MARKS, root)
    .filter((element) => !element.closest(GUIDES) && !isClippedAway(element))
    .map((element) => ({ element, fields: fieldsOfLabel(element.getAttribute("aria-label")) }))
    // A label of one field is on a baseline or an annotation.
    .filter(({ fields }) => fields.length > 1);
  const groups = groupedByFields(marks).map((group) => group.filter(({ element }) => !element.matches(WHOLE_SERIES)));
  return groups.length && groups.every((group) => group.length) ? rowsOfSeries(groups.map(seriesOf)) : null;
}
