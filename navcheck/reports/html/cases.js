// The list of cases. A row is built when it is listed and its detail when it is opened, so a large run loads quickly.
// Prompts and pages' texts are untrusted: they only ever become text nodes.

const ROWS_AT_A_TIME = 100;
const OPEN_AT_FIRST = 10;
const APPLIED = {
  yes: ["pass", "✓ changes the data"],
  no: ["unsafe", "✗ changes nothing"],
  unknown: ["unverified", "? not proven"],
  not_checked: ["skipped", "not checked"],
};
const PANEL_STATES = {
  proved: ["pass", "✓ proved", "its rows, or its own query, hold the link's value and no other"],
  changed: ["pass", "✓ changed", "it differs when the variable does"],
  unchanged: ["unverified", "✗ unchanged", "it does not follow the variable"],
  wrong: ["unsafe", "✗ wrong", "its rows, or its own query, contradict the link's value"],
  unknown: ["skipped", "? unknown", "it changes by itself, or is empty on every page"],
  exempt: ["skipped", "– exempt", "it is declared to ignore the variable"],
};
const PANEL_SOURCES = { query: "its query", library: "its chart library", page: "the page", drawing: "its drawing" };

const byId = (id) => document.getElementById(id);
const cases = JSON.parse(byId("data").textContent);
let verdict = "";
let matches = cases;

/** `kind` is "tag.class.class". Children that are absent or false are left out. */
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const packs = [];

async function evidenceOf({ id, pack = 0 }) {
  packs[pack] ??= unzip(byId(`pack-${pack}`).textContent).then((pairs) => new Map(pairs));
  return (await packs[pack]).get(id);
}

