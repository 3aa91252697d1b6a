// The kinds of event that the page has asked to hear of.

const listenedFor = new Set();

const plainListen = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (type, ...rest) {
  listenedFor.add(type);
  return plainListen.call(this ?? window, type, ...rest);
};

const plainObserve = IntersectionObserver.prototype.observe;
IntersectionObserver.prototype.observe = function (element) {
  listenedFor.add("intersection");
  return plainObserve.call(this, element);
};

export const listensFor = (...types) => types.some((type) => listenedFor.has(type) || window[`on${type}`]);
export const drawsWhenScrolled = () =>
  listensFor("scroll", "scrollend", "intersection") ||
  Boolean(document.querySelector("[loading=lazy], [style*=content-visibility]"));
