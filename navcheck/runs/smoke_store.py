"""The results of one opening of a run's links. They lie in a sub-folder and change none of the run's own files."""

from functools import cached_property
from pathlib import Path

from navcheck.model.run import Summary
from navcheck.model.smoke import SmokeInfo, SmokeResult
from navcheck.runs.disk import new_folder, read_lines, read_record, write_file, write_record
from navcheck.runs.outcome import Outcome
from navcheck.runs.stored import StoredRun, result_as_json


class StoredSmoke:
    def __init__(self, run: StoredRun, folder: Path) -> None:
        self.run, self.folder = run, folder

    @classmethod
    def create(cls, run: StoredRun) -> "StoredSmoke":
        return cls(run, new_folder(run.folder / "smoke"))

    @classmethod
    def latest(cls, run: StoredRun) -> "StoredSmoke | None":
        """The last one that finished."""
        summaries = sorted(run.folder.glob("smoke/*/summary.json"))
        return cls(run, summaries[-1].parent) if summaries else None

    @cached_property
    def info(self) -> SmokeInfo:
        return read_record(self.folder / "smoke.json", SmokeInfo)

    @cached_property
    def summary(self) -> Summary:
        return read_record(self.folder / "summary.json", Summary)

    @cached_property
    def results(self) -> list[SmokeResult]:
        return list(read_lines(self.folder / "results.jsonl", SmokeResult))

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.run, self.summary, self.results, self.info.arguments, self.folder)

    def finish(self, info: SmokeInfo, results: list[SmokeResult], summary: Summary) -> None:
        write_record(self.folder / "smoke.json", info)
        write_file(self.folder / "results.jsonl", (result_as_json(result) + b"\n" for result in results))
        write_record(self.folder / "summary.json", summary)
        self.info, self.results, self.summary = info, results, summary
