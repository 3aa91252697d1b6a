// The rows of an HTML table or an ARIA grid.

import { boxOf, conceals, findAll, nearest, remembered, textOf, tidy } from "./dom.js";

export const TABLES = "table, [role=table], [role=grid], [role=treegrid]";
export const CELLS = "td, tbody th, [role=cell], [role=gridcell], [role=rowheader]";
const HEADINGS = "th, [role=columnheader]";
const MOST_COLUMNS = 100;
const WEEKDAY = /^(s|m|t|w|f|su|mo|tu|we|th|fr|sa|sun|mon|tue|wed|thu|fri|sat)$/i;

export const isHeadingRow = remembered((row) => {
  const cells = [...row.children];
  return (
    row.matches("thead > *") ||
    (cells.some((cell) => cell.matches(HEADINGS)) &&
      cells.every((cell) => cell.matches(HEADINGS) || !tidy(cell.textContent)))
  );
});

// A date picker's month changes with the filter, and is not data.
export function isCalendar(table) {
  const headings = table.querySelectorAll(HEADINGS);
  if (headings.length !== 7 || ![...headings].every((heading) => WEEKDAY.test(tidy(heading.textContent)))) return false;
  const days = [...table.querySelectorAll(CELLS)].map((cell) => tidy(cell.textContent)).filter(Boolean);
  return days.length >= 28 && days.every((day, at) => !at || day === "1" || Number(day) === Number(days[at - 1]) + 1);
}

// A menu may be laid out as a table of links.
export const isMenu = (table) =>
  Boolean(nearest(table, "nav, [role=navigation]")) && !textOf(table, (inner) => inner.matches("a, caption, thead"));

// False for a table that only lays out other things.
export function isOfData(table) {
  // A grid may be built of tables, and its cells of anything.
  if (table.matches("[role=grid], [role=treegrid]") && table.querySelector(TABLES)) return true;
  if (table.matches("[role=presentation], [role=none]") || table.querySelector(`${TABLES}, td h1, td h2, td h3`))
    return false;
  return ![...table.querySelectorAll("svg, canvas")].some(
    (drawing) => boxOf(drawing).width >= 200 && boxOf(drawing).height >= 100,
  );
}

// Each row's texts by column, with a cell that spans several repeated in each. A grid may draw one row in several pieces.
function gridOf(rowElements) {
  const rows = new Map();
  const spanning = [];
  for (const row of rowElements) {
    const key = row.getAttribute("aria-rowindex") ?? row;
    if (!rows.has(key)) rows.set(key, []);
    const texts = rows.get(key);
    spanning.forEach((span, column) => span.left-- > 0 && (texts[column] = span.text));
    let column = 0;
    for (const cell of row.cells ?? findAll(`${CELLS}, ${HEADINGS}`, row)) {
      if (conceals(cell)) continue;
      while (texts[column] !== undefined) column++;
      if (!row.cells && cell.getAttribute("aria-colindex") > 0) column = cell.getAttribute("aria-colindex") - 1;
      const text = textOf(cell).slice(0, 200);
      for (const end = Math.min(column + (cell.colSpan ?? 1), MOST_COLUMNS); column < end; column++) {
        texts[column] = text;
        if (cell.rowSpan > 1) spanning[column] = { text, left: cell.rowSpan - 1 };
      }
    }
  }
  return [...rows.values()];
}

// A table with a fixed heading is often two: one with the heading, and one with the body.
export function rowsOfTables(tables) {
  const all = [...new Set(tables.flatMap((table) => findAll("tr, [role=row]", table)))].filter((row) => !conceals(row));
  const isHeading = (row) => isHeadingRow(row) || Boolean(row.querySelector("[role=columnheader]"));
  const body = all.filter((row) => !isHeading(row));
  const headings = gridOf(all.filter(isHeading));
  const cells = gridOf(body).filter((texts) => texts.some(Boolean));
  const places = Array.from(
    { length: Math.max(0, ...[...headings, ...cells].map(({ length }) => length)) },
    (_, column) => column,
  );
  const promised = Math.max(...tables.map((table) => Number(table.getAttribute("aria-rowcount"))));
  return {
    columns: places.map((column) => [...new Set(headings.map((texts) => texts[column]).filter(Boolean))].reverse()),
    cells: cells.map((texts) => places.map((column) => texts[column] ?? "")),
    complete: promised <= cells.length + headings.length,
  };
}
