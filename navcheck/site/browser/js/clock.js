// Moves a page's clock on, so that a refresh which is minutes away happens at once.

const HORIZON_MS = 5 * 60 * 1000;
// Shorter timers drive animations. One of a second may count down to a refresh.
const SHORTEST_MS = 1000;
const MOST_RUNS = 1500;

export const plainTimeout = window.setTimeout.bind(window);
const plainClear = window.clearTimeout.bind(window);
const plainNow = performance.now.bind(performance);
// By id: `{ run, delay, repeats, due }`.
const pending = new Map();
let [skipped, requests] = [0, 0];

const now = () => plainNow() + skipped;

for (const [name, repeats] of [
  ["setTimeout", false],
  ["setInterval", true],
]) {
  const schedule = window[name];
  window[name] = function (callback, delay, ...rest) {
    if (!(delay >= SHORTEST_MS && delay <= HORIZON_MS)) return schedule.call(window, callback, delay, ...rest);
    const run = () => {
      if (!repeats) pending.delete(id);
      return typeof callback === "function" ? callback.apply(window, rest) : window.eval(String(callback));
    };
    const id = schedule.call(window, run, delay);
    pending.set(id, { run, delay: Number(delay), repeats, due: now() + Number(delay) });
    return id;
  };
}

for (const name of ["clearTimeout", "clearInterval"]) {
  window[name] = (id) => {
    pending.delete(id);
    plainClear(id);
  };
}

for (const [owner, name] of [
  [window, "fetch"],
  [XMLHttpRequest.prototype, "send"],
  [WebSocket.prototype, "send"],
  [Navigator.prototype, "sendBeacon"],
]) {
  owner[name] = new Proxy(owner[name], {
    apply(send, self, given) {
      requests += 1;
      return Reflect.apply(send, self, given);
    },
  });
}

// Where the page's refresh tag leads within the horizon, or null.
function refreshTarget() {
  const [, seconds, url = ""] =
    /^\s*([\d.]+)\s*(?:[;,]\s*(?:url\s*=\s*)?["']?([^"']*))?/i.exec(
      document.querySelector("meta[http-equiv=refresh i]")?.content,
    ) ?? [];
  if (!(seconds * 1000 <= HORIZON_MS)) return null;
  if (!url) return location.href;
  return URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI).href : null;
}

export const hasTimers = () => pending.size > 0 || Boolean(refreshTarget());

function shiftTheClocks() {
  const dateNow = Date.now;
  performance.now = now;
  Date.now = () => dateNow() + Math.round(skipped);
  window.Date = new Proxy(Date, {
    construct: (type, given, subtype) => Reflect.construct(type, given.length ? given : [Date.now()], subtype),
  });
}

// Lets promises and frameworks go on, with none of the delay that nested timers get.
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resume) => {
    port1.onmessage = resume;
    port2.postMessage(null);
  });
}

// Runs the timers of the next five minutes, in order.
export async function skipAhead() {
  const end = now() + HORIZON_MS;
  let isLeaving = false;
  window.navigation?.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    // Another page may be the one that signs an idle user out.
    if (new URL(event.destination.url).pathname === location.pathname) isLeaving = true;
    else event.preventDefault();
  });
  shiftTheClocks();
  for (let runs = 0; runs < MOST_RUNS && !isLeaving; runs++) {
    const [id, timer] = [...pending].sort(([, one], [, other]) => one.due - other.due)[0] ?? [];
    if (!timer || timer.due > end) break;
    const [others, sent] = [new Set(pending.keys()), requests];
    others.delete(id);
    skipped += Math.max(0, timer.due - now());
    timer.due = now() + timer.delay;
    if (!timer.repeats) plainClear(id);
    try {
      timer.run();
    } catch (error) {
      reportError(error);
    }
    await nextTask();
    // A poll runs once: five minutes of its requests at one time would flood the server.
    if (requests > sent) for (const own of pending.keys()) if (!others.has(own)) pending.delete(own);
  }
  if (!isLeaving && refreshTarget()) location.replace(refreshTarget());
}
