// Whether a page has left anything behind for the next page in its context.

function stored() {
  try {
    return JSON.stringify([{ ...localStorage }, { ...sessionStorage }, window.name]);
  } catch {
    return null; // a sandboxed frame has no storage
  }
}

const storedAtFirst = stored();

// Some pages save their state only as they are left, which is too late to be seen.
let savesOnLeaving = false;
const plainListen = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (type, ...rest) {
  savesOnLeaving ||= /^(beforeunload|unload|pagehide|visibilitychange)$/.test(type);
  return plainListen.call(this ?? window, type, ...rest);
};

async function hasStored() {
  if (savesOnLeaving || window.onbeforeunload || window.onunload || window.onpagehide || stored() !== storedAtFirst) return true;
  return (await indexedDB.databases()).length + ((await window.caches?.keys())?.length ?? 0) > 0;
}
