// What a control shows.

import {
  boxOf,
  findAll,
  hasNoInk,
  holds,
  nearest,
  parentOf,
  showsText,
  styleOf,
  textOf,
  tidy,
  visible,
} from "./dom.js";
import {
  CHOICES,
  CONTROLS,
  FIELDS,
  GROUPS,
  LISTS,
  SLIDERS,
  TALLEST_FIELD,
  controlsFor,
  labelsOf,
  namesOf,
  seen,
  standIn,
  thumbsBeside,
} from "./names.js";
import { callHook } from "./product.js";

const ENTRIES = `:is(${FIELDS}):not(${CHOICES}), [role=slider], [role=spinbutton], [role=combobox], [role=listbox], [role=textbox], [role=searchbox], [aria-haspopup]`;
const MORE = /^(\+ ?\d+( more| others?)? ?(\.\.\.|…)?|(and )?\d+ (more|others?)|\d+( of \d+)?( \p{L}+)? selected)$/iu;
const COUNT = /^(\d+)( of \d+)?( \p{L}+)? selected$/iu;
const ENDS_IN_MORE = /[, ]+\(?(\+ ?\d+( more| others?)?|and \d+ (more|others?))\)?$/i;
const CHIP_CLASS =
  /(^|[\s_-])(chip|tag|token|pill|multi-?value|single-?value|value[_-]+item|selection[_-]+(item|choice))(?![a-rt-z])/i;
const TALLEST_SELECT = 60;
const ONLY_SYMBOLS = /^[×✕✖⨯▾▼▴▲⌄⌃˅⏷\s]*$/;

const isOn = (element) =>
  element.localName === "input"
    ? element.checked
    : ["aria-checked", "aria-selected", "aria-pressed"].some((name) => element.getAttribute(name) === "true");
const heldValue = (element) =>
  element.getAttribute("data-value") ?? (element.hasAttribute("value") ? element.getAttribute("value") : null);
const isRemover = (element) =>
  element.matches("button, [role=button], a, svg, i, span") &&
  (/^(remove|delete|clear|close|deselect)\b/i.test(element.getAttribute("aria-label") ?? element.title ?? "") ||
    /^[×✕✖⨯]$/.test(tidy(element.textContent)) ||
    (element.localName === "button" && /^(x|remove|clear)$/i.test(tidy(element.textContent))));
const isOrnament = (element) =>
  isRemover(element) ||
  element.matches("svg, [role=listbox], [role=menu], [class*=placeholder i], [class*=material-icons]") ||
  (element.textContent !== "" && ONLY_SYMBOLS.test(element.textContent) && tidy(element.textContent) !== "");

function choiceItem(element) {
  const label = labelsOf(element).find(visible);
  const text = label
    ? textOf(label)
    : textOf(element, isRemover) || namesOf(element)[0] || tidy(element.nextSibling?.textContent);
  return { text, value: heldValue(element) };
}

function readChoices(choices, variable) {
  if (choices.length === 1 && variable.type === "boolean" && !choices[0].matches("[type=radio], [role=radio]")) {
    const mixed = choices[0].indeterminate || choices[0].getAttribute("aria-checked") === "mixed";
    return { items: mixed ? [] : [{ text: String(isOn(choices[0])) }] };
  }
  const on = choices.filter(isOn);
  // A ticked box that nobody can see is part of the scope all the same.
  return { items: on.filter(seen).map(choiceItem), complete: on.every(seen), options: choices.map(choiceItem) };
}

function readSelect(select) {
  const item = (option) => ({ text: tidy(option.label), value: option.value });
  // Something else may be drawn in place of its letters.
  if (hasNoInk(select)) return { items: [], complete: false };
  return {
    items: [...select.selectedOptions].map(item),
    options: [...select.options].filter((option) => !option.disabled).map(item),
  };
}

function readSlider(slider) {
  const now = slider.getAttribute("aria-valuenow") ?? slider.value;
  const bounds = [
    slider.getAttribute("aria-valuemin") ?? (slider.min || "0"),
    slider.getAttribute("aria-valuemax") ?? (slider.max || "100"),
  ];
  return {
    items: [{ text: slider.getAttribute("aria-valuetext") ?? now ?? textOf(slider), value: now }],
    options: bounds.map((text) => ({ text })),
  };
}

