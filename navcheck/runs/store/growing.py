"""A run that is written a case at a time, and is never all in memory."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from navcheck.model.case import Case
from navcheck.model.plan import Plan
from navcheck.model.run import Attempt, CaseResult, RunInfo, Summary
from navcheck.project.files.writing import writing
from navcheck.runs.store.disk import as_line, read_lines, write_record
from navcheck.runs.store.run import StoredRun, result_as_json


class GrowingRun:
    def __init__(self, run: StoredRun, files: Sequence[IO[bytes]]) -> None:
        self.run, self._files = run, files
        self.size, self._hash = 0, hashlib.sha256()

    def add(self, case: Case, attempt: Attempt, result: CaseResult) -> None:
        lines = (as_line(case), as_line(attempt), result_as_json(result) + b"\n")
        for file, line in zip(self._files, lines, strict=True):
            file.write(line)
        self._hash.update(lines[0])
        self.size += 1

    def info_so_far(self, source: str) -> RunInfo:
        return replace(self.run.info, case_files=((source, self.size),), cases_hash=self._hash.hexdigest()[:16])

    def finish(self, info: RunInfo, summary: Summary) -> StoredRun:
        for file in self._files:
            file.flush()
        self.run.write_info(info, {})
        write_record(self.run.folder / "summary.json", summary)
        return StoredRun(self.run.folder)


@contextmanager
def growing_run(parent: Path, plan: Plan, checkout: Path) -> Iterator[GrowingRun]:
    """Create a run from a plan with no cases, for the caller to add cases to one at a time.

    Such a run cannot be resumed, so it is deleted if it does not finish.
    """
    run = StoredRun.create(parent, plan, checkout)
    try:
        with writing(run.folder), ExitStack() as stack:
            names = ("cases.jsonl", "answers.jsonl", "results.jsonl")
            yield GrowingRun(run, [stack.enter_context((run.folder / name).open("wb")) for name in names])
    finally:
        if not run.finished:
            shutil.rmtree(run.folder, ignore_errors=True)


class ResultsOnDisk(Sequence[CaseResult]):
    """A finished run's results, read again each time that they are gone through."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run

    def __len__(self) -> int:
        return sum(self._run.summary.verdicts.values())

    def __iter__(self) -> Iterator[CaseResult]:
        return read_lines(self._run.folder / "results.jsonl", CaseResult)

    def __getitem__(self, place: Any) -> Any:
        is_in_range = isinstance(place, int) and 0 <= place < len(self)
        return next(islice(self, place, None)) if is_in_range else list(self)[place]
