// What a canvas holds. Its pixels would also change with a title that echoes the filter,
// so where a canvas draws text, its draw calls stand for it.

import { hashOf, hugs, tidy } from "./dom.js";

const MOST_CALLS = 20000;
const SHAPE_CALLS = [
  "rect",
  "roundRect",
  "moveTo",
  "lineTo",
  "arc",
  "arcTo",
  "ellipse",
  "bezierCurveTo",
  "quadraticCurveTo",
];
const drawingByOwner = new WeakMap();
const PENS = [window.CanvasRenderingContext2D, window.OffscreenCanvasRenderingContext2D].filter(Boolean);
export const plainMeasures = new Map(PENS.map((type) => [type, type.prototype.measureText]));

function drawingOf(owner) {
  if (!drawingByOwner.has(owner)) drawingByOwner.set(owner, { shapes: [], texts: [] });
  return drawingByOwner.get(owner);
}

function after(type, name, note) {
  const original = type?.prototype[name];
  if (!original) return;
  type.prototype[name] = function (...given) {
    const result = original.apply(this, given);
    note(drawingOf(this.canvas ?? this), given, this);
    return result;
  };
}

function noteShape(drawing, name, given) {
  if (drawing.shapes.length < MOST_CALLS)
    drawing.shapes.push([name, ...given.filter((value) => typeof value === "number")]);
}

function wipes(context, [x, y, width, height]) {
  const { a, d } = context.getTransform();
  return x <= 0 && y <= 0 && width * a >= context.canvas.width * 0.9 && height * d >= context.canvas.height * 0.9;
}

function noteText(drawing, [text, x, y], context) {
  if (drawing.texts.length >= MOST_CALLS) return;
  drawing.texts.push(String(text));
  // On a wordless load the two measures disagree, and a badge may be sized by either.
  const sizes = [plainMeasures.get(context.constructor).call(context, text), context.measureText(text)];
  const extents = sizes.map((size) => ({
    left: x - size.actualBoundingBoxLeft,
    right: x + size.actualBoundingBoxRight,
    top: y - size.actualBoundingBoxAscent,
    bottom: y + size.actualBoundingBoxDescent,
  }));
  const [name, left, top, width, height] = drawing.shapes.at(-1) ?? [];
  if (
    /rect$/i.test(name) &&
    extents.some((extent) => hugs({ left, top, right: left + width, bottom: top + height }, extent))
  )
    drawing.shapes.pop();
}

for (const type of [...PENS, window.Path2D]) {
  for (const name of [...SHAPE_CALLS, "strokeRect", "translate"])
    after(type, name, (drawing, given) => noteShape(drawing, name, given));
  for (const name of ["clearRect", "fillRect"]) {
    after(type, name, (drawing, given, context) => {
      if (wipes(context, given) && (name === "clearRect" || /^#/.test(context.fillStyle)))
        drawingByOwner.delete(context.canvas);
      else if (name === "fillRect") noteShape(drawing, name, given);
    });
  }
  for (const name of ["fillText", "strokeText"]) after(type, name, noteText);
  for (const name of ["fill", "stroke", "drawImage"]) {
    after(type, name, (drawing, given) => {
      const source = typeof given[0] === "object" && drawingByOwner.get(given[0]);
      if (name === "drawImage") noteShape(drawing, name, given);
      if (!source || source === drawing) return;
      for (const part of ["shapes", "texts"]) drawing[part] = drawing[part].concat(source[part]).slice(0, MOST_CALLS);
    });
  }
  after(type, "reset", (drawing, given, context) => drawingByOwner.delete(context.canvas));
}

for (const side of ["width", "height"]) {
  const property = Object.getOwnPropertyDescriptor(HTMLCanvasElement.prototype, side);
  Object.defineProperty(HTMLCanvasElement.prototype, side, {
    ...property,
    set(size) {
      drawingByOwner.delete(this);
      property.set.call(this, size);
    },
  });
}

// WebGL forgets its pixels once they are shown, unless asked to keep them.
const plainGetContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, options) {
  return plainGetContext.call(this, kind, /webgl/.test(kind) ? { ...options, preserveDrawingBuffer: true } : options);
};

export function pixelsOf(source) {
  try {
    if (source.toDataURL) return hashOf(source.toDataURL());
    const copy = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
    copy.getContext("2d").drawImage(source, 0, 0, 128, 128);
    return pixelsOf(copy);
  } catch {
    return null; // another origin's pixels cannot be read
  }
}

export function canvasData(canvas) {
  const drawing = drawingByOwner.get(canvas);
  if (!drawing?.texts.length) return [["shape", `pixels ${pixelsOf(canvas)}`]];
  const shapes = drawing.shapes.map((call) => call.map((part) => part.toFixed?.(1) ?? part).join(" "));
  return [
    ...[...new Set(shapes)].map((shape) => ["shape", shape]),
    ...[...new Set(drawing.texts)].map((text) => ["text", tidy(text)]),
  ];
}
