// What a person can see, through open shadow roots and slots.

export const tidy = (text) =>
  String(text ?? "")
    .replace(/[\u200b-\u200f\u202a-\u202e]/g, "")
    .replace(/\s+/g, " ")
    .trim();
export const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? null;

// Nothing on a page can change in the middle of one piece of work, so within it each answer is worked out once.
let memories = null;

export function atOneMoment(work) {
  memories = new Map();
  try {
    return work();
  } finally {
    memories = null;
  }
}

export function remembered(question) {
  return (node) => {
    if (!memories) return question(node);
    let answers = memories.get(question);
    if (!answers) memories.set(question, (answers = new Map()));
    let answer = answers.get(node);
    if (answer === undefined) answers.set(node, (answer = question(node)));
    return answer;
  };
}

export const styleOf = remembered((element) => getComputedStyle(element));
export const boxOf = remembered((element) => element.getBoundingClientRect());
const hasShadowRoots = remembered((root) => [...root.querySelectorAll("*")].some((element) => element.shadowRoot));

export function childrenOf(node) {
  const slotted = node.localName === "slot" ? node.assignedNodes() : [];
  if (slotted.length) return slotted;
  const children = [];
  for (let child = (node.shadowRoot ?? node).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function findAll(selector, root = document) {
  if (!hasShadowRoots(document)) return [...root.querySelectorAll(selector)];
  const found = [];
  const visit = (node) => {
    for (const child of childrenOf(node)) {
      if (child.nodeType !== Node.ELEMENT_NODE) continue;
      if (child.matches(selector)) found.push(child);
      visit(child);
    }
  };
  visit(root);
  return found;
}

export function nearest(node, selector) {
  while (node && !node.matches?.(selector)) node = parentOf(node);
  return node;
}

export function holds(outer, node) {
  while (node && node !== outer) node = parentOf(node);
  return node !== null;
}

const NEVER_DRAWN = new Set([
  "script",
  "style",
  "template",
  "noscript",
  "defs",
  "title",
  "desc",
  "metadata",
  "symbol",
  "clipPath",
  "mask",
  "marker",
  "pattern",
]);

const FAINTEST = 0.05;

// Its own, without that of the elements around it.
const opacityOf = remembered((element) => {
  const { opacity, filter } = styleOf(element);
  return opacity * (/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
});

// Whether nothing inside the element can be seen, judging by the element alone.
export const conceals = remembered((element) => {
  if (NEVER_DRAWN.has(element.localName)) return true;
  const style = styleOf(element);
  const { display } = style;
  if (display === "none" || opacityOf(element) < FAINTEST) return true;
  if (display === "contents") return false;
  if (element.checkVisibility && !element.checkVisibility()) return true;
  if (element === document.body || element === document.documentElement) return false;
  if (
    /^(inset\((50|100)%|(circle|ellipse)\(0(px|%)|polygon\((0(px|%),? ?)+\))/.test(style.clipPath) ||
    /^rect\(([01]px,? ?){4}\)$/.test(style.clip)
  )
    return true;
  if (style.overflow !== "visible" && isSpeck(boxOf(element))) return true;
  if (style.position === "static" && style.transform === "none") return false;
  const box = boxOf(element);
  if (!box.width || !box.height) return false;
  if (style.position === "fixed")
    return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  return isOffThePage(element, box);
});

// Above or to the left of where scrolling can reach. A page may scroll in a pane, and not in the window.
function isOffThePage(element, box) {
  let [right, bottom] = [box.right + scrollX, box.bottom + scrollY];
  for (let pane = parentOf(element); pane && (right <= 0 || bottom <= 0); pane = parentOf(pane)) {
    if (pane !== document.scrollingElement && /auto|scroll/.test(styleOf(pane).overflow))
      [right, bottom] = [right + pane.scrollLeft, bottom + pane.scrollTop];
  }
  return right <= 0 || bottom <= 0;
}

const isSpeck = (box) => box.width <= 1 || box.height <= 1;
export const isClear = (colour) => /^rgba\(.*, 0\)$/.test(colour);
export const showsText = remembered(
  (element) => styleOf(element).visibility === "visible" && parseFloat(styleOf(element).fontSize) >= 2,
);

export const visible = remembered((element) => {
  const own = styleOf(element);
  if (own.display === "contents") return childrenOf(element).some((child) => child.nodeType === 1 && visible(child));
  const box = boxOf(element);
  if (own.visibility !== "visible" || isSpeck(box)) return false;
  if (isOffThePage(element, box)) return false;
  let [scrollable, opacity] = [false, 1];
  for (let node = element; node; node = parentOf(node)) {
    const style = styleOf(node);
    opacity *= opacityOf(node);
    if (conceals(node) || opacity < FAINTEST) return false;
    if (node === element || node === document.body || node === document.documentElement) continue;
    scrollable ||= /auto|scroll/.test(style.overflow);
    if (!scrollable && /hidden|clip/.test(style.overflow) && style.display !== "contents") {
      const frame = boxOf(node);
      if (box.right <= frame.left || box.left >= frame.right || box.bottom <= frame.top || box.top >= frame.bottom)
        return false;
    }
  }
  return !covered(element, box);
});

// Under something opaque that is not part of it. A banner along an edge does not count: the page scrolls under it.
function covered(element, box) {
  const root = element.getRootNode();
  const stack = root.elementsFromPoint?.(box.left + box.width / 2, box.top + box.height / 2) ?? [];
  const depth = stack.findIndex((node) => holds(element, node));
  // An element that takes no clicks, as behind a modal dialog, is not in the stack.
  const above =
    depth >= 0
      ? stack.slice(0, depth)
      : stack.filter((node) => styleOf(node).position === "fixed" && !(styleOf(node).zIndex <= 0));
  return above.some((node) => {
    const style = styleOf(node);
    const cover = boxOf(node);
    if (holds(node, element) || !/^rgb\(/.test(style.backgroundColor) || style.opacity !== "1") return false;
    if (/fixed|sticky/.test(style.position) && cover.height < innerHeight * 0.8) return false;
    return cover.left <= box.left && cover.right >= box.right && cover.top <= box.top && cover.bottom >= box.bottom;
  });
}

export function hasNoInk(field) {
  const { color, backgroundColor, backgroundImage } = styleOf(field);
  return isClear(color) || (color === backgroundColor && backgroundImage === "none");
}

// The visible text in an element, but for that in descendants which `skips` accepts.
export function textOf(element, skips = () => false) {
  let text = "";
  const visit = (node) => {
    for (const child of childrenOf(node)) {
      if (child.nodeType === Node.TEXT_NODE) {
        if (showsText(node)) text += child.data;
      } else if (child.nodeType === Node.ELEMENT_NODE && !child.matches("select, textarea") && !skips(child)) {
        if (conceals(child)) continue;
        const gap = /^(inline|contents)$/.test(styleOf(child).display) && child.localName !== "br" ? "" : " ";
        text += gap;
        visit(child);
        text += gap;
      }
    }
  };
  visit(element);
  return tidy(text);
}

// A CSS selector for the element, by the places of its ancestors. Ids are left out, since many pages make theirs up.
export function pathOf(element) {
  const steps = [];
  for (let node = element; node && node !== document.body; node = parentOf(node)) {
    const alike = [...(node.parentNode?.children ?? [])].filter((other) => other.localName === node.localName);
    steps.unshift(`${CSS.escape(node.localName)}:nth-of-type(${alike.indexOf(node) + 1})`);
  }
  return ["body", ...steps].join(" > ");
}

export function hashOf(text) {
  let [low, high] = [0x811c9dc5, 0x1b873593];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high + text.charCodeAt(at), 0x85ebca6b) ^ (high >>> 13);
  }
  return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
}

// A box that fits a piece of text closely is that text's background, and its size says nothing of the data.
// Pages often guess that size from the number of letters, so in a wide font the text overflows it.
export function hugs(box, text) {
  const [width, height] = [text.right - text.left, text.bottom - text.top];
  const across = Math.min(box.right, text.right) - Math.max(box.left, text.left);
  const down = Math.min(box.bottom, text.bottom) - Math.max(box.top, text.top);
  return (
    across >= width * 0.5 &&
    down >= height * 0.6 &&
    box.right - box.left <= width * 2 + 48 &&
    box.bottom - box.top <= height + 28
  );
}
