"""Adds up an audit's results as they come, keeping only what its summary needs."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from navcheck.model.case import Entry
from navcheck.model.plan import Plan
from navcheck.model.run import CaseResult, RunInfo, Summary
from navcheck.scoring.gate import objection
from navcheck.scoring.summary import summarise

_MOST_KINDS = 10_000


class CommonFault(NamedTuple):
    rows: int
    code: str
    # The dashboard and variable, where it has them.
    place: str
    example: CaseResult
    message: str


class Tally:
    def __init__(self, info: RunInfo) -> None:
        self._info = info
        # Rows that score alike share one result, so a row costs a pointer, and its id if it fails the gate.
        self._shared: dict[object, CaseResult] = {}
        self._results: list[CaseResult] = []
        self._blocking: list[str] = []
        self._times: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], tuple[CaseResult, str]] = {}

    def add(self, result: CaseResult) -> None:
        key = (result.verdict, *result.scores.items())
        if key not in self._shared:
            self._shared[key] = CaseResult(id="", prompt="", verdict=result.verdict, scores=result.scores)
        self._results.append(self._shared[key])
        if objection(result, strict=self._info.rules.strict, allow_unverified=self._info.rules.allow_unverified):
            self._blocking.append(result.id)
        faults = {(result.error.type, ""): result.error.message} if result.error else {}
        for fault in result.findings:
            place = f"{result.dashboard}: {fault.variable}" if fault.variable else ""
            has_room = len(self._times) < _MOST_KINDS or (fault.code, place) in self._times
            faults.setdefault((fault.code, place if has_room else ""), fault.message)
        for kind, message in faults.items():
            self._times[kind] += 1
            self._examples.setdefault(kind, (result, message))

    def commonest(self) -> list[CommonFault]:
        return [CommonFault(rows, *kind, *self._examples[kind]) for kind, rows in self._times.most_common()]

    def summary(self, info: RunInfo, like_each_row: Entry) -> Summary:
        """Summarise the rows. They have no type, tag or expected dashboard, so one entry can stand for them all."""
        summary = summarise(Plan(info, [like_each_row] * len(self._results)), self._results)
        return replace(summary, gate=replace(summary.gate, blocking=tuple(self._blocking)))
