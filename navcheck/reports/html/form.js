// One case is on show at a time. Everything from the run is put in as text.
const byId = (id) => document.getElementById(id);
const { run, reviewer, questions, cases } = JSON.parse(byId("data").textContent);
const form = byId("sheet");
const texts = ["primary_failure_reason", "suggested_fix_category", "review_notes"];
const fields = [...questions, "reviewer_verdict", ...texts];
const answerKeys = new Map([["y", "true"], ["n", "false"], ["x", "null"]]);

// A key for each sheet, so that two tabs do not overwrite each other's cases.
// Forms that were made for different reviewers keep their work apart.
const keyOf = (...name) => JSON.stringify(["navcheck-review", run, reviewer, ...name]);
const unkept = new Map();

function recall(...name) {
  const key = keyOf(...name);
  try {
    return unkept.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function keep(value, ...name) {
  const key = keyOf(...name);
  try {
    localStorage.setItem(key, JSON.stringify(value));
    unkept.delete(key);
  } catch {
    unkept.set(key, value);
  }
  byId("unkept").hidden = !unkept.size;
}

const draftOf = ({ id }) => recall("sheet", id) ?? {};
const isStarted = (draft) => fields.some((name) => draft[name]?.trim());

function lacking(draft) {
  if (!draft.reviewer_verdict) return ["a verdict"];
  if (draft.reviewer_verdict === "pass") return [];
  return [
    !draft.primary_failure_reason?.trim() && "a reason for the failure",
    !draft.suggested_fix_category && "a fix category",
  ].filter(Boolean);
}

const stateOf = (draft) => (!isStarted(draft) ? "blank" : lacking(draft).length ? "unfinished" : "done");
const states = cases.map((subject) => stateOf(draftOf(subject)));
const labelOf = (index) => `${index + 1}. ${cases[index].id} (${states[index]})`;
let current = 0;

function showProgress() {
  const draft = draftOf(cases[current]);
  const lacks = lacking(draft);
  states[current] = stateOf(draft);
  byId("which").options[current].textContent = labelOf(current);
  byId("lacks").textContent = lacks.length ? `This sheet lacks ${lacks.join(" and ")}.` : "This sheet is done.";
  byId("lacks").className = `toned ${lacks.length ? "partial" : "pass"}`;
  const count = (state) => `${states.filter((other) => other === state).length} ${state}`;
  byId("progress").textContent = ["done", "unfinished", "blank"].map(count).join(", ");
}

function picture(screenshot) {
  if (!screenshot?.element) return screenshot ? [`Not in this file: ${screenshot.file}`] : [];
  return [Object.assign(new Image(), { src: byId(screenshot.element).textContent, alt: "The page that the link opened" })];
}

function show(index) {
  current = Math.min(Math.max(index, 0), cases.length - 1);
  const subject = cases[current];
  byId("which").selectedIndex = current;
  byId("place").textContent = `Case ${current + 1} of ${cases.length}: ${subject.id}`;
  byId("prompt").textContent = subject.prompt;
  for (const element of document.querySelectorAll("[data-fact]")) {
    element.textContent = subject.facts[element.dataset.fact];
  }
  byId("link").textContent = subject.url ?? "None was given.";
  if (/^https?:\/\//i.test(subject.url)) byId("link").href = subject.url;
  else byId("link").removeAttribute("href");
  byId("screenshot").replaceChildren(...picture(subject.screenshot));
  const draft = draftOf(subject);
  form.reset();
  for (const name of fields) form.elements[name].value = draft[name] ?? "";
  byId("previous").disabled = current === 0;
  byId("next").textContent = current === cases.length - 1 ? "Finish and export" : "Next case";
  keep(subject.id, "place");
  showProgress();
}

function go(index) {
  show(index);
  byId("prompt").focus();
}

function keepSheet() {
  keep(Object.fromEntries(new FormData(form)), "sheet", cases[current].id);
  byId("message").textContent = "";
  showProgress();
}

function asWorksheet(subject, name) {
  const draft = draftOf(subject);
  return {
    case_id: subject.id,
    run_id: run,
    reviewer: name,
    reviewer_verdict: draft.reviewer_verdict,
    ...Object.fromEntries(questions.map((question) => [question, JSON.parse(draft[question] ?? "null")])),
    ...Object.fromEntries(texts.map((text) => [text, draft[text]?.trim() ?? ""])),
  };
}

function tell(text, tone) {
  Object.assign(byId("message"), { textContent: text, className: `toned ${tone}` }).scrollIntoView({ block: "nearest" });
}

function exportSheets() {
  const name = byId("reviewer").value.trim();
  const started = cases.filter((subject) => isStarted(draftOf(subject)));
  const unfinished = started.filter((subject) => lacking(draftOf(subject)).length);
  if (unfinished.length) {
    go(cases.indexOf(unfinished[0]));
    return tell(`Not exported. Finish or clear: ${unfinished.map(({ id }) => id).join(", ")}.`, "fail");
  }
  if (!started.length) return tell("Not exported. No sheet is filled yet.", "fail");
  if (!name) {
    byId("reviewer").focus();
    return tell("Not exported. Give the reviewer's name.", "fail");
  }
  const lines = started.map((subject) => `${JSON.stringify(asWorksheet(subject, name))}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  const download = `review-${run}.jsonl`;
  Object.assign(document.createElement("a"), { href, download }).click();
  tell(`Exported ${lines.length} of ${cases.length} cases. Next: navcheck review import ${run} ${download}`, "pass");
}

form.addEventListener("input", keepSheet);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("keydown", (event) => {
  const question = questions.indexOf(event.target.name);
  const answer = answerKeys.get(event.key.toLowerCase());
  if (question < 0 || answer === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  form.elements[event.target.name].value = answer;
  keepSheet();
  const following = [...form.elements[fields[question + 1]]];
  (following.find((input) => input.checked) ?? following[0]).focus();
});
byId("next").addEventListener("click", () => (current === cases.length - 1 ? exportSheets() : go(current + 1)));
byId("previous").addEventListener("click", () => go(current - 1));
byId("clear").addEventListener("click", () => {
  if (!confirm("Clear this sheet?")) return;
  keep({}, "sheet", cases[current].id);
  go(current);
});
byId("which").addEventListener("change", (event) => show(event.target.selectedIndex));
byId("reviewer").addEventListener("input", (event) => keep(event.target.value, "reviewer"));
byId("export").addEventListener("click", exportSheets);
addEventListener("beforeunload", (event) => unkept.size && event.preventDefault());
// Another tab changed a sheet.
addEventListener("storage", ({ key }) => {
  const index = cases.findIndex(({ id }) => keyOf("sheet", id) === key);
  if (index < 0) return;
  states[index] = stateOf(draftOf(cases[index]));
  byId("which").options[index].textContent = labelOf(index);
  show(current);
});

byId("reviewer").value = recall("reviewer") ?? reviewer;
cases.forEach((_, index) => byId("which").add(new Option(labelOf(index))));
const place = recall("place");
show(cases.findIndex(({ id }) => id === place));
