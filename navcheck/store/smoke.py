"""The results of one opening of a run's links. They lie in a sub-folder and change none of the run's own files."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from navcheck.judging.outcome import Baseline, Outcome
from navcheck.model.errors import NavcheckError
from navcheck.model.run import Summary
from navcheck.model.settings import GateRules
from navcheck.model.smoke import SmokeInfo, SmokeResult
from navcheck.scoring.summary import summarise
from navcheck.store.disk import new_folder, read_lines, read_record, write_file, write_record
from navcheck.store.run import StoredRun, result_as_json


class StoredSmoke:
    def __init__(self, run: StoredRun, folder: Path) -> None:
        self.run, self.folder = run, folder

    @classmethod
    def create(cls, run: StoredRun) -> "StoredSmoke":
        return cls(run, new_folder(run.folder / "smoke"))

    @classmethod
    def all(cls, run: StoredRun) -> list["StoredSmoke"]:
        """Those that finished, oldest first."""
        return [cls(run, summary.parent) for summary in sorted(run.folder.glob("smoke/*/summary.json"))]

    @classmethod
    def latest(cls, run: StoredRun) -> "StoredSmoke | None":
        return next(reversed(cls.all(run)), None)

    @classmethod
    def of_smoke_run(cls, run: StoredRun) -> "StoredSmoke | None":
        """For a run that was made in order to open its pages, which then speak for it."""
        command = run.info.arguments[:1] if run.info.command == "merge" else (run.info.command,)
        if command not in (("smoke",), ("probe",)):
            return None
        smoke = cls.latest(run)
        if smoke is None and command == ("smoke",):
            raise NavcheckError(f"Run {run.info.run_id} did not finish opening its pages.")
        return smoke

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

    def finish(self, info: SmokeInfo, results: list[SmokeResult], rules: GateRules, baseline: Baseline | None) -> None:
        notes = list(info.notes)
        if not info.contrast:
            notes.append("No contrast pages (--no-contrast): the scope was seen in the controls, not in the data.")
        if any(result.trace for result in results):
            notes.append("Traces hold cookies, headers and whatever else was secret. Do not share them.")
        entries = {entry.case.id: entry for entry in self.run.entries}
        opened = [entries[result.id] for result in results]
        self.info, self.results = replace(info, time=datetime.now(UTC).isoformat(timespec="seconds")), results
        self.summary = summarise(replace(self.run.info, rules=rules), opened, results, baseline, notes)
        write_record(self.folder / "smoke.json", self.info)
        write_file(self.folder / "results.jsonl", (result_as_json(result) + b"\n" for result in results))
        write_record(self.folder / "summary.json", self.summary)


def outcome_of(run: StoredRun, *, pages: bool | None = None) -> Outcome:
    """The verdicts on a run's answers or on its pages; by default, on whichever it was made for."""
    smoke = StoredSmoke.of_smoke_run(run) if pages is None else StoredSmoke.latest(run) if pages else None
    if pages and smoke is None:
        raise NavcheckError(f"Run {run.info.run_id} has no smoke results.")
    return smoke.outcome if smoke else Outcome.of(run)
