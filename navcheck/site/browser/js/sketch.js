// Where an SVG chart's shapes and words lie, in the chart's own units. Only a wordless load makes these sketches.

import { boxOf, styleOf } from "./dom.js";

const MOST_BACKDROPS = 4;

// The computed style spells any path in absolute commands.
function pathPoints(path) {
  const points = [];
  let [x, y] = [0, 0];
  for (const [, command, given] of (styleOf(path).d ?? "").slice("path(".length).matchAll(/([A-Z])([^A-Z"]*)/g)) {
    const numbers = given
      .trim()
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(Number);
    const pairs = { H: [numbers[0], y], V: [x, numbers[0]], A: numbers.slice(-2) }[command] ?? numbers;
    for (let at = 0; at + 1 < pairs.length; at += 2) {
      [x, y] = pairs.slice(at, at + 2);
      points.push({ x, y });
    }
  }
  return points;
}

function pointsOnScreen(shape) {
  const own = shape.points ? [...shape.points] : shape.localName === "path" ? pathPoints(shape) : [];
  const { left, top, right, bottom } = boxOf(shape);
  const toScreen = own.length && shape.getScreenCTM();
  return toScreen
    ? own.map(({ x, y }) => new DOMPoint(x, y).matrixTransform(toScreen))
    : [new DOMPoint(left, top), new DOMPoint(right, bottom)];
}

function isRectangle(shape) {
  const points = shape.localName === "path" ? pathPoints(shape) : [];
  return (
    shape.localName === "rect" ||
    (points.length >= 4 && ["x", "y"].every((axis) => new Set(points.map((point) => point[axis])).size === 2))
  );
}

// The rectangles that all the rest is drawn on need not be squeezed as it is: a pie stays round in a narrower one.
function withoutBackdrops(shapes) {
  const encloses = (outer, inner) =>
    outer.left <= inner.left && outer.right >= inner.right && outer.top <= inner.top && outer.bottom >= inner.bottom;
  const liesUnderTheRest = (shape, at) =>
    at < MOST_BACKDROPS &&
    isRectangle(shape) &&
    shapes.slice(at).every((later) => encloses(boxOf(shape), boxOf(later)));
  return shapes.slice(
    Math.max(
      0,
      shapes.findIndex((shape, at) => !liesUnderTheRest(shape, at)),
    ),
  );
}

export function sketchOf({ svg, shapes, words }) {
  const toChart = svg.getScreenCTM()?.inverse();
  const placed = (point) => {
    const { x, y } = point.matrixTransform(toChart);
    return [x, y].map((number) => Math.round(number * 100) / 100 || 0);
  };
  const middleOf = ({ left, top, width, height }) => new DOMPoint(left + width / 2, top + height / 2);
  return {
    points: withoutBackdrops(shapes).flatMap(pointsOnScreen).map(placed),
    words: words.map(([text, element]) => [text, placed(middleOf(boxOf(element)))[0]]),
  };
}
