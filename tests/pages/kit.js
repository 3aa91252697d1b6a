// The parts that the zoo's pages are built from. A part that ends in `Box` or names a control returns HTML.
const query = new URLSearchParams(location.search);
const one = (name) => query.get(name) ?? "";
const all = (name) => query.getAll(name);
const customer = one("customer");

const CUSTOMERS = ["Acme", "Acme Labs", "Globex", "AT&T"];
const REGIONS = ["EMEA", "APAC", "NA", "LATAM", "ANZ"];
const ROWS = Array.from({ length: 40 }, (_, i) => ({
  customer: CUSTOMERS[i % 4],
  account: ["A1", "A2", "A3", "A4"][i % 4],
  region: REGIONS[i % 5],
  city: ["Paris", "Lyon", "Nice"][i % 3],
  store: ["007", "7", "070"][i % 3],
  subject: ["login", "refund", "export"][i % 3],
  trial: i % 3 === 0,
  seats: 5 + ((i * 37) % 96),
  day: new Date(Date.UTC(2025, 10, 1 + (i % 30))).toISOString().slice(0, 10),
  amount: 1000 + i * i * 13 + ((i * 7919) % 601),
}));

const between = (value, [first, last]) => (!first || value >= first) && (!last || value <= last);
const TESTS = {
  regions: (row) => all("regions").includes(row.region),
  min_seats: (row) => row.seats >= Number(one("min_seats")),
  seats: (row) => between(row.seats, all("seats").map(Number)),
  period: (row) => between(row.day, all("period")),
};
// The rows that the link asks for, leaving out the filters that are named.
function rows(...ignored) {
  const names = [...query.keys()].filter((name) => all(name).some(Boolean) && !ignored.includes(name));
  return ROWS.filter((row) => names.every((name) => TESTS[name]?.(row) ?? String(row[name]) === one(name)));
}
const sum = (data) => data.reduce((total, row) => total + row.amount, 0);
const money = (amount) => "$" + amount.toLocaleString("en-US");
const esc = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
const each = (items, draw) => items.map(draw).join("");
const random = () => Math.random().toString(36).slice(2, 8);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const $ = (selector) => document.querySelector(selector);
const filters = (html) => ($("#filters").innerHTML = html);
const content = (html) => ($("#content").innerHTML = html);
const extra = (html) => ($("#extra").innerHTML = html);
const longDay = (day) =>
  day ? new Date(day).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" }) : "";

// Controls

function select(label, options, chosen, attributes = "") {
  const id = random();
  const option = (item) => {
    const [value, text] = Array.isArray(item) ? item : [item, item || "All"];
    return `<option value="${esc(value)}" ${[chosen].flat().includes(value) ? "selected" : ""}>${esc(text)}</option>`;
  };
  return `<div><label for="${id}">${label}</label> <select id="${id}" ${attributes}>${each(options, option)}</select></div>`;
}
const customerSelect = (chosen = customer) => select("Customer", ["", ...CUSTOMERS], chosen);
const regionSelect = (chosen = one("region")) => select("Region", ["", ...REGIONS], chosen);
const input = (label, type, value, attributes = "") =>
  `<label>${label} <input type="${type}" ${attributes} value="${esc(value ?? "")}"></label>`;
const pair = (label, type, [first, last]) =>
  `<fieldset><legend>${label}</legend>${input("From", type, first)} ${input("To", type, last)}</fieldset>`;
// Pickers that change a range which they do not take, as [first, last].
const withinTheYear = (ends) => ends.map((day) => day && ["2025-01-01", day, "2025-12-31"].sort()[1]);
const twoDaysOrMore = ([first, last]) => (first === last ? [] : [first, last]);
const tick = (type, label, on, attributes = "") =>
  `<label><input type="${type}" ${attributes} ${on ? "checked" : ""}> ${esc(label)}</label>`;
