// The signs by which a page says that it is still loading.

import { isAboutToLeave } from "./activity.js";
import { boxOf, findAll, nearest, visible } from "./dom.js";
import { drawsWhenScrolled } from "./listeners.js";
import { hasSocket, isInConversation, isOwedAnAnswer } from "./sockets.js";

const DECLARED = "[aria-busy=true], progress:indeterminate, [data-dash-is-loading=true], .recalculating";
const MAY_BE_A_SPINNER =
  "[role=progressbar]:not([aria-valuenow]), [class*=load i], [class*=spin i], [class*=skeleton i], [class*=shimmer i]";
const SPINNER_CLASS = /(?<!\b(not?|lazy|logo|hide)-)\b(loading|loader|spin|spinner|spinning|skeleton|shimmer)\b/i;
const BUSY_CLASS = /(?<!\bnot?-)\bbusy(\s|$)/i;
// "Loading" alone may be a shipment's status, and "Running total" a title.
const SAYS_LOADING =
  /^([⏳⌛]\ufe0f? ?)?((loading|fetching|connecting|calculating|computing)\b[^\d]{0,40}(…|\.\.\.)|(loading[,.]? )?please wait\b.{0,30})$|^[⏳⌛]\ufe0f?( ?loading)?$/iu;
const MAY_SAY_LOADING = /^(loading|fetching|running|please wait)\b.{0,30}$/im;
const SAYS_EMPTY = /\b(no|0) (\p{L}+ )?\p{L}*(data|s)\b|\bnothing\b/iu;

const classOf = (element) =>
  (element.getAttribute("class") ?? "").replace(/([a-z])([A-Z])/g, "$1-$2").replaceAll("_", "-");
const isEndless = (animation) =>
  animation.playState === "running" && animation.effect.getComputedTiming().endTime === Infinity;

function hasPictureOverIt(element) {
  return ["::before", "::after"].some((part) => {
    const { content, display, position, maskImage, backgroundImage } = getComputedStyle(element, part);
    return (
      content !== "none" &&
      display !== "none" &&
      /absolute|fixed/.test(position) &&
      /url\(/.test(maskImage + backgroundImage)
    );
  });
}

// A name alone is not enough: many pages keep an idle wrapper called "loading", or a bar that shows a share.
function isSpinner(element) {
  if (!element.matches("[role=progressbar]") && !SPINNER_CLASS.test(classOf(element))) return false;
  const isPicture =
    element.matches("img[src*='.gif'], img[src^='data:image/gif']") ||
    element.querySelector("animate, animateTransform");
  return Boolean(isPicture) || element.getAnimations({ subtree: true }).some(isEndless) || hasPictureOverIt(element);
}

// What is out of the window may be waiting to be scrolled to.
function hasHadItsTurn(element) {
  const { top, bottom } = boxOf(element);
  return !drawsWhenScrolled() || (bottom > 0 && (bottom <= innerHeight || top < innerHeight / 2));
}

const counts = (element, ignored) =>
  !(ignored && nearest(element, ignored)) && visible(element) && hasHadItsTurn(element);
const nameOf = (element) =>
  [element.localName + (element.id && `#${element.id}`), ...element.classList].slice(0, 5).join(".");

// The element that marks the page, or a part of it, as loading. Those within the selector `ignored` never do.
export function loadingMark(ignored) {
  const root = [document.documentElement, document.body].find(
    (one) => one && BUSY_CLASS.test(classOf(one)) && !(ignored && one.matches(ignored)),
  );
  return (
    root ??
    findAll(`${DECLARED}, ${MAY_BE_A_SPINNER}`).find(
      (one) => (one.matches(DECLARED) || isSpinner(one)) && counts(one, ignored),
    )
  );
}

// Each text that may stand where data is to come, with its element. One cell among many is data.
function notices({ controls, elements, content }) {
  const inPanel = ({ data }) => data.filter(([kind]) => kind === "text" || kind === "cell").map(([, text]) => text);
  const hasRows = ({ data }) => data.filter(([kind]) => kind === "cell").length > 1;
  return [
    ...content.parts.flatMap((part) =>
      (part.text ? [part.text] : hasRows(part) ? [] : inPanel(part)).map((text) => [text, part.element]),
    ),
    ...Object.entries(controls).flatMap(([name, readings]) =>
      readings.flatMap(({ items }) => items.map(({ text }) => [text, elements[name][0]])),
    ),
  ];
}

// Why this snapshot is of a page that is still loading, in words for a person, or null. Such a page is never judged.
export function whyStillLoading(snapshot, ignored) {
  const mark = loadingMark(ignored);
  if (mark) return `${nameOf(mark)} shows that it is still loading`;
  const notice = notices(snapshot).find(([text, element]) => SAYS_LOADING.test(text) && counts(element, ignored));
  if (notice) return `${nameOf(notice[1])} still says "${notice[0]}"`;
  const { parts, text } = snapshot.content;
  if (ignored && document.body?.matches(ignored)) return null;
  if (hasSocket() && !parts.length && !findAll("iframe, input, select, button").some(visible))
    return "it is blank, with a websocket open";
  const hasData =
    parts.some((part) => !part.text) || /\d/.test(text) || SAYS_EMPTY.test(text) || findAll("iframe").some(visible);
  return isOwedAnAnswer() && !hasData ? "it has no data, and its websocket has not answered" : null;
}

// Weaker signs, which sound pages may show for ever. An animation counts if it ends within `patience` milliseconds.
export function looksBusy(text, patience) {
  const moving = document
    .getAnimations()
    .some((animation) => animation.playState === "running" && animation.effect.getComputedTiming().endTime < patience);
  if (moving || isAboutToLeave() || isInConversation() || MAY_SAY_LOADING.test(text)) return true;
  return findAll("[aria-busy=true], [role=progressbar]:not([aria-valuenow])").some(visible);
}