// A slider with no roles. What its input holds counts only if each number is printed at its thumb.
function readDrawnSlider(input, thumbs) {
  const field = parentOf(input);
  const held = input.value.split(/[;,]/).map(tidy);
  const printed = findAll("*", field).filter((one) => !one.children.length && visible(one));
  const isAt = (thumb, one) => boxOf(one).left < boxOf(thumb).right && boxOf(one).right > boxOf(thumb).left;
  const numbersAt = (thumb) =>
    printed
      .filter((one) => isAt(thumb, one))
      .flatMap(
        (one) =>
          textOf(one)
            .replace(/(?<=\d)[, ](?=\d{3}\b)/g, "")
            .match(/(?<!\d)-?\d+(\.\d+)?/g) ?? [],
      );
  const isShown =
    held.length === thumbs.length &&
    held.every((value, at) => value && numbersAt(thumbs[at]).map(Number).includes(Number(value)));
  const options = [input.min || input.dataset.min, input.max || input.dataset.max]
    .filter(Boolean)
    .map((text) => ({ text }));
  return {
    element: boxOf(field).height > TALLEST_FIELD ? input : field,
    items: isShown ? held.map((text) => ({ text })) : [],
    complete: isShown,
    options,
  };
}

// The largest box around a control that holds no other control and no data.
function fieldAround(element) {
  let field = element;
  for (let depth = 0; depth < 5; depth++) {
    const outer = parentOf(field);
    if (!outer || outer.matches("body, main, header, nav, aside") || boxOf(outer).height > TALLEST_FIELD) break;
    const strangers = findAll(`${ENTRIES}, ${CHOICES}, table, canvas, h1, h2, h3`, outer).filter(
      (other) => !holds(element, other) && !holds(other, element),
    );
    if (strangers.some((other) => visible(other) && !other.matches("[role=listbox], button[aria-haspopup]"))) break;
    field = outer;
  }
  return field;
}

// One of a row of like elements that a style sheet separates, as with commas.
function isListed(element) {
  const alike = [element.previousElementSibling, element.nextElementSibling].filter(
    (other) => other?.localName === element.localName && other.className === element.className,
  );
  const isSeparated = (one) =>
    ["::before", "::after"].some((part) => /^"\s*[,;·|]\s*"$/.test(getComputedStyle(one, part).content));
  return alike.length > 0 && [element, ...alike].some(isSeparated);
}

function chipsIn(field) {
  const marked = findAll("*", field).filter((element) => {
    if (element.matches(`${FIELDS}, label`) || isRemover(element) || !visible(element)) return false;
    if (nearest(element, "[role=listbox], [role=menu]")) return false;
    const named = CHIP_CLASS.test(
      (element.getAttribute("class") ?? "")
        .replace(/([a-z])([A-Z])/g, "$1-$2")
        .replace(/(multi|single)-Value/gi, "$1value"),
    );
    const besideTheInput = element.matches(
      `[data-value]:not(button, a):has(~ input:is([role=combobox], [type=text], [type=search]))`,
    );
    return (
      named ||
      besideTheInput ||
      element.matches("li, [role=listitem], [data-tag], [data-tag-index]") ||
      [...element.children].some(isRemover) ||
      isListed(element)
    );
  });
  const withText = marked.filter((element) => !findAll(FIELDS, element).length && textOf(element, isOrnament));
  return withText.filter((element) => !withText.some((other) => other !== element && holds(element, other)));
}

function readChips(field, labels) {
  const chips = chipsIn(field).filter((chip) => !labels.includes(chip));
  const items = chips.map((chip) => ({ text: textOf(chip, isOrnament), value: chip.getAttribute("data-value") }));
  const rest = textOf(
    field,
    (element) =>
      chips.includes(element) ||
      (labels.includes(element) && !holds(element, field) && !findAll(CONTROLS, element).length) ||
      isOrnament(element),
  );
  const values = items.filter((item) => !MORE.test(item.text));
  // "2 selected" beside two values hides nothing.
  const hidesSome = (text) => MORE.test(text) && !(values.length && Number(COUNT.exec(text)?.[1]) === values.length);
  const more = findAll("*", field).some(
    (element) => !element.children.length && hidesSome(tidy(element.textContent)) && visible(element),
  );
  return { items: values, complete: !more, rest };
}