const ticks = (type, label, options, chosen) =>
  `<fieldset><legend>${label}</legend>${each(options, (o) => tick(type, o || "All", chosen.includes(o), `name="${type}"`))}</fieldset>`;
const ariaSlider = (label, value) =>
  `<div><span id="slider-name">${label}</span><div style="width:200px;height:6px;background:#ccc;position:relative">
   <span role="slider" tabindex="0" aria-labelledby="slider-name" aria-valuemin="0" aria-valuemax="100" aria-valuenow="${value || 0}"
     style="position:absolute;left:${value || 0}%;top:-5px;width:16px;height:16px;background:#36c"></span></div></div>`;
// As Material UI builds a select: a div, named by its label and by itself, with a hidden input beside it.
const divCombobox = (value) =>
  `<div><label id="name">Customer</label><div class="box">
   <div role="combobox" id="self" tabindex="0" aria-expanded="false" aria-labelledby="name self">${esc(value) || "All"}</div>
   <input aria-hidden="true" tabindex="-1" style="opacity:0;position:absolute" value="${esc(customer)}"></div></div>
   <ul role="listbox" hidden>${each(CUSTOMERS, (name) => `<li role="option">${esc(name)}</li>`)}</ul>`;
// As react-select does: the input stays empty, and the value is drawn beside it.
const searchCombobox = (value) =>
  `<div><label for="search">Customer</label><div class="box css-13cymwt-control"><div class="css-hlgwow">
   <div class="css-1dimb5e-${value ? "singleValue" : "placeholder"}">${esc(value) || "Select..."}</div>
   <div class="css-19bb58m"><input id="search" role="combobox" aria-expanded="false" style="width:2px;border:0"></div>
   </div><svg width="20" height="20" aria-hidden="true"><path d="M4 7l6 6 6-6"/></svg></div></div>`;
const chips = (values, most = 9) =>
  `<div><label for="tags">Regions</label><div class="box">
   ${each(values.slice(0, most), (v) => `<span class="chip"><span>${v}</span><button aria-label="Remove ${v}">×</button></span>`)}
   ${values.length > most ? `<span class="chip">+ ${values.length - most} more</span>` : ""}
   <input id="tags" role="combobox" aria-expanded="false" style="width:30px;border:0"></div></div>`;
const toggleButtons = (chosen) =>
  `<div role="group" aria-label="Region">${each(REGIONS, (r) => `<button aria-pressed="${r === chosen}">${r}</button>`)}</div>`;
const ariaRadios = (chosen) =>
  `<div role="radiogroup" aria-label="Region">${each(REGIONS, (r) => `<span class="chip" role="radio" aria-checked="${r === chosen}">${r}</span>`)}</div>`;
const ariaSwitch = (on) => `<div><button role="switch" id="on" aria-checked="${on}">●</button><label for="on">Trial</label></div>`;
const plainPicker = (value) => `<div class="box" data-filter="who">${esc(value) || "All"}</div>`;
// The fieldset only draws the outline, with a gap for the label.
const outlinedInput = (value) =>
  `<div><label for="store">Store</label><div style="position:relative"><input id="store" value="${esc(value)}">
   <fieldset aria-hidden="true" style="position:absolute;inset:-5px;pointer-events:none"><legend>Store</legend></fieldset></div></div>`;
const thumbSlider = (value) =>
  `<div style="width:200px;height:6px;background:#ccc;position:relative">
   <span style="position:absolute;left:${value || 0}%;top:-5px;width:16px;height:16px;background:#36c">
   <input type="range" aria-label="Minimum seats" value="${value || 0}"
     style="position:absolute;width:100%;height:100%;clip:rect(0,0,0,0);overflow:hidden"></span></div>`;
