// What a person can see, through open shadow roots and slots.

const tidy = (text) => String(text ?? "").replace(/[\u200b-\u200f\u202a-\u202e]/g, "").replace(/\s+/g, " ").trim();
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? null;

function childrenOf(node) {
  if (node.shadowRoot) return node.shadowRoot.childNodes;
  const slotted = node.localName === "slot" ? node.assignedNodes() : [];
  return slotted.length ? slotted : node.childNodes;
}

function findAll(selector, root = document) {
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

function nearest(node, selector) {
  while (node && !node.matches?.(selector)) node = parentOf(node);
  return node;
}

function holds(outer, node) {
  while (node && node !== outer) node = parentOf(node);
  return node !== null;
}

const NEVER_DRAWN = new Set(["script", "style", "template", "noscript", "defs", "title", "desc", "metadata", "symbol", "clipPath", "mask", "marker", "pattern"]);

// Whether nothing inside the element can be seen, judging by the element alone.
function conceals(element, style) {
  if (NEVER_DRAWN.has(element.localName) || style.display === "none" || Number(style.opacity) < 0.05) return true;
  if (style.display === "contents") return false;
  if (element.checkVisibility && !element.checkVisibility()) return true;
  if (element === document.body || element === document.documentElement) return false;
  if (/^inset\((50|100)%/.test(style.clipPath) || /^rect\(([01]px,? ?){4}\)$/.test(style.clip)) return true;
  const box = element.getBoundingClientRect();
  if (style.overflow !== "visible" && (box.width <= 1 || box.height <= 1)) return true;
  if (style.position === "static" && style.transform === "none") return false;
  if (!box.width || !box.height) return false;
  if (style.position === "fixed") return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  return box.right + scrollX <= 0 || box.bottom + scrollY <= 0;
}

const isClear = (colour) => /^rgba\(.*, 0\)$/.test(colour);
const showsText = (style) => style.visibility === "visible" && parseFloat(style.fontSize) >= 2;

function visible(element) {
  const own = getComputedStyle(element);
  if (own.display === "contents") return [...childrenOf(element)].some((child) => child.nodeType === 1 && visible(child));
  const box = element.getBoundingClientRect();
  if (own.visibility !== "visible" || box.width <= 1 || box.height <= 1) return false;
  if (box.right + scrollX <= 0 || box.bottom + scrollY <= 0) return false;
  let scrollable = false;
  for (let node = element; node; node = parentOf(node)) {
    const style = getComputedStyle(node);
    if (conceals(node, style)) return false;
    if (node === element || node === document.body || node === document.documentElement) continue;
    scrollable ||= /auto|scroll/.test(style.overflow);
    if (!scrollable && /hidden|clip/.test(style.overflow) && style.display !== "contents") {
      const frame = node.getBoundingClientRect();
      if (box.right <= frame.left || box.left >= frame.right || box.bottom <= frame.top || box.top >= frame.bottom) return false;
    }
  }
  return !covered(element, box);
}

// Under something opaque that is not part of it. A banner along an edge does not count: the page scrolls under it.
function covered(element, box) {
  const root = element.getRootNode();
  const stack = root.elementsFromPoint?.(box.left + box.width / 2, box.top + box.height / 2) ?? [];
  const depth = stack.findIndex((node) => holds(element, node));
  return stack.slice(0, Math.max(depth, 0)).some((node) => {
    const style = getComputedStyle(node);
    const cover = node.getBoundingClientRect();
    if (holds(node, element) || !/^rgb\(/.test(style.backgroundColor) || style.opacity !== "1") return false;
    if (/fixed|sticky/.test(style.position) && cover.height < innerHeight * 0.8) return false;
    return cover.left <= box.left && cover.right >= box.right && cover.top <= box.top && cover.bottom >= box.bottom;
  });
}

// The visible text in an element, but for that in descendants which `skips` accepts.
function textOf(element, skips = () => false) {
  let text = "";
  const visit = (node, style) => {
    for (const child of childrenOf(node)) {
      if (child.nodeType === Node.TEXT_NODE) {
        if (showsText(style)) text += child.data;
      } else if (child.nodeType === Node.ELEMENT_NODE && !child.matches("select, textarea") && !skips(child)) {
        const childStyle = getComputedStyle(child);
        if (conceals(child, childStyle)) continue;
        const gap = /^(inline|contents)$/.test(childStyle.display) && child.localName !== "br" ? "" : " ";
        text += gap;
        visit(child, childStyle);
        text += gap;
      }
    }
  };
  visit(element, getComputedStyle(element));
  return tidy(text);
}

function hashOf(text) {
  let [low, high] = [0x811c9dc5, 0x1b873593];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high + text.charCodeAt(at), 0x85ebca6b) ^ (high >>> 13);
  }
  return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
}

// A box that fits a piece of text closely is that text's background, and its size says nothing of the data.
// Pages often guess that size from the number of letters, so in a wide font the text overflows it.
function hugs(box, text) {
  const [width, height] = [text.right - text.left, text.bottom - text.top];
  const across = Math.min(box.right, text.right) - Math.max(box.left, text.left);
  const down = Math.min(box.bottom, text.bottom) - Math.max(box.top, text.top);
  return across >= width * 0.5 && down >= height * 0.6 && box.right - box.left <= width * 2 + 48 && box.bottom - box.top <= height + 28;
}