// A widget or a plain element that shows its value as text or as chips.
function readDisplay(element, labels) {
  const { items, complete, rest } = readChips(element, labels);
  if (items.length) return { items, complete };
  const text = rest.replace(/\s*[▾▼▴▲⌄⌃˅⏷]$/, "");
  if (MORE.test(text)) return { items: [], complete: false };
  const shown = text.replace(ENDS_IN_MORE, "");
  return {
    items: shown ? [{ text: shown, value: element.getAttribute("data-value") }] : [],
    complete: complete && shown === text,
  };
}

// The box that a person takes for the select, when its search input is bare and lies inside that box or over it.
function frameOf(input, field) {
  const isFramed = (element) =>
    parseFloat(styleOf(element).borderBottomWidth) > 0 || styleOf(element).boxShadow !== "none";
  if (!input.matches("[role=combobox], [aria-autocomplete], [aria-haspopup]") || isFramed(input)) return null;
  if (styleOf(input).position === "absolute" && holds(field, parentOf(input)) && textOf(parentOf(input)))
    return parentOf(input);
  for (let box = parentOf(input); holds(field, box) && boxOf(box).height <= TALLEST_SELECT; box = parentOf(box)) {
    if (isFramed(box)) return box;
  }
  return null;
}

function readInput(input, variable) {
  const typed = showsText(input) && !hasNoInk(input) && visible(input) ? tidy(input.value) : "";
  const options = [...(input.list?.options ?? [])].map((option) => ({ text: option.value }));
  if (MORE.test(typed)) return { items: [], complete: false };
  const thumbs = typed || variable.type === "string" ? [] : thumbsBeside(input);
  if (thumbs.length) return readDrawnSlider(input, thumbs);
  if (typed || variable.isRange || !/^(text|search)$/.test(input.type)) return { items: [{ text: typed }], options };
  const field = fieldAround(input);
  const { items, complete, rest } = readChips(field, labelsOf(input));
  const frame = !items.length && frameOf(input, field);
  const framed = frame && readDisplay(frame, labelsOf(input));
  if (framed?.items?.length) return { ...framed, element: frame, options };
  return {
    element: items.length || !visible(input) ? field : input,
    items,
    complete,
    options,
    beside: items.length ? "" : rest,
  };
}

function readEntry(element, variable) {
  if (element.localName === "select") return readSelect(element);
  if (element.matches("input[type=range], [role=slider], [role=spinbutton]:not(input)")) return readSlider(element);
  if (element.matches("input, textarea")) return readInput(element, variable);
  if (element.matches("[role=listbox]")) return readChoices(findAll("[role=option]", element), { type: "string" });
  const chosen =
    element.getAttribute("aria-expanded") === "false" ? findAll("[role=option]", element).filter(visible) : [];
  if (chosen.length) return { items: chosen.filter(isOn).map(choiceItem) };

  const reading = readDisplay(element, labelsOf(element));
  const inner = findAll(FIELDS, element).find(seen);
  if (inner && !reading.items.length) return readEntry(inner, variable);
  const popup = element.getRootNode().getElementById(element.getAttribute("aria-controls") ?? "");
  const options = popup
    ? findAll("[role=option]", popup).map((option) => ({ text: tidy(option.textContent), value: heldValue(option) }))
    : [];
  if (!reading.items.length && reading.complete) {
    const field = fieldAround(element);
    const beside = readChips(field, labelsOf(element));
    if (beside.items.length) return { ...beside, element: field, options };
  }
  return { ...reading, options };
}

// A date typed in parts: year, month and day are each a spin button.
function readSegments(segments) {
  const dates = [];
  for (const segment of segments) {
    const part = /year|month|day/i
      .exec(segment.getAttribute("data-type") ?? segment.getAttribute("aria-label") ?? "")?.[0]
      .toLowerCase();
    if (!part) return null;
    if (!dates.length || part in dates.at(-1)) dates.push({});
    dates.at(-1)[part] = /^\d+$/.test(textOf(segment))
      ? textOf(segment).padStart(2, "0")
      : segment.getAttribute("aria-valuenow")?.padStart(2, "0");
  }
  return {
    items: dates.map(({ year, month, day }) => ({ text: year && month && day ? `${year}-${month}-${day}` : "" })),
  };
}

