"""Audits 10,000 and 100,000 rows against a catalog of 2,000 dashboards, and compares the CPU of the two.

    python benchmarks/audit.py

It fails if the larger takes more than 200 MB, or more than 11 times the CPU of the smaller. Linux and macOS only.
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from fast import measure

DASHBOARDS, VARIABLES, OPTIONS = 2000, ("customer", "region", "product", "owner"), 12


def write_catalog(folder: Path) -> None:
    variables = [{"name": name, "options": [f"{name.title()} {n}" for n in range(OPTIONS)]} for name in VARIABLES]
    boards = [{"slug": f"board-{n}", "route": f"/d/board-{n}", "variables": variables} for n in range(DASHBOARDS)]
    (folder / "catalog.json").write_text(json.dumps({"dashboards": boards}))


def write_log(folder: Path, rows: int) -> None:
    """Each row is for any dashboard, and a tenth of the links lack a filter."""
    draw = random.Random(0)
    with (folder / "log.jsonl").open("w") as log:
        for number in range(rows):
            scope = [(name, f"{name.title()} {draw.randrange(OPTIONS)}") for name in draw.sample(VARIABLES, 2)]
            link = f"/d/board-{draw.randrange(DASHBOARDS)}?{urlencode(scope if number % 10 else scope[:1])}"
            prompt = f"Could you open the overview for {scope[0][1]} and {scope[1][1]}, as in ticket {number}?"
            log.write(json.dumps({"prompt": prompt, "link": link}) + "\n")


def main() -> None:
    command: list[object] = [
        sys.executable,
        "-m",
        "navcheck",
        "audit",
        "log.jsonl",
        "--catalog",
        "catalog.json",
        "--no-strict",
    ]
    costs = []
    with tempfile.TemporaryDirectory() as scratch:
        write_catalog(Path(scratch))
        for rows in (10_000, 100_000):
            write_log(Path(scratch), rows)
            costs.append(measure(command, Path(scratch)))
            print(f"{rows:>7,} rows: {costs[-1].cpu:6.1f} CPU s, {costs[-1].megabytes:4.0f} MB", flush=True)
    ratio = costs[1].cpu / costs[0].cpu
    print(f"10 times the rows cost {ratio:.1f} times the CPU.")
    sys.exit(ratio > 11 or costs[1].megabytes > 200)


if __name__ == "__main__":
    main()
