// Reads Vega and Vega-Lite charts from their scenegraph, which holds the marks as they are after every transform.

import { findAll } from "../dom.js";
import { fieldsOfLabel, groupedByFields, withIsoDay } from "./labels.js";
import { pickFromComponents } from "./react.js";
import { isBetween, rowsOfSeries } from "./rows.js";

// Epoch milliseconds from 1973 on. Vega keeps a parsed date as such a number.
const EARLIEST_TIME = 1e11;

// In an SVG each element has its part of the scenegraph. A canvas has none, so its view must be found.
function sceneOf(drawing) {
  if (drawing.localName === "svg") return drawing.querySelector(".role-frame > g")?.__data__?.mark;
  const ownScene = (held) => {
    const view = held?.view ?? held;
    return typeof view?.scenegraph === "function" && view.container()?.contains(drawing) && view.scenegraph().root;
  };
  return ownScene(window.VEGA_DEBUG) || ownScene(window.view) || pickFromComponents(drawing, ownScene);
}

// The marks under a mark that have the given role. Axes and legends have roles of their own.
function marksIn(mark, role) {
  if (mark.marktype !== "group") return mark.role === role ? [mark] : [];
  return mark.items.flatMap((group) => (group.items ?? []).flatMap((inner) => marksIn(inner, role)));
}

function isDrawn(item) {
  if (item.defined === false) return false;
  const { clip, group } = item.mark;
  if (!clip && !group.clip) return true;
  const [left, top] = [item.x ?? 0, item.y ?? 0];
  return (
    isBetween(left, -(item.width ?? 0) - 1, group.width + 1) &&
    isBetween(top, -(item.height ?? 0) - 1, group.height + 1)
  );
}

// A description gives each field's title and formatted value. Where the title is the field, the datum has it exactly.
function columnOf(marks, place) {
  const { name, text } = marks[0].fields[place];
  const { datum } = marks[0].item;
  if (!Object.hasOwn(datum, name))
    return { role: "field", names: [name], at: (index) => withIsoDay(marks[index].fields[place].text) };
  const isTime = Number(datum[name]) >= EARLIEST_TIME && /^\p{L}{3}|\d[-/:]\d/u.test(text);
  return { role: "field", names: [name], zone: isTime ? "local" : null, at: (index) => marks[index].item.datum[name] };
}

export const vega = {
  find: () => findAll(":is(.vega-embed, [role=graphics-document]) > :is(svg, canvas).marks"),
  read(drawing) {
    const scene = sceneOf(drawing);
    if (!scene) return null;
    const items = marksIn(scene, "mark")
      .flatMap((mark) => mark.items)
      .filter((item) => item.datum && isDrawn(item));
    const described = items
      .map((item) => ({ item, fields: fieldsOfLabel(String(item.description ?? "")) }))
      .filter(({ fields }) => fields.length);
    // Vega-Lite describes every mark. Plain Vega does so only where its author asks.
    if (described.length < items.length / 2) return null;
    const series = groupedByFields(described).map((marks) => ({
      length: marks.length,
      columns: marks[0].fields.map((_, place) => columnOf(marks, place)),
    }));
    const titles = marksIn(scene, "title-text");
    return rowsOfSeries(series, titles.length === 1 && titles[0].items[0]?.text);
  },
};