// The select is hidden inside its widget, which lists the chosen option alone until it is opened.
const wrappedSelect = (value) =>
  `<div><label for="real">Customer</label><div class="box" role="combobox" tabindex="0" aria-expanded="false">
   <select id="real" hidden><option>${esc(customer)}</select><div role="listbox">
   <div role="option" aria-selected="true">${esc(value) || "All"}<button aria-label="Remove item">Remove item</button></div></div></div></div>`;
const bareChips = (values) =>
  `<div><label for="tags">Regions</label><div class="box">${each(values, (v) => `<div data-value="${v}">${v}</div>`)}
   <input id="tags" role="combobox" aria-expanded="false" style="width:30px;border:0"></div></div>`;
const rangePicker = ([first = "", last = ""]) =>
  `<div><label for="first">Period</label><div class="box">
   <div><input id="first" value="${first}"></div>→<div><input placeholder="End date" value="${last}"></div></div></div>`;
const boxOfRadios = (chosen) =>
  `<div><label for="box">Region</label><div id="box">${each(["", ...REGIONS], (r) => tick("radio", r || "All", r === chosen, "name=r"))}</div></div>`;
const calendarInput = (day) => `<div><span>Day</span><input type="hidden" value="${one("day")}"><input readonly value="${longDay(day)}"></div>`;

// Data

const table = (data) =>
  `<table aria-label="Orders"><tr><th>Customer<th>Region<th>Seats<th>Amount</tr>
   ${each(data, (r) => `<tr id="${random()}"><td>${esc(r.customer)}<td>${r.region}<td>${r.seats}<td>${money(r.amount)}</tr>`)}</table>`;
const kpi = (data) => `<div class="card"><div>Revenue</div><b>${money(sum(data))}</b></div>`;
const divGrid = (data) =>
  `<div role="grid">${each(data, (r) => `<div role="row" style="display:flex;gap:20px"><div role="gridcell">${r.region}</div><div role="gridcell">${r.subject}</div></div>`)}</div>`;
function svgChart(data, title = "") {
  const clip = random();
  return `<svg width="640" height="240" role="img" aria-label="Revenue"><defs><clipPath id="${clip}"><rect width="640" height="240"/></clipPath></defs>
    <text x="8" y="16">${esc(title)}</text><g clip-path="url(#${clip})" class="c-${random()}">
    ${each(data, (r, i) => `<rect x="${i * 16}" y="${240 - r.amount / 110}" width="12" height="${r.amount / 110}" fill="#36c"/>`)}</g></svg>`;
}
function canvasChart(data, title = "", grown = 1) {
  if (!$("canvas")) content('<canvas width="640" height="240"></canvas>');
  const pen = $("canvas").getContext("2d");
  pen.clearRect(0, 0, 640, 240);
  if (title) pen.fillText(title, 8, 16);
  data.forEach((r, i) => pen.fillRect(i * 16, 240, 12, (-r.amount / 110) * grown));
}
// Charts whose plot gets the room that the value's name leaves over, as a library lays them out.
const bars = (data, width) => data.map((r, i) => [(i * width) / data.length, 240 - r.amount / 110, width / data.length - 2, r.amount / 110]);
const svgBars = (data, width) => each(bars(data, width), ([x, y, w, h]) => `<rect x="${x}" y="${y}" width="${w}" height="${h}" fill="#36c"/>`);
function canvasWithLegend(data) {
  content('<canvas width="640" height="240"></canvas>');
  const pen = $("canvas").getContext("2d");
  const room = 600 - pen.measureText(customer || "All").width;
  bars(data, room).forEach((bar) => pen.fillRect(...bar));
  pen.fillRect(room + 8, 8, 12, 12);
  pen.fillText(customer || "All", room + 24, 18);
}
function svgWithLegend(data) {
  content(`<svg width="640" height="240"><text x="636" y="18" text-anchor="end">${esc(customer) || "All"}</text><g></g></svg>`);
  $("#content g").innerHTML = svgBars(data, 600 - $("#content text").getBBox().width);
}
function chartBesideACaption(data) {
  content(`<div style="display:flex;width:700px"><h2>${esc(customer) || "All"}</h2><div id="plot" style="flex:1"></div></div>`);
  const width = $("#plot").clientWidth;
  $("#plot").innerHTML = `<svg width="${width}" height="240">${svgBars(data, width)}</svg>`;
}
// A server has no text to measure, so it places the legend by the count of letters.
function serverDrawnLegend(data) {
  const name = customer || "All";
  const left = 300 - name.length * 4;
  content(`<svg width="640" height="260"><g>${svgBars(data, 600)}</g>
    <g><rect x="${left}" y="246" width="10" height="10" fill="#36c"/><text x="${left + 14}" y="256">${esc(name)}</text></g>
    <g><rect x="${left}" y="0" width="${name.length * 8}" height="260" fill="transparent"/></g></svg>`);
}
// What is left of the width when a server has guessed the legend's.
const guessedRoom = () => 560 - (customer || "All").length * 9;
const besideThePlot = (shapes, left = guessedRoom() + 8) =>
  content(`<svg width="640" height="260"><path d="M0 0H640V260H0Z" fill="#fff"/><g>${shapes}</g>
    <g id="legend_1"><rect x="${left}" y="20" width="${632 - left}" height="60" fill="none" stroke="#999"/>
    <path d="M${left + 4} 30h20" stroke="#36c"/><g><g><text x="${left + 30}" y="34">${esc(customer) || "All"}</text></g></g></g></svg>`);
