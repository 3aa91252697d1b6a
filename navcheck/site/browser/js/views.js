// Brings the rest of a page into view: scrolls, unfolds sections and chooses tabs. Nothing else is pressed.

import { awaited, pause } from "./activity.js";
import { loadingMark } from "./busy.js";
import { atOneMoment, findAll, holds, nearest, parentOf, pathOf, styleOf, textOf, visible } from "./dom.js";
import { drawsWhenScrolled } from "./listeners.js";
import { product } from "./product.js";
import { TABLES } from "./tables.js";

export const TABS =
  "[role=tab], [data-bs-toggle=tab], [data-bs-toggle=pill], [data-toggle=tab], .tab-container > .tab, .bk-tab";
const CHOSEN_TAB = "[aria-selected=true], .active, .active > *, .tab--selected, .bk-active";
const TAB_LISTS = "[role=tablist], .nav, .tab-container, .bk-header";
export const FOLDS =
  ":is(button, [role=button])[aria-expanded=false]:not([aria-haspopup], [role=combobox], [role=tab], [data-bs-toggle=dropdown], [data-toggle=dropdown])";
const LOOKS_FOLDED =
  "[aria-controls], :is(h2, h3, h4, h5, h6, [role=heading]) > *, [class*=accordion i], [class*=collapse i], [class*=expander i]";
const SCROLL_PAUSE_MS = 40;

const pressed = new WeakSet();
const pressedByName = new Set();
let scrolledThisView = new WeakSet();

// The document, and any box that takes up most of the window and scrolls in its place.
function scrollers() {
  const isTall = (element) => element.scrollHeight > element.clientHeight + 40;
  const isPane = (element) =>
    element.clientHeight >= innerHeight * 0.6 && isTall(element) && /auto|scroll/.test(styleOf(element).overflowY);
  const panes = findAll("body, body *").filter(
    (element) => element !== document.scrollingElement && isPane(element) && !nearest(element, TABLES),
  );
  return [
    ...(document.scrollingElement && isTall(document.scrollingElement) ? [document.scrollingElement] : []),
    ...panes,
  ];
}

// Scrolls down a screen at a time, until the page changes, shows that it is loading, or ends. Returns whether it moved.
export async function scrollOn() {
  if (!drawsWhenScrolled()) return false;
  let [moved, changed] = [false, false];
  const watcher = new MutationObserver(() => (changed = true));
  watcher.observe(document, { childList: true, subtree: true });
  for (const pane of atOneMoment(scrollers).filter((one) => !scrolledThisView.has(one))) {
    while (!changed && !awaited.size) {
      const top = pane.scrollTop;
      pane.scrollTo({ top: top + pane.clientHeight * 0.9, behavior: "instant" });
      if (pane.scrollTop <= top) {
        scrolledThisView.add(pane);
        break;
      }
      moved = true;
      await Promise.race([new Promise(requestAnimationFrame), pause(10 * SCROLL_PAUSE_MS)]);
      await pause(SCROLL_PAUSE_MS);
      changed ||= !product.hooks.ready && Boolean(atOneMoment(() => loadingMark(product.notLoading)));
    }
  }
  watcher.disconnect();
  return moved || awaited.size > 0;
}

export function scrollBack() {
  if (drawsWhenScrolled()) for (const pane of atOneMoment(scrollers)) pane.scrollTo({ top: 0, behavior: "instant" });
}

// How tall the window must be to show the whole page.
export function fullHeight() {
  return innerHeight + Math.max(0, ...atOneMoment(scrollers).map((pane) => pane.scrollHeight - pane.clientHeight));
}

const listOf = (tab) => nearest(tab, TAB_LISTS) ?? parentOf(tab);

// Names a tab or a fold by its words and the tabs that it lies under, since a page may draw it anew after each press.
function nameOf(element, tabs) {
  const isOver = (tab) =>
    listOf(tab) !== listOf(element) && tab.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  const over = tabs.filter((tab) => tab.matches(CHOSEN_TAB) && isOver(tab));
  return [...over, element].map((one) => textOf(one) || one.getAttribute("aria-label") || "").join(" › ");
}

function mayBePressed(element, controls) {
  const link = nearest(element, "a[href]") ?? element.querySelector("a[href]");
  if (link && !/^#(?![/!])/.test(link.getAttribute("href"))) return false;
  if (element.matches(":disabled, [aria-disabled=true]") || (product.notData && nearest(element, product.notData)))
    return false;
  const submits = element.localName === "button" && element.form && element.type === "submit";
  return (
    !submits && visible(element) && !controls.some((control) => holds(control, element) || holds(element, control))
  );
}

function press(element) {
  const target = element.querySelector("a, button:not([aria-label])") ?? element;
  // Some libraries act when the button goes down.
  for (const type of ["mousedown", "mouseup"])
    target.dispatchEvent(new MouseEvent(type, { bubbles: true, composed: true }));
  target.click();
}

// A tab that turns out to load another document is a link, and is not followed.
function stayHere(event) {
  if (!event.destination.sameDocument) event.preventDefault();
}

// Opens the next folded section or tab whose key is not in `avoided`. Returns null when there is none, else the tab's
// name, which is empty for a fold, its key, and whether it is the last.
export function openNext(controls, avoided) {
  const next = atOneMoment(() => {
    const isOfThePage = (element) =>
      !nearest(element, `nav, [role=navigation], [role=banner], body > header, ${TABLES}`);
    const folded = findAll("details:not([open])").filter(
      (one) => !pressed.has(one) && isOfThePage(one) && mayBePressed(one.querySelector("summary") ?? one, controls),
    );
    if (folded.length) return { folded };
    const tabs = findAll(TABS).filter((tab) => mayBePressed(tab, controls));
    const keyOf = (element) => `${pathOf(element)} ${nameOf(element, tabs)}`;
    const note = (element) => pressed.add(element) && pressedByName.add(keyOf(element));
    tabs.filter((tab) => tab.matches(CHOSEN_TAB)).forEach(note);
    avoided.forEach((key) => pressedByName.add(key));
    const isNew = (element) => !pressed.has(element) && !pressedByName.has(keyOf(element));
    const [fold, ...laterFolds] = findAll(FOLDS).filter(
      (one) => one.matches(LOOKS_FOLDED) && isOfThePage(one) && mayBePressed(one, controls) && isNew(one),
    );
    // The last list of tabs first: it may lie under a tab of an earlier one.
    const waiting = tabs.filter(isNew);
    const element = fold ?? waiting.find((tab) => listOf(tab) === listOf(waiting.at(-1)));
    if (!element) return null;
    note(element);
    const isLast = !laterFolds.length && waiting.every((tab) => tab === element);
    return { element, name: fold ? "" : nameOf(element, tabs) || "a tab", key: keyOf(element), isLast };
  });
  if (!next) return null;
  window.navigation?.addEventListener("navigate", stayHere);
  scrollBack();
  scrolledThisView = new WeakSet();
  for (const details of next.folded ?? []) {
    pressed.add(details);
    // Sections that share a name close one another.
    details.removeAttribute("name");
    press(details.querySelector("summary") ?? details);
  }
  if (next.element) press(next.element);
  return { name: next.name ?? "", key: next.key ?? null, isLast: next.isLast ?? false };
}
