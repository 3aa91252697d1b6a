"""What a command found, for any output to show."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from navcheck.model.run import CaseResult, Summary
from navcheck.model.smoke import SmokeInfo
from navcheck.runs.store.run import StoredRun
from navcheck.scoring.summary import ALL_SKIPPED


# asyncio.run takes the repr of its result, which for a large run would cost a second and its size again in memory.
@dataclass(frozen=True, repr=False)
class Outcome:
    """The verdicts on a run's answers, or on its pages."""

    run: StoredRun
    summary: Summary
    results: Sequence[CaseResult]
    # How the pages were opened, and where their evidence lies. With these, the results are SmokeResults.
    smoke: SmokeInfo | None = None
    smoke_folder: Path | None = None

    @classmethod
    def of_answers(cls, run: StoredRun) -> "Outcome":
        return cls(run, run.summary, run.results)

    def again(self, case_id: str) -> str | None:
        """The command that repeats one case."""
        arguments = self.smoke.options_of(case_id).arguments if self.smoke else self.run.info.arguments
        return shlex.join(["navcheck", *arguments, "--id", case_id, "--verbose"]) if arguments else None

    @property
    def why_nothing_was_judged(self) -> str | None:
        """A message if every case was skipped or got no answer, else None. This means exit 2, not a failed gate."""
        if ALL_SKIPPED in self.summary.gate.reasons:
            why = "No row has a dashboard's link" if self.run.info.settings.is_audit else "Every case was skipped"
            return f"{why}, so nothing was checked."
        if self.summary.verdicts.keys() - {"error", "skipped"}:
            return None
        judged = [result for result in self.results if result.verdict != "skipped"]
        # A page that failed to load has a finding. Only an error with no finding means that there was no answer.
        if judged and all(result.verdict == "error" and not result.findings for result in judged):
            first = judged[0]
            cause = f"{first.error.type}: {first.error.message}" if first.error else ""
            what = "row could be read" if self.run.info.settings.is_audit else "case was answered"
            return f"Not one {what} ({self.run.info.target.address or self.run.info.target.name}). {cause}"
        return None
