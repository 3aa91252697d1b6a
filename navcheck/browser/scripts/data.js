// Everything visible outside the controls, as [kind, content, region, column].

const MOST_DATA = 60000;
const CELLS = "td, tbody th, [role=cell], [role=gridcell], [role=rowheader]";
const TABLES = "table, [role=table], [role=grid], [role=treegrid]";
const NOT_DATA = `${FIELDS}, [role=combobox], [role=listbox], [role=slider], [role=radiogroup], [role=timer], [role=tooltip]`;
const LOW_CHART_PIXELS = 48;
// As French writes 52 340.
const GROUPING_SPACE = /(?<=\d)[\u00a0\u202f](?=\d{3}\b)/g;
const GAUGES = "meter, progress[value]";

function titleOf(region) {
  const own = region.getAttribute("aria-label") ?? region.querySelector(":scope > caption, :scope > title")?.textContent;
  if (tidy(own)) return tidy(own);
  for (let node = region, depth = 0; node && depth < 3; node = parentOf(node), depth++) {
    for (let before = node.previousElementSibling; before; before = before.previousElementSibling) {
      if (before.matches("h1, h2, h3, h4, h5, figcaption, [role=heading]")) return textOf(before);
    }
  }
  return "";
}

function readData(controls, product) {
  const data = [];
  const lines = [];
  const titles = {};
  const counts = {};
  const chartWidths = [];
  const lowCharts = [];
  const drawn = {};
  const notData = product.notData ? `${NOT_DATA}, ${product.notData}` : NOT_DATA;
  const add = (kind, content, place) => data.length < MOST_DATA && data.push([kind, content, place.region, place.column]);

  function enter(element, kind, place) {
    counts[kind] = (counts[kind] ?? 0) + 1;
    const region = `${kind} ${counts[kind]}`;
    titles[region] = titleOf(element).slice(0, 80);
    return { ...place, region, column: 0, kind: "text" };
  }

  function flush(block, place) {
    const written = block.splice(0).join("\u2063").replace(/\u2063(?=\s)|(?<=\s)\u2063/g, "");
    const content = tidy(written);
    if (!content.replaceAll("\u2063", "")) return;
    // Adjacent inline elements may be one word or two, so the text keeps them joined and the data apart.
    lines.push(content.replaceAll("\u2063", ""));
    add(place.kind, tidy(written.replace(GROUPING_SPACE, ",").replaceAll("\u2063", " ")), place);
    if (place.writtenIn) drawn[place.region]?.words.push([lines.at(-1), place.writtenIn]);
  }

  function visit(element, outerBlock, outerPlace) {
    if (controls.has(element) || element.matches(notData) || conceals(element)) return;
    const style = styleOf(element);
    if (element.localName === "label" && element.control && !element.control.matches(`output, ${GAUGES}`)) return;
    let place = outerPlace;
    const name = element.localName;
    if (name === "svg" || name === "canvas" || name === "img") {
      const box = boxOf(element);
      if (box.width <= ICON_PIXELS && box.height <= ICON_PIXELS) return;
      if (name === "img") return void (box.width >= 200 && box.height >= 100 && add("hint", `image ${pixelsOf(element) ?? element.currentSrc}`, place));
      chartWidths.push(Math.round(box.width));
      if (!place.region.startsWith("table")) place = enter(element, "chart", place);
      if (box.height <= LOW_CHART_PIXELS && place !== outerPlace) lowCharts.push(place.region);
      if (WORDLESS && name === "svg" && place !== outerPlace) drawn[place.region] = { svg: element, shapes: [], words: [] };
      if (name === "canvas") return void (style.visibility === "visible" && canvasData(element).forEach(([kind, content]) => add(kind, content, place)));
    } else if ((name === "g" || name === "use") && element.matches(GLYPHS)) {
      const words = wordsOfGlyphs(element);
      return void (words ? flush([words], { ...place, writtenIn: element }) : add("hint", `glyphs ${hashOf(element.outerHTML)}`, place));
    } else if (name === "g" && isLegend(element)) {
      place = { ...place, inLegend: true };
    } else if (name === "text") {
      place = { ...place, writtenIn: element };
    } else if (SHAPES.has(name)) {
      if (place.inLegend || !isMark(element)) return;
      if (add("shape", geometryOf(element), place)) drawn[place.region]?.shapes.push(element);
      return void add("hint", `fill ${style.fill}`, place);
    } else if (element.matches(GAUGES)) {
      return void (style.visibility === "visible" && add("hint", `gauge ${element.value}`, place));
    } else if (element.matches(TABLES)) {
      place = enter(element, "table", place);
    } else if (element.matches(CELLS) && !element.querySelector("table, h1, h2, h3, select, form")) {
      place = { ...place, kind: "cell", column: [...parentOf(element).children].indexOf(element) + 1 };
    } else if (place.kind === "text" && element.matches("li, dd, [role=listitem]") && !nearest(element, "nav")) {
      place = { ...place, kind: "list" };
    }
    if (!element.firstChild && /%|px/.test(element.style?.width + element.style?.height)) add("hint", `bar ${element.style.width} ${element.style.height}`, place);

    const inline = place === outerPlace && (place.kind === "cell" || /^(inline|contents)$/.test(style.display));
    const block = inline ? outerBlock : [];
    if (!inline) flush(outerBlock, outerPlace);
    else if (style.display !== "inline" || name === "br") block.push(" ");
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) visit(child, block, place);
      else if (child.nodeType === Node.TEXT_NODE && showsText(element)) block.push(child.data);
    }
    if (!inline) flush(block, place);
  }

  visit(document.body ?? document.documentElement, [], { region: "", column: 0, kind: "text" });
  const sketches = Object.fromEntries(Object.entries(drawn).map(([region, parts]) => [region, sketchOf(parts)]));
  return { data, titles, chartWidths, lowCharts, sketches, text: lines.join("\n") };
}