// As many marks for any rows, so that only their places tell two charts apart.
const byRegion = (data) => REGIONS.map((region) => sum(data.filter((row) => row.region === region)) / sum(data));
const serverSqueezedBars = (data) =>
  besideThePlot(svgBars(byRegion(data).map((share) => ({ amount: share * 60000 })), guessedRoom()));
const serverSqueezedSidewaysBars = (data) =>
  besideThePlot(each(byRegion(data), (share, i) => `<path d="m0 ${i * 40}h${share * 2 * guessedRoom()}v30H0z" fill="#36c"/>`));
function serverSqueezedLine(data) {
  // Its box is the same for any rows.
  const heights = [0, ...byRegion(data).map((share) => share * 400), 240];
  besideThePlot(`<polyline fill="none" stroke="#36c" points="${heights.map((y, i) => [(i * guessedRoom()) / 6, y])}"/>`);
}
function serverSqueezedPie(data) {
  const [middle, radius] = [guessedRoom() / 2, guessedRoom() / 5];
  let turn = 0;
  const rim = (share) => [middle + radius * Math.sin((turn += share * 2 * Math.PI)), 130 - radius * Math.cos(turn)];
  const slice = (share) => `<path d="M${middle} 130L${rim(0)}A${radius} ${radius} 0 0 1 ${rim(share)}z" fill="#36c" stroke="#fff"/>`;
  besideThePlot(`<rect y="5" width="${guessedRoom()}" height="250" fill="#eee"/>` + each(byRegion(data), slice));
}
// A title drawn as outlines, a letter at a time.
const outlines = (id) =>
  `<defs><path id="${id}" d="M0 0h6v10h-6z"/></defs>${each([...`For ${customer}`], (_, i) => `<use href="#${id}" x="${i * 8}"/>`)}`;
const titleAsMatplotlibDrawsIt = (data) =>
  content(`<svg width="640" height="240"><g id="text_1"><!-- For ${customer} --><g>${outlines("Sans-41")}</g></g>${svgBars(data, 600)}</svg>`);
const titleAsCairoDrawsIt = (data) => content(`<svg width="640" height="240"><g>${outlines("glyph-0-1")}</g>${svgBars(data, 600)}</svg>`);
// Bars that grow for 700 ms, as a chart library's do.
function growingChart(data) {
  const start = performance.now();
  (function frame() {
    const grown = Math.min(1, (performance.now() - start) / 700);
    canvasChart(data, "", grown);
    if (grown < 1) requestAnimationFrame(frame);
  })();
}

