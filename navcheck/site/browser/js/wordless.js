// Makes every text measure the same, so that no word can move or squeeze a chart.

import { plainMeasures } from "./canvas.js";

export function takeTheWidthOutOfWords() {
  for (const [type, measure] of plainMeasures) {
    type.prototype.measureText = function () {
      return measure.call(this, "00");
    };
  }
  const noWidth = new CSSStyleSheet();
  // The box of a text in SVG takes in its ink, so there it has to shrink to nothing.
  noWidth.replaceSync(`
    * { font-family: monospace !important; letter-spacing: -1ch !important }
    canvas, text, text * { letter-spacing: normal !important }
    text, text * { font-size-adjust: 0 !important }
  `);
  document.adoptedStyleSheets.push(noWidth);
}
