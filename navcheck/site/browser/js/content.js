// Walks everything visible outside the controls, and gives each piece to the table or chart that it lies in.

import { canvasData, pixelsOf } from "./canvas.js";
import {
  boxOf,
  childrenOf,
  conceals,
  hashOf,
  holds,
  nearest,
  parentOf,
  showsText,
  styleOf,
  tidy,
  visible,
} from "./dom.js";
import { FIELDS, namesOf } from "./names.js";
import { product } from "./product.js";
import { GLYPHS, ICON_PIXELS, SHAPES, geometryOf, isLegend, isMark, wordsOfGlyphs } from "./shapes.js";
import { CELLS, TABLES, isCalendar, isHeadingRow, isMenu, isOfData } from "./tables.js";

const MOST_DATA = 60000;
const NOT_DATA = `${FIELDS}, [role=combobox], [role=listbox], [role=slider], [role=spinbutton], [role=radiogroup], [role=timer], [role=tooltip]`;
// As French writes 52 340.
const GROUPING_SPACE = /(?<=\d)[\u00a0\u202f](?=\d{3}\b)/g;
const GAUGES = "meter, progress[value]";

// A labelled number that a person cannot change is a figure.
const isReadOut = (element) =>
  element.matches("input[type=number]:is([readonly], :disabled)") &&
  element.value !== "" &&
  namesOf(element).length > 0 &&
  visible(element);

// A library may stack several drawings to make one chart.
function liesOver(box, other) {
  const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
  const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
  return across > 0 && down > 0 && across * down >= 0.8 * Math.max(box.width * box.height, other.width * other.height);
}

// `claimed` maps the elements that are already known to be panels to what is known of them.
// Returns, in the order of the page, each panel and each block of text outside the panels. A datum is [kind, content, column].
export function readContent(controls, claimed) {
  const [parts, hints, lines] = [[], [], []];
  const notData = product.notData ? `${NOT_DATA}, ${product.notData}` : NOT_DATA;
  const holdsAClaim = (element) => [...claimed.keys()].some((inner) => holds(element, inner));
  let kept = 0;

  function add(kind, content, place) {
    if (++kept > MOST_DATA) return false;
    if (place.panel) place.panel.data.push([kind, content, place.column]);
    else if (kind === "hint") hints.push([kind, content, 0]);
    else if (kind !== "shape") parts.push({ element: place.block, text: content, inList: kind === "list" });
    return true;
  }

  function enter(element, place) {
    const panel = { element, claim: claimed.get(element), data: [], tables: [], drawings: [], shapes: [], words: [] };
    parts.push(panel);
    return { ...place, panel, column: 0, kind: "text" };
  }

  function enterDrawing(element, place) {
    const last = parts.at(-1);
    const isLayer = last?.drawings?.length && liesOver(boxOf(last.element), boxOf(element));
    const inside = place.panel ? place : isLayer ? { ...place, panel: last } : enter(element, place);
    inside.panel.drawings.push(element);
    return inside;
  }

  function flush(block, place) {
    const written = block
      .splice(0)
      .join("\u2063")
      .replace(/\u2063(?=\s)|(?<=\s)\u2063/g, "");
    const content = tidy(written);
    if (!content.replaceAll("\u2063", "").trim()) return;
    // Adjacent inline elements may be one word or two, so the text keeps them joined and the data apart.
    lines.push(content.replaceAll("\u2063", ""));
    add(place.kind, tidy(written.replace(GROUPING_SPACE, ",").replaceAll("\u2063", " ")), place);
    if (place.writtenIn) place.panel?.words.push([lines.at(-1), place.writtenIn]);
  }

  function visit(element, outerBlock, outerPlace) {
    if (controls.has(element) || conceals(element)) return;
    if (!outerPlace.panel && isReadOut(element) && !nearest(element, product.notData ?? ":not(*)")) {
      flush(outerBlock, outerPlace);
      return flush([`${namesOf(element)[0]}: ${element.value}`], { ...outerPlace, block: element });
    }
    if (element.matches(notData)) return;
    const style = styleOf(element);
    if (element.localName === "label" && element.control && !element.control.matches(`output, ${GAUGES}`))
      return void (
        isReadOut(element.control) &&
        holds(element, element.control) &&
        visit(element.control, outerBlock, outerPlace)
      );
    const name = element.localName;
    const isDrawing = name === "svg" || name === "canvas" || name === "img";
    if (isDrawing && boxOf(element).width <= ICON_PIXELS && boxOf(element).height <= ICON_PIXELS) return;
    const startsPanel = isDrawing || claimed.has(element) || element.matches(TABLES);
    if (startsPanel) flush(outerBlock, outerPlace);
    let place = claimed.has(element) ? enter(element, outerPlace) : outerPlace;
    if (isDrawing) {
      if (place.panel || !holdsAClaim(element)) place = enterDrawing(element, place);
      if (name !== "svg" && style.visibility !== "visible") return;
      if (name === "img") return void add("hint", `image ${pixelsOf(element) ?? element.currentSrc}`, place);
      if (name === "canvas") return void canvasData(element).forEach(([kind, content]) => add(kind, content, place));
    } else if ((name === "g" || name === "use") && element.matches(GLYPHS)) {
      const words = wordsOfGlyphs(element);
      return void (words
        ? flush([words], { ...place, block: element, writtenIn: element })
        : add("hint", `glyphs ${hashOf(element.outerHTML)}`, place));
    } else if (name === "g" && isLegend(element)) {
      place = { ...place, inLegend: true };
    } else if (name === "text") {
      place = { ...place, writtenIn: element };
    } else if (SHAPES.has(name)) {
      if (place.inLegend || !place.panel || !isMark(element)) return;
      if (add("shape", geometryOf(element), place)) place.panel.shapes.push(element);
      return void add("hint", `fill ${style.fill}`, place);
    } else if (element.matches(GAUGES)) {
      return void (style.visibility === "visible" && add("hint", `gauge ${element.value}`, place));
    } else if (element.matches(TABLES)) {
      if (isCalendar(element) || isMenu(element)) return;
      if (!place.panel && isOfData(element) && !holdsAClaim(element)) place = enter(element, place);
      place.panel?.tables.push(element);
    } else if (place.panel?.tables.length && element.matches(CELLS) && !element.querySelector("table")) {
      const isHeading = isHeadingRow(parentOf(element));
      place = {
        ...place,
        kind: isHeading ? "text" : "cell",
        column: [...parentOf(element).children].indexOf(element) + 1,
      };
    } else if (!place.panel && element.matches("li, [role=listitem]") && !nearest(element, "nav")) {
      place = { ...place, kind: "list" };
    }
    if (!element.firstChild && /%|px/.test(element.style?.width + element.style?.height))
      add("hint", `bar ${element.style.width} ${element.style.height}`, place);

    const inline = place === outerPlace && (place.kind === "cell" || /^(inline|contents)$/.test(style.display));
    const block = inline ? outerBlock : [];
    if (!inline) {
      flush(outerBlock, outerPlace);
      place = { ...place, block: element };
    } else if (style.display !== "inline" || name === "br") {
      block.push(" ");
    }
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) visit(child, block, place);
      else if (child.nodeType === Node.TEXT_NODE && showsText(element)) block.push(child.data);
    }
    if (!inline) flush(block, place);
  }

  const body = document.body ?? document.documentElement;
  visit(body, [], { panel: null, block: body, column: 0, kind: "text" });
  return { parts, hints, text: lines.join("\n"), isCut: kept > MOST_DATA };
}