// Boards of several panels

const grid = (title, headings, cells) =>
  `<section><h2>${esc(title)}</h2><table><thead><tr>${each(headings, (text) => `<th>${esc(text)}`)}</thead>
   <tbody>${each(cells, (row) => `<tr>${each(row, (cell) => `<td>${esc(cell)}`)}`)}</table></section>`;
const tile = (label, value) => `<div class="card"><div>${label}</div><b>${value}</b></div>`;
const chartCard = (title, data) => `<section><h2>${esc(title)}</h2>${svgChart(data)}</section>`;
const groups = (data, keyOf) => [...Map.groupBy(data, keyOf)].sort(([one], [other]) => String(one).localeCompare(other));
const totals = (title, heading, data, keyOf) => grid(title, [heading, "Revenue"], groups(data, keyOf).map(([key, some]) => [key, money(sum(some))]));
const daily = (data) => totals("By day", "Day", data, (row) => row.day);
const ofCustomer = (name) => ROWS.filter((row) => !name || row.customer === name);
const nextCustomer = customer && CUSTOMERS[(CUSTOMERS.indexOf(customer) + 2) % 4];
const shifted = (day, days) => day && new Date(Date.parse(day) + days * 864e5).toISOString().slice(0, 10);
const during = (first, last) => ROWS.filter((row) => between(row.day, [first, last]));
const [firstDay = "", lastDay = ""] = all("period");
const periodPicker = () => pair("Period", "date", all("period"));
// Each tab's content is drawn only when it is chosen, and the tabs are drawn anew each time.
function tabs(views, into = content, name = "tabs") {
  const draw = async (chosen) => {
    const buttons = each(Object.keys(views), (label) => `<button role="tab" aria-selected="${label === chosen}">${label}</button>`);
    into(`<div role="tablist" id="${name}">${buttons}</div><div role="tabpanel" id="${name}-view"></div>`);
    for (const button of $(`#${name}`).children) button.onclick = () => draw(button.textContent);
    const html = await views[chosen]((inner) => ($(`#${name}-view`).innerHTML = inner));
    if (html) $(`#${name}-view`).innerHTML = html;
  };
  return draw(Object.keys(views)[0]);
}
function whenScrolledTo(draw) {
  $("#content").insertAdjacentHTML("beforeend", '<div style="height:2500px"></div><div id="late" style="min-height:50px"></div>');
  new IntersectionObserver(async ([{ isIntersecting }], observer) => {
    if (!isIntersecting) return;
    observer.disconnect();
    await slowly(100);
    $("#late").innerHTML = draw();
  }).observe($("#late"));
}

// Things that change while the data does not

function clock() {
  const draw = () => extra(`Updated ${new Date().toISOString().slice(11, 19)}, rendered in ${(Math.random() * 90).toFixed(1)} ms`);
  draw();
  setInterval(draw, 1000);
}
const visits = async () => extra(`Viewed ${await (await fetch("/api/count")).json()} times. Request ${crypto.randomUUID()}`);
function poll(draw) {
  draw();
  setInterval(() => fetch(`/api/ok?_=${Date.now()}`).then(draw), 400);
}
const slowly = (ms) => fetch(`/api/ok?delay=${ms}`);
const echo = () =>
  `<h2>Revenue for ${esc(customer) || "all customers"}</h2><span class="chip">${customer ? "1 filter" : "0 filters"} active</span>`;

function inShadow(controls, data) {
  content("<x-board></x-board>");
  const outer = $("x-board").attachShadow({ mode: "open" });
  outer.innerHTML = `<x-filters></x-filters>${data}`;
  outer.firstChild.attachShadow({ mode: "open" }).innerHTML = controls;
}
const framed = (html, style = "") => `<iframe width="900" height="500" style="${style}" srcdoc="${esc(html)}"></iframe>`;
