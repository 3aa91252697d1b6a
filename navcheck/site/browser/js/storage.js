// Whether a page has left anything behind for the next page in its context.

import { listensFor } from "./listeners.js";

function stored() {
  try {
    return JSON.stringify([{ ...localStorage }, { ...sessionStorage }, window.name]);
  } catch {
    return null; // a sandboxed frame has no storage
  }
}

const storedAtFirst = stored();

export async function hasStored() {
  // Some pages save their state only as they are left, which is too late to be seen.
  if (listensFor("beforeunload", "unload", "pagehide", "visibilitychange") || stored() !== storedAtFirst) return true;
  return (await indexedDB.databases()).length + ((await window.caches?.keys())?.length ?? 0) > 0;
}