function unzip(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

function link(url, text = url) {
  if (!/^https?:\/\//i.test(url)) return make("span", text);
  return Object.assign(make("a", text), { href: url, target: "_blank", rel: "noreferrer" });
}

function image(shot, alt) {
  return Object.assign(make("img"), { loading: "lazy", alt, src: byId(shot.element).textContent });
}

function figure(shot, title, change) {
  if (!shot) return null;
  const caption = make("figcaption", make("b", title), change && ` ${change}`);
  if (!shot.element) return make("figure", caption, make("p.absent", `Not in this page: ${shot.file}`));
  const picture = image(shot, caption.textContent);
  const button = make("button.shot", picture);
  button.title = "Enlarge";
  button.onclick = () => {
    Object.assign(byId("zoom").querySelector("img"), { src: picture.src, alt: picture.alt });
    byId("zoom").querySelector("p").textContent = picture.alt;
    byId("zoom").showModal();
  };
  return make("figure", caption, button);
}

function contrastLine(note) {
  const outcome = note.differs === null ? "does not count" : note.differs ? "data differs" : "same data";
  return make("li", link(note.url, note.change), `: ${outcome}`, note.remark && ` (${note.remark})`);
}

function scopeTable(checks) {
  const headings = ["Variable", "Expected", "Shown", "Applied"];
  const rows = checks.map((check) => {
    const [tone, applied] = APPLIED[check.applied];
    const shown = check.shown === null ? "no control" : check.shown || "nothing";
    const cells = [
      make("th", make("code", check.variable)),
      make("td", check.expected),
      make("td", make(`span.toned.${check.shownRight ? "pass" : "fail"}`, check.shownRight ? "✓ " : "✗ ", shown)),
      make(
        "td",
        make(`span.toned.${tone}`, applied),
        make(
          "ul.contrasts",
          check.contrasts.map(contrastLine),
          check.unchanged.length > 0 && make("li", `Unchanged: ${check.unchanged.join(", ")}`),
        ),
      ),
    ];
    cells.forEach((cell, place) => (cell.dataset.heading = headings[place]));
    cells[0].scope = "row";
    return make("tr", cells);
  });
  return make("table.scope", make("thead", make("tr", headings.map((text) => make("th", text)))), make("tbody", rows));
}

function panelCell(cell) {
  if (!cell) return make("td", make("small", "not checked"));
  const [tone, words] = PANEL_STATES[cell.state];
  const source = make("small", `from ${PANEL_SOURCES[cell.source]}`);
  return make("td", make(`span.toned.${cell.weight ?? tone}`, words), " ", source);
}

function panelGrid({ variables, rows }) {
  const heading = (scope, content) => Object.assign(make("th", content), { scope });
  const head = make("tr", heading("col", "Panel"), variables.map((name) => heading("col", make("code", name))));
  const body = rows.map(([title, cells]) => make("tr", heading("row", make("bdi", title)), cells.map(panelCell)));
  const table = make("table.panels", make("thead", head), make("tbody", body));
  table.ariaLabel = "What each panel did with each variable";
  const shown = new Set(rows.flatMap(([, cells]) => cells.map((cell) => cell?.state)));
  const key = Object.entries(PANEL_STATES)
    .filter(([state]) => shown.has(state))
    .map(([state, [, , meaning]]) => make("li", make("b", state), `: ${meaning}`));
  return make("div", Object.assign(make("div.scroll", table), { tabIndex: 0 }), make("ul.key", key));
}

function command(text) {
  const code = make("code", text);
  const button = make("button.copy", "Copy");
  button.onclick = async () => {
    // Selected as well, for a browser that keeps its clipboard from this page.
    getSelection().selectAllChildren(code);
    button.textContent = await Promise.resolve()
      .then(() => navigator.clipboard.writeText(text))
      .then(() => "Copied", () => "Selected");
  };
  return [code, button];
}

function reply(text, place, all) {
  const title = all.length > 1 ? `Attempt ${place + 1}` : "As the target sent it";
  return make("details.reply", make("summary", title), make("pre", make("code", text)));
}

function detail(item) {
  const lines = (texts) => texts && make("ul", texts.map((text) => make("li", make("code", text))));
  const facts = [
    ["Request", make("bdi.request", item.prompt)],
    ["Labels", lines(item.labels)],
    ["Dashboard", item.dashboard],
    ["Link", item.url && link(item.url)],
    ["Decoded link", lines(item.decoded)],
    ["Ended at", item.finalUrl && link(item.finalUrl)],
    ["Console errors", lines(item.consoleErrors)],
    ["Failed requests", lines(item.failedRequests)],
    ["Trace", item.trace && make("code", item.trace)],
    ["Raw answer", item.replies?.map(reply)],
    ["Repeat", item.again && command(item.again)],
  ];
  const finding = (fault) =>
    make(`li.${fault.weight}`, make("code.toned", fault.stage && `${fault.stage} · `, fault.code), " ", fault.message);
  const figures = [figure(item.screenshot, "The page"), figure(item.contrastScreenshot, "Contrast:", item.contrast)];
  return make(
    "div.detail",
    item.findings && make("ul.findings", item.findings.map(finding)),
    figures.some(Boolean) && make("div.figures", figures),
    item.checks && scopeTable(item.checks),
    item.panels && panelGrid(item.panels),
    make("dl.evidence", facts.flatMap(([name, value]) => (value ? [make("dt", name), make("dd", value)] : []))),
  );
}

function row(item, open) {
  const marks = item.marks ?? [];
  const summary = make(
    "summary",
    make("span.verdict", item.verdict),
    make(
      "span.title",
      make("bdi.prompt", item.prompt),
      make("span.marks", make("code", item.id), marks.map((mark) => make("span.mark", mark))),
    ),
    item.screenshot?.element && image(item.screenshot, ""),
  );
  const node = make(`details.case.${item.verdict}`, summary);
  node.ontoggle = async () => {
    node.ontoggle = null;
    node.append(detail({ ...item, ...(await evidenceOf(item)) }));
  };
  node.open = open;
  return node;
}

function listMore() {
  const start = byId("cases").children.length;
  const needsALook = (item) => item.blocking || !["pass", "partial", "skipped"].includes(item.verdict);
  const rows = matches
    .slice(start, start + ROWS_AT_A_TIME)
    .map((item, place) => row(item, matches.length === 1 || (needsALook(item) && start + place < OPEN_AT_FIRST)));
  byId("cases").append(...rows);
  const listed = start + rows.length;
  byId("listed").textContent = listed ? `${listed} of ${matches.length} listed` : "No case matches.";
  byId("more").hidden = listed === matches.length;
  byId("toggle").textContent = "Open all";
  return rows;
}

function searchText(item) {
  item.text ??= [item.id, item.prompt, item.words, ...(item.marks ?? [])].join(" ").toLowerCase();
  return item.text;
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  matches = cases.filter(
    (item) => (!verdict || item.verdict === verdict) && words.every((word) => searchText(item).includes(word)),
  );
  byId("cases").replaceChildren();
  listMore();
}

for (const button of byId("verdicts").children) {
  button.onclick = () => {
    verdict = button.value;
    for (const other of byId("verdicts").children) other.setAttribute("aria-pressed", other === button);
    filter();
  };
}
byId("search").oninput = filter;
byId("more").onclick = () => listMore()[0].firstChild.focus();
byId("toggle").onclick = ({ target }) => {
  const open = target.textContent === "Open all";
  for (const node of byId("cases").children) node.open = open;
  target.textContent = open ? "Close all" : "Open all";
};
byId("zoom").onclick = () => byId("zoom").close();
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
filter();
