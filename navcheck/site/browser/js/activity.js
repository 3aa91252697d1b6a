// Work that a page has begun and not finished: short timers, drawing done in slices, and sockets or workers that have yet to speak.

import { plainTimeout } from "./clock.js";
import { follow } from "./sockets.js";

const LONGEST_AWAITED_MS = 3000;
// A timer that has come round this often, one after another, is a clock or a poll.
const ROUNDS_OF_POLLING = 2;
const LONGEST_THROTTLE_MS = 500;

export const pause = (ms) => new Promise((resume) => plainTimeout(resume, ms));
export const awaited = new Set();
const roundsByCaller = new Map();
const delaysByCaller = new Map();
// Short timers that look like a poll's but for their changing delay. React shows lazy components after such a one.
const throttles = new Set();
let lastSlice = -Infinity;

// Frameworks draw in slices, and post themselves a message to go on. Nothing shows until the last slice is done.
const plainPost = MessagePort.prototype.postMessage;
MessagePort.prototype.postMessage = function (...given) {
  lastSlice = performance.now();
  return plainPost.apply(this, given);
};

export const hasWorkedSince = (time) => lastSlice >= time || throttles.size > 0;

function callerOf() {
  const frames = String(new Error().stack)
    .split("\n")
    .filter((line) => /:\d+/.test(line));
  // The first two frames are ours. Two more tell apart the callers of a shared sleep().
  return frames.slice(2, 4).join();
}

// For a timer whose callback cannot be wrapped.
function awaitOnce(caller, delay) {
  const round = roundsByCaller.get(caller) ?? 0;
  if (round >= ROUNDS_OF_POLLING || delay > LONGEST_AWAITED_MS) return;
  const id = plainTimeout(() => {
    roundsByCaller.set(caller, round + 1);
    awaited.delete(id);
  }, delay);
  awaited.add(id);
}

// A refresh that leads elsewhere is a timer too. One that loads the same address again is a poll.
export function isAboutToLeave() {
  const [, seconds, url] =
    /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(
      document.querySelector("meta[http-equiv=refresh i]")?.content,
    ) ?? [];
  return (
    seconds * 1000 <= LONGEST_AWAITED_MS &&
    URL.canParse(url, document.baseURI) &&
    new URL(url, document.baseURI).href !== location.href
  );
}

if (window.Scheduler) {
  const post = Scheduler.prototype.postTask;
  Scheduler.prototype.postTask = function (callback, options) {
    if (options?.delay) awaitOnce(callerOf(), options.delay);
    return post.call(this, callback, options);
  };
}

for (const [name, repeats] of [
  ["setTimeout", false],
  ["setInterval", true],
]) {
  const schedule = window[name];
  window[name] = function (callback, delay, ...rest) {
    if (delay > LONGEST_AWAITED_MS) return schedule.call(window, callback, delay, ...rest);
    const caller = callerOf();
    if (typeof callback !== "function") {
      awaitOnce(caller, delay);
      return schedule.call(window, callback, delay, ...rest);
    }
    let round = repeats ? 0 : (roundsByCaller.get(caller) ?? 0);
    const id = schedule.call(
      window,
      function (...given) {
        round += 1;
        throttles.delete(id);
        if (!repeats) roundsByCaller.set(caller, Math.max(round, roundsByCaller.get(caller) ?? 0));
        if (!repeats || round >= ROUNDS_OF_POLLING) awaited.delete(id);
        return callback.apply(this, given);
      },
      delay,
      ...rest,
    );
    if (round < ROUNDS_OF_POLLING) awaited.add(id);
    else if (delay <= LONGEST_THROTTLE_MS && delay !== delaysByCaller.get(caller)) throttles.add(id);
    delaysByCaller.set(caller, delay);
    return id;
  };
}

for (const name of ["clearTimeout", "clearInterval"]) {
  const cancel = window[name];
  window[name] = (id) => {
    awaited.delete(id);
    throttles.delete(id);
    cancel.call(window, id);
  };
}

for (const name of ["WebSocket", "EventSource", "Worker"]) {
  if (!window[name]) continue;
  window[name] = new Proxy(window[name], {
    construct(type, given, subtype) {
      const channel = Reflect.construct(type, given, subtype);
      const heard = () => awaited.delete(channel);
      awaited.add(channel);
      if (name === "WebSocket") follow(channel);
      for (const event of ["message", "error", "close"]) channel.addEventListener(event, heard);
      plainTimeout(heard, LONGEST_AWAITED_MS);
      return channel;
    },
  });
}
