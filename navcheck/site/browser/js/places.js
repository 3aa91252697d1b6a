// The places outside the panels that a person can operate, with what each shows. One of them may be a control that has no label.

import { boxOf, findAll, hasNoInk, holds, nearest, parentOf, pathOf, showsText, textOf, tidy, visible } from "./dom.js";
import { HEADING } from "./figures.js";
import { CHOICES, FIELDS, hasOwnName } from "./names.js";

const PRESSED = "a[href], button, [role=button], [role=link], [role=tab], [role=option], [role=menuitem]";
const OPERATED = `${FIELDS}, ${PRESSED}`;
const STATES = ["aria-current", "aria-selected", "aria-pressed", "aria-checked", "data-state", "data-active"];
const [MOST_PLACES, LONGEST_TEXT, TALLEST_CHIP, DEEPEST_ITEM] = [600, 80, 60, 3];

// A place is one item of a list, such as the <li> around a link. Its marks are whatever may set it apart from the others.
function placeOf(element, text, options = []) {
  const within = [element];
  const isAlone = (box) => findAll(OPERATED, box).every((other) => holds(element, other));
  for (let box = parentOf(element); within.length <= DEEPEST_ITEM && box !== document.body && isAlone(box); ) {
    within.push(box);
    box = parentOf(box);
  }
  // With one item only, a list is known by the item's own role.
  const listed = within.findIndex((one) => one.matches("li, [role=listitem]"));
  const item = listed < 0 ? within.at(-1) : within[listed];
  const marks = within
    .slice(0, within.indexOf(item) + 1)
    .flatMap((one) => [
      ...one.classList,
      ...STATES.filter((name) => one.hasAttribute(name)).map((name) => `${name}=${one.getAttribute(name)}`),
    ]);
  return [`${pathOf(parentOf(item))} > ${item.localName} ${element.localName}`, text, marks, options];
}

function fieldPlace(field) {
  // A field with a label of its own says whose it is.
  if (field.matches(CHOICES) || hasOwnName(field) || hasNoInk(field) || !showsText(field)) return [];
  if (field.localName !== "select") return [placeOf(field, tidy(field.value))];
  const labels = (options) => [...options].slice(0, MOST_PLACES).map((option) => tidy(option.label));
  return labels(field.selectedOptions).map((text) => placeOf(field, text, labels(field.options)));
}

// Each place as [list, text, marks, options].
export function placesOutside(panels) {
  const operated = findAll(OPERATED)
    .filter((one) => !nearest(one, HEADING) && !panels.some((panel) => holds(panel, one)))
    .filter(visible)
    .slice(0, MOST_PLACES);
  // A chip is a text with a button in it.
  const boxes = [...new Set(operated.map(parentOf))].filter(
    (box) => box !== document.body && boxOf(box).height <= TALLEST_CHIP,
  );
  const wordsBeside = (box) => textOf(box, (inner) => inner.matches(OPERATED));
  return [
    ...operated.flatMap((one) =>
      one.matches(FIELDS) ? fieldPlace(one) : textOf(one) ? [placeOf(one, textOf(one))] : [],
    ),
    ...boxes.filter(wordsBeside).map((box) => placeOf(box, wordsBeside(box))),
  ].map(([list, text, ...rest]) => [list, text.slice(0, LONGEST_TEXT), ...rest]);
}
