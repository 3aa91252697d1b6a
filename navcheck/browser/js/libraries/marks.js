// Rows from the labels on an SVG chart's marks.

export function rowsOfMarks() {
  return null;
}
