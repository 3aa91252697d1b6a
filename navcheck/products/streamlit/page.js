// Reads a Streamlit app's page: its widgets, its tables, figures and charts, and whether it has run or failed.

// Only texts are given: the `value` of a radio button or of a select slider is its position.
export function control(variable, tools) {
  const name = "st-key-" + variable.key.trim().replace(/[^\w-]/g, "-");
  const element = [...document.getElementsByClassName(name)].find(tools.visible);
  if (!element) return null;
  const all = (selector, within = element) => [...within.querySelectorAll(selector)];
  const items = (texts) => texts.map((text) => ({ text: String(text).trim() })).filter((item) => item.text);
  const reading = (texts, options = []) => ({ element, items: items(texts), options: items(options) });
  const choice = (choices, isOn) => {
    const texts = (some) => some.map((one) => tools.text(one));
    return reading(texts(choices.filter(isOn)), texts(choices));
  };
  const moment = (separator) => {
    const part = (type) => all(`[role=spinbutton][data-type=${type}]`)[0]?.getAttribute("aria-valuenow");
    const join = (types, mark) =>
      types
        .map(part)
        .filter(Boolean)
        .map((text) => text.padStart(2, "0"))
        .join(mark);
    const [day, clock] = [join(["year", "month", "day"], "-"), join(["hour", "minute", "second"], ":")];
    return reading([[day, clock].filter(Boolean).join(separator)]);
  };
  const field = () => reading([all("input, textarea")[0].value]);

  const readers = {
    stSelectbox: field,
    stTextInput: field,
    stTextArea: field,
    stNumberInput: field,
    stMultiSelect: () => reading(all("[data-tag]").map((tag) => tag.getAttribute("aria-label"))),
    stRadio: () => choice(all("[data-testid=stRadioOption]"), (option) => option.querySelector("input").checked),
    stButtonGroup: () => choice(all("button[data-variant]"), (button) => button.dataset.selected),
    stCheckbox: () => reading([all("input")[0].checked]),
    stSlider: () =>
      reading(
        all("input[type=range]").map((thumb) => thumb.getAttribute("aria-valuetext")),
        all("[data-testid=stSliderTickBar] p").map((bound) => bound.textContent),
      ),
    stDateInput: () => ({ ...tools.read(element), element }),
    stTimeInput: () => moment(""),
    stDateTimeInput: () => moment("T"),
    stColorPicker: () => {
      const colour = getComputedStyle(all("[data-testid=stColorPickerBlock]")[0]).backgroundColor;
      const channels = colour.match(/\d+/g).slice(0, 3);
      return reading(["#" + channels.map((channel) => Number(channel).toString(16).padStart(2, "0")).join("")]);
    },
    stFeedback: () => {
      // Ratings count from 0, but of two thumbs the first is up, which is 1.
      const buttons = all("[role=radio]");
      if (buttons.length === 2) buttons.reverse();
      const rating = buttons.findIndex((button) => button.getAttribute("aria-checked") === "true");
      return reading(rating < 0 ? [] : [rating], [...buttons.keys()]);
    },
    stPagination: () => choice(all("[data-testid^=stPaginationPage]"), (page) => page.hasAttribute("aria-current")),
    stTabs: () => {
      const bar = all("[role=tablist]")[0];
      const tabs = choice(all("[role=tab]", bar), (tab) => tab.getAttribute("aria-selected") === "true");
      return { ...tabs, element: bar };
    },
    stExpander: () => ({ ...reading([all("details")[0].open]), element: all("summary")[0] }),
  };
  const widget = [element, ...all("[data-testid]")].find((part) => Object.hasOwn(readers, part.dataset.testid));
  return widget ? readers[widget.dataset.testid]() : null;
}

const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

// A data frame is drawn on a canvas. Unless it is very narrow, a table of the rows in view is soon put inside that.
const awaitsItsTable = (canvas) => canvas.clientWidth >= 50 && !canvas.querySelector("[role=grid]");

// The script ends before its widgets are drawn: until their code has loaded, skeletons stand in for them.
export function ready() {
  if (!document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]")) return false;
  if (document.querySelector("[data-testid=stSkeleton], [data-testid=stAppSkeleton]")) return false;
  return !shown("[data-testid=data-grid-canvas]").some(awaitsItsTable);
}

// Both come with status 200. For an unknown page, the main page is drawn behind the dialog.
export function error() {
  const exception = document.querySelector("[data-testid=stException]");
  if (exception) return `the app raised ${exception.innerText.trim().split("\n")[0]}`;
  const dialogs = [...document.querySelectorAll("[role=dialog]")].map((dialog) => dialog.innerText.trim());
  return dialogs.find((text) => /^(Page not found|Script execution error)/.test(text))?.replace(/\s+/g, " ") ?? null;
}

function rowsOfDataFrame(element) {
  const grid = element.querySelector("canvas [role=grid]");
  if (!grid) return null;
  const [headings, ...rows] = [...grid.rows].map((row) => [...row.cells].map((cell) => cell.textContent.trim()));
  return {
    columns: headings.map((heading) => (heading ? [heading] : [])),
    // An empty frame has one blank row.
    cells: rows.filter((row) => row.some(Boolean)),
    complete: grid.rows.length >= Number(grid.getAttribute("aria-rowcount")),
  };
}

const PANELS = {
  stDataFrame: (element) => ({ kind: "table", rows: rowsOfDataFrame(element) }),
  stTable: () => ({ kind: "table" }),
  stMetric: (element) => ({ kind: "figure", title: element.querySelector("[data-testid=stMetricLabel]")?.textContent }),
  stVegaLiteChart: () => ({ kind: "chart" }),
};

// An element's `key` is its id, where the app gives one.
export function panels() {
  return shown(
    Object.keys(PANELS)
      .map((name) => `[data-testid=${name}]`)
      .join(", "),
  ).map((element) => {
    const id = /\bst-key-(\S+)/.exec(element.closest("[data-testid=stElementContainer]")?.className ?? "")?.[1];
    return { element, id, ...PANELS[element.dataset.testid](element) };
  });
}
