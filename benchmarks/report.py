"""Times the report of 10,000 cases beside that of 100, until its rows are shown and a search has answered.

    python benchmarks/report.py

Both hold the demo's cases and real answers, repeated under new ids, with a fault switched on. The sizes take turns in
fresh pages of one browser, and the ratio is of their median times. It exits with 1 when the ratio is over 3.
"""

import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from navcheck.model.plan import Plan
from navcheck.reports.html import write_report
from navcheck.runs.score_answers import score_run
from navcheck.runs.store.index import Store
from navcheck.runs.store.run import StoredRun
from navcheck.site.browser.launch import find_executable

SIZES, ROUNDS, MOST = (100, 10_000), 7, 3
# The page's own clock starts when the navigation does.
SEARCH = """async (id) => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  if (document.querySelectorAll(".case").length !== 100) throw new Error("the rows are not shown");
  await painted();
  const search = document.getElementById("search");
  search.value = id;
  search.dispatchEvent(new Event("input"));
  await painted();
  if (document.querySelector(".case code").textContent !== id) throw new Error("the search did not answer");
  return performance.now();
}"""


def report_of(size: int, demo: StoredRun, store: Store) -> Path:
    answers = {attempt.id: attempt for attempt in demo.attempts()}
    originals = list(islice(cycle(demo.entries), size))
    entries = [one._replace(case=replace(one.case, id=f"case-{place:05}")) for place, one in enumerate(originals)]
    run = StoredRun.create(store.folder, Plan(demo.info, entries, demo.catalog))
    with run.recording() as record:
        for original, entry in zip(originals, entries, strict=True):
            record(replace(answers[original.case.id], id=entry.case.id))
    return write_report(score_run(run).run, store)


def milliseconds_until_usable(browser: Browser, report: Path, size: int) -> float:
    with browser.new_page() as page:
        page.goto(report.as_uri())
        return float(page.evaluate(SEARCH, f"case-{size - 1:05}"))


def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        command = [sys.executable, "-m", "navcheck", "fast", "--demo", "--fault", "drop-time"]
        subprocess.run(command, cwd=name, stdout=subprocess.DEVNULL, check=False)
        store = Store(Path(name) / "artifacts")
        demo = store.open("latest")
        reports = {size: report_of(size, demo, store) for size in SIZES}
        browser = playwright.chromium.launch(executable_path=find_executable())
        rounds = [[milliseconds_until_usable(browser, reports[size], size) for size in SIZES] for _ in range(ROUNDS)]
        medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
        for size, median in zip(SIZES, medians, strict=True):
            print(f"{size:>6,} cases: {median:5.0f} ms, {reports[size].stat().st_size / 1e6:.2f} MB")
    ratio = medians[1] / medians[0]
    print(f"ratio: {ratio:.2f} (at most {MOST})")
    sys.exit(ratio > MOST)


if __name__ == "__main__":
    main()
