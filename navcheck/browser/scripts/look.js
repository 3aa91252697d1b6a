// The entry points: wait for a frame to settle, then say what it shows.

const SNAPSHOT_GAP_MS = 100;
const EQUAL_SNAPSHOTS = 3;
const GIVE_UP_MS = 5000;
const CLOCK = /\d{1,2} ?: ?\d\d( ?: ?\d\d([.,]\d+)?)?/g;
const LOADING = /^(loading|fetching|running|please wait)\b.{0,30}$/im;

let controlElements = {};

function snapshot(variables) {
  const readings = readVariables(variables, PRODUCT);
  const all = Object.values(readings).flat();
  const elements = (reading) => (reading.parts?.length > 1 ? reading.parts : [reading.element]);
  const parts = all.flatMap(elements);
  const password = findAll("input[type=password]").find(visible);
  const plain = ({ items, complete, options, beside }) => ({ items, complete, options: (options ?? []).slice(0, 500), beside: beside ?? "" });
  return {
    controls: Object.fromEntries(Object.entries(readings).map(([name, found]) => [name, found.map(plain)])),
    elements: Object.fromEntries(Object.entries(readings).map(([name, found]) => [name, found.flatMap(elements)])),
    ...readData(new Set([...parts, ...parts.flatMap(labelsOf).filter((label) => !label.matches("h1, h2, h3"))]), PRODUCT),
    password: Boolean(password),
    passwordInDialog: Boolean(password && nearest(password, "dialog, [role=dialog], [aria-modal=true]")),
    error: PRODUCT.error?.() ?? null,
  };
}

// Signs of unfinished work that some pages show for ever, so that they are waited for only until GIVE_UP_MS.
function looksBusy(seen) {
  const moving = document.getAnimations().some((animation) => animation.playState === "running" && animation.effect.getComputedTiming().endTime < GIVE_UP_MS);
  return moving || isAboutToLeave() || LOADING.test(seen.text) || findAll("[aria-busy=true], [role=progressbar]:not([aria-valuenow])").some(visible);
}

async function settle({ variables, isMain }) {
  let [last, equal, waited] = [null, 0, 0];
  for (;;) {
    if (document.readyState !== "complete" || awaited.size || (isMain && PRODUCT.ready && !PRODUCT.ready())) {
      equal = 0;
      await pause(SNAPSHOT_GAP_MS / 4);
      continue;
    }
    const gap = pause(SNAPSHOT_GAP_MS);
    const { elements, ...seen } = atOneMoment(() => snapshot(variables));
    const print = hashOf(JSON.stringify([seen.controls, seen.data, location.href]).replace(CLOCK, ""));
    equal = print === last ? equal + 1 : 1;
    last = print;
    const gaveUp = waited >= GIVE_UP_MS;
    if (gaveUp || (equal >= EQUAL_SNAPSHOTS && !looksBusy(seen))) {
      controlElements = elements;
      // As text: Playwright's own encoding of a large object costs more than the page did.
      return JSON.stringify({ ...seen, print, gaveUp }, (key, value) => (typeof value === "string" ? value.toWellFormed() : value));
    }
    await gap;
    waited += SNAPSHOT_GAP_MS;
  }
}

function outline(names) {
  for (const element of names.flatMap((name) => controlElements[name] ?? [])) {
    const drawn = visible(element) ? element : (element.labels?.[0] ?? element);
    drawn.style.setProperty("outline", "3px solid #e6007e", "important");
    drawn.style.setProperty("outline-offset", "2px", "important");
  }
  return document.documentElement.scrollHeight;
}

Object.defineProperty(window, "__navcheck", { value: { settle, outline, visible, hasStored } });
