// Finds the charts of a Dataface or dbt-charts board. Tables and KPIs are plain SVG text, so their rows are read here.

const CALLOUTS = ".dft-chart-callout, .dbt-chart-callout";
const DRAWN_AS_TEXT = ["table", "kpi", "spark_bar"];
const PAGERS = "[data-paginator], .dbt-paginator-label";
// As in "+ 12 more rows".
const MORE_ROWS = "text[font-style=italic][text-anchor=middle]:not([data-col])";

// The words of a text element. A wrapped one has a tspan for each line, and a number has one for each of its parts.
function wordsOf(text) {
  const parts = [...text.childNodes].filter((node) => node.localName !== "title");
  const startsLine = (node) => node.hasAttribute?.("x") && node.hasAttribute("y");
  return parts
    .map((node) => (startsLine(node) ? " " : "") + node.textContent)
    .join("")
    .replace(/\s+/g, " ")
    .trim();
}

// Splits texts, which are drawn row by row, into rows. Each cell has its element, its box and its words.
function linesOf(texts) {
  const lines = [];
  for (const text of texts) {
    const cell = { text, box: text.getBoundingClientRect(), words: wordsOf(text) };
    if (!cell.words) continue;
    const before = lines.at(-1)?.at(-1).box;
    const isBeside =
      before && cell.box.left > before.left && cell.box.top < before.bottom && cell.box.bottom > before.top;
    if (isBeside) lines.at(-1).push(cell);
    else lines.push([cell]);
  }
  return lines;
}

const isSubtitle = (line) => line.length === 1 && line[0].text.matches("[x]:not([text-anchor])");
const isHeading = (line) =>
  line.every(({ text }) => text.matches("[font-weight][text-anchor]:not([class], [data-col])"));
// "No data", or a dash.
const isEmptyNote = (lines) =>
  lines.length === 1 && lines[0].length === 1 && lines[0][0].text.matches("[text-anchor=middle]:not([data-col])");

// A row's cells in the order of the columns. A row that lacks some is matched to them by position.
function cellsUnder(columns, line) {
  const valueOf = ({ text, words }) =>
    text.dataset.value && Number.isFinite(Number(text.dataset.value)) ? Number(text.dataset.value) : words;
  if (line.length === columns.length) return line.map(valueOf);
  const cells = columns.map(() => null);
  for (const cell of line) {
    const gaps = columns.map(({ box }) => Math.max(box.left - cell.box.right, cell.box.left - box.right));
    cells[gaps.indexOf(Math.min(...gaps))] = valueOf(cell);
  }
  return cells;
}

function rowsOfTable(chart, texts) {
  const footers = [...chart.querySelectorAll(`${PAGERS}, ${MORE_ROWS}`)];
  const hasTitle = texts[0]?.matches("[x][font-weight]:not([text-anchor])");
  const lines = linesOf(
    texts.slice(hasTitle ? 1 : 0).filter((text) => !footers.some((footer) => footer.contains(text))),
  );
  if (lines.length && isSubtitle(lines[0])) lines.shift();
  if (!lines.length || isEmptyNote(lines)) return { columns: [], cells: [] };
  // Headings of groups of columns come before those of the columns, and are fewer.
  let heading = [];
  while (lines.length && lines[0].length > heading.length && isHeading(lines[0])) heading = lines.shift();
  // Bold text with nothing under it is no table.
  if (!lines.length) return null;
  if (isEmptyNote(lines) && heading.length > 1) lines.pop();
  const columns = lines.reduce((widest, line) => (line.length > widest.length ? line : widest), heading);
  const names = cellsUnder(
    columns,
    heading.map((cell) => ({ ...cell, words: cell.text.querySelector("title")?.textContent ?? cell.words })),
  );
  return {
    columns: names.map((name) => (name ? [name] : [])),
    cells: lines.map((line) => cellsUnder(columns, line)),
    complete: !footers.length,
  };
}

function panelOf(element) {
  const panel = { element, id: element.dataset.chartId, title: element.dataset.chartTitle };
  // Only dbt-charts names the type. The general reader takes a chart's rows from the labels on its marks.
  const type = element.dataset.chartType;
  if (type ? !DRAWN_AS_TEXT.includes(type) : element.querySelector(".role-frame")) return { ...panel, kind: "chart" };
  const texts = [...element.querySelectorAll("text")];
  // A KPI starts with its value, whose parts each have a size of their own.
  if (!texts.length || texts[0].hasAttribute("font-size"))
    return { ...panel, kind: "table", rows: rowsOfTable(element, texts) };
  const value = wordsOf(texts[0]);
  // A KPI of words may only repeat the filter's value.
  return { ...panel, kind: "figure", rows: /\d/.test(value) ? { columns: [[panel.title]], cells: [[value]] } : null };
}

export function panelsOfBoard() {
  return [...document.querySelectorAll("g[data-chart-id]")]
    .filter((element) => !element.matches(CALLOUTS))
    .map(panelOf);
}
