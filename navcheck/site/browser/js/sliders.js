// The parts of a slider that are drawn around its thumbs. Its scale and its printed value are not data.

import { boxOf, findAll, parentOf, textOf } from "./dom.js";
import { LARGEST_THUMB_PIXELS, SLIDERS, thumbsBeside } from "./names.js";

const TALLEST_SLIDER = 80;
const NUMBER = /-?\d[\d,]*(\.\d+)?/g;

// The largest box around a thumb that holds nothing but numbers.
function trackOf(thumb) {
  const isBare = (box) =>
    boxOf(box).height <= TALLEST_SLIDER &&
    !/\p{L}{2}/u.test(textOf(box)) &&
    !findAll("table, canvas, svg, img", box).length;
  let track = thumb;
  while (parentOf(track) && parentOf(track) !== document.body && isBare(parentOf(track))) track = parentOf(track);
  return track;
}

// Such as "Units: 20 .. 60", just before the track.
function captionOf(track) {
  const before = track.previousElementSibling;
  const printed = before && /^[^:]{1,60}:(.{1,40})$/.exec(textOf(before))?.[1].match(NUMBER);
  const held = findAll(SLIDERS, track).map((thumb) => Number(thumb.getAttribute("aria-valuenow") ?? thumb.value));
  return printed && printed.map((text) => Number(text.replaceAll(",", ""))).join() === held.join() ? [before] : [];
}

export function sliderParts() {
  const aroundInputs = findAll("input[type=range]")
    .map(parentOf)
    .filter((box) => boxOf(box).width <= LARGEST_THUMB_PIXELS);
  const thumbs = [...findAll("[role=slider]:not(input)"), ...aroundInputs, ...findAll("input").flatMap(thumbsBeside)];
  return [...new Set(thumbs.map(trackOf))].flatMap((track) => [track, ...captionOf(track)]);
}
