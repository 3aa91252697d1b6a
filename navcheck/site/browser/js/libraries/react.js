// Reaches a chart's state through the React components around it, for bundles that put no library on `window`.

import { parentOf } from "../dom.js";

const MOST_COMPONENTS = 30;

// The fibers above an element, nearest first. The element itself may have been made by a library and not by React.
function fibersAbove(element) {
  const fibers = [];
  for (let node = element; node && !fibers.length; node = parentOf(node)) {
    const key = Object.keys(node).find((name) => /^__react(Fiber|InternalInstance)\$/.test(name));
    for (let fiber = key && node[key]; fiber && fibers.length < MOST_COMPONENTS; fiber = fiber.return)
      fibers.push(fiber);
  }
  return fibers;
}

// A class component's instance and its fields, a provider's store, and what the hooks of a function component hold.
function valuesOf(fiber) {
  const values = [fiber.memoizedProps?.store];
  if (fiber.stateNode?.isReactComponent) values.push(fiber.stateNode, ...Object.values(fiber.stateNode));
  for (let hook = fiber.memoizedState; hook && "memoizedState" in hook; hook = hook.next) {
    values.push(hook.memoizedState, hook.memoizedState?.current, hook.queue?.lastRenderedState);
  }
  return values.filter((value) => value && typeof value === "object");
}

// The first result of `pick` that is not empty, over the objects that the components around an element hold.
export function pickFromComponents(element, pick) {
  for (const value of fibersAbove(element).flatMap(valuesOf)) {
    const picked = pick(value);
    if (picked) return picked;
  }
  return null;
}