// A range may be shown twice, by two thumbs and by two boxes, which must then agree.
function readEnds(entries, readings) {
  const ofKind = (isSlider) => readings.filter((_, at) => entries[at].matches(SLIDERS) === isSlider);
  const pairs = readings.length === 2 ? [readings] : [ofKind(true), ofKind(false)];
  if (pairs.some(({ length }) => length !== 2)) return null;
  const [ends, others = ends] = pairs.map((pair) => pair.map(({ items }) => items[0] ?? { text: "" }));
  const isSame = (one, other) =>
    one.text === other.text || (other.text !== "" && Number(one.value ?? one.text) === Number(other.text));
  if (!ends.every((end, at) => isSame(end, others[at]))) return { items: [], complete: false };
  return {
    items: ends,
    complete: pairs[0].every(({ complete }) => complete !== false),
    options: pairs[0].flatMap(({ options }) => options ?? []),
  };
}

// One control, made of these elements.
function readControl(elements, variable) {
  const within = (selector) => [
    ...new Set(elements.flatMap((element) => (element.matches(selector) ? [element] : findAll(selector, element)))),
  ];
  const element = elements.length > 1 ? parentOf(elements[0]) : elements[0];
  const marked = (reading) => ({ element, parts: elements, complete: true, ...reading });
  const segments = within("[role=spinbutton]").filter(visible);
  const dates = segments.length >= 3 && readSegments(segments);
  if (dates) return marked(dates);
  const choices = elements[0].matches(ENTRIES) ? [] : within(CHOICES);
  if (choices.some(seen)) return marked(readChoices(choices, variable));
  const all = within(ENTRIES).filter((entry) => standIn(entry) === entry);
  let entries = all.filter((entry) => !all.some((other) => other !== entry && holds(other, entry)));
  // A range picker may hold both its inputs in the box that opens its calendar.
  const inputsOf = (entry) => findAll(FIELDS, entry).filter(seen);
  if (variable.isRange)
    entries = entries.flatMap((entry) => (inputsOf(entry).length === 2 ? inputsOf(entry) : [entry]));
  if (entries.some((entry) => entry.matches(FIELDS)))
    entries = entries.filter((entry) => entry.matches(`${FIELDS}, [role=slider]`));
  const readings = entries.map((entry) => readEntry(entry, variable));
  if (!readings.length) {
    const texts = elements.map((one) => readDisplay(one, labelsOf(one)));
    return marked({ items: texts.flatMap(({ items }) => items), complete: texts.every(({ complete }) => complete) });
  }
  if (readings.length === 1) return marked(readings[0]);
  const ends = variable.isRange && readEnds(entries, readings);
  if (ends) return marked(ends);
  // Several fields for one value, such as a slider and its number box, must agree.
  const given = readings.filter(({ items }) => items.some(({ text }) => text));
  const agree =
    new Set(given.map(({ items }) => JSON.stringify(items.map(({ text, value }) => value ?? text)))).size <= 1;
  return marked(agree ? (given[0] ?? readings[0]) : { items: [], complete: false });
}

export function readVariables(variables) {
  // An outline around a field may be a fieldset that repeats its name. A label may point at a plain box of controls.
  const kinds = `${CONTROLS}, :is(${GROUPS}):not([aria-hidden=true]), ${LISTS}, button`;
  const boxes = findAll("label[for]").map((label) => label.getRootNode().getElementById(label.htmlFor));
  const elements = new Set([...findAll(kinds), ...boxes.filter((box) => box?.querySelector(CONTROLS))]);
  const named = [...elements].map((element) => ({ element, names: namesOf(element) }));
  const isControl = ({ element }) =>
    !element.matches("button") || element.matches(`${CONTROLS}, [aria-expanded]`) || labelsOf(element).length > 0;
  const candidates = named.filter(isControl);
  return Object.fromEntries(
    variables.map((variable) => {
      const tools = { visible, text: textOf, read: (element) => readControl([element], variable) };
      const own = variable.selector ? null : callHook("control", variable, tools);
      if (own) return [variable.name, visible(own.element) ? [{ complete: true, ...own }] : []];
      const controls = controlsFor(variable, candidates).filter((parts) => parts.some(seen));
      return [variable.name, controls.map((parts) => readControl(parts, variable))];
    }),
  );
}
