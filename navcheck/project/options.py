"""The options for a run. An option that is None is taken from the config, or from the stored run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from navcheck.model.case import Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.plan import BaselineCase, Gating
from navcheck.model.settings import GateRules, Pace, Settings
from navcheck.model.text import quote, suggest
from navcheck.project.cases.select import Selection
from navcheck.project.command_line import CommandLine
from navcheck.project.config.schema import TargetConfig
from navcheck.runs.outcome import Outcome
from navcheck.runs.standing import outcome_of_pages
from navcheck.runs.store.index import Store
from navcheck.scoring.thresholds import check_thresholds

# Called with the work done so far and the work in all.
Progress = Callable[[int, int], None]


def overlay(base: Any, **chosen: Any) -> Any:
    """Copy a dataclass, replacing each field whose value in `chosen` is not None."""
    return replace(base, **{name: value for name, value in chosen.items() if value is not None})


@dataclass(frozen=True, kw_only=True)
class Choices:
    artifacts: Path = Path("artifacts")
    selection: Selection = field(default_factory=Selection)
    # (I, N), counting from 1.
    shard: tuple[int, int] | None = None

    k: int | None = None
    allow_unverified: bool | None = None
    repeat: int | None = None
    min_pass: int | None = None

    strategy: str | None = None
    with_: Sequence[str] | None = None
    without: Sequence[str] | None = None

    thresholds: Mapping[str, float] = field(default_factory=dict)
    strict: bool | None = None
    baseline: str | None = None
    every_panel: bool | None = None
    # Under pytest, where each case is a test: whether all the tests were selected, or some.
    case_by_case: Literal["all", "some"] | None = None

    concurrency: int | None = None
    timeout: float | None = None
    retries: int | None = None
    rate: float | None = None
    resume: str | None = None

    # The command line that makes the same choices, for the "again" line.
    command_line: CommandLine = field(default_factory=CommandLine)
    progress: Progress = lambda done, total: None
    warn: Callable[[str], None] = lambda message: None

    @property
    def store(self) -> Store:
        return Store(self.artifacts)

    def settings(self, base: Settings) -> Settings:
        settings: Settings = overlay(
            base, k=self.k, allow_unverified=self.allow_unverified, repeat=self.repeat, min_pass=self.min_pass
        )
        if settings.min_pass and settings.min_pass > settings.repeat:
            raise NavcheckError(f"--min-pass {settings.min_pass} needs --repeat {settings.min_pass} or more.")
        return settings

    def pace(self, base: Pace) -> Pace:
        pace: Pace = overlay(
            base, concurrency=self.concurrency, timeout=self.timeout, retries=self.retries, rate=self.rate
        )
        return pace

    def options(self, target: TargetConfig) -> dict[str, Any]:
        """What a target that declares strategies or signals is sent as "options"."""
        on, off = (
            [name.strip() for text in texts or () for name in text.split(",")] for texts in (self.with_, self.without)
        )
        for what, names, known in (
            ("strategy", [self.strategy], target.strategies),
            ("signal", on + off, target.signals),
        ):
            for name in names:
                if name is not None and name not in known:
                    raise NavcheckError(f"The target has no {what} {quote(name)}. {suggest(name, known)}")
        if both := sorted(set(on) & set(off)):
            raise NavcheckError(f"The signal {quote(both[0])} is in both --with and --without.")
        if not (target.strategies or target.signals):
            return {}
        signals = [name for name, default in target.signals.items() if (default or name in on) and name not in off]
        strategy = self.strategy or next(iter(target.strategies), None)
        return ({"strategy": strategy} if strategy else {}) | {"signals": signals}

    def gate(
        self, entries: Sequence[Entry], inherited: Gating, *, pages: bool = False, suite: Sequence[Entry] = ()
    ) -> Gating:
        """Apply the flags to a gate from the config or a stored run. With `pages`, it is the gate for pages.

        `suite` holds every case, selected or not, where that is known. A baseline must have judged one of them.
        """
        rules = replace(
            inherited.rules,
            strict=inherited.rules.strict if self.strict is None else self.strict,
            thresholds=check_thresholds(inherited.rules.thresholds) | check_thresholds(self.thresholds),
            allow_unverified=bool(self.allow_unverified or inherited.rules.allow_unverified),
        )
        if self.case_by_case:
            rules = _case_by_case(rules, whole=self.case_by_case == "all")
        if self.baseline is None:
            return Gating(rules, inherited.baseline)
        run = self.store.open(self.baseline)
        earlier = outcome_of_pages(run) if pages else Outcome.of_answers(run)
        cases, wanted = {case.id: case for case, _, _ in run.entries}, {entry.case.id for entry in entries}
        judged = {(one.id, cases[one.id].labels) for one in earlier.results if one.verdict not in ("error", "skipped")}
        if suite and judged.isdisjoint((case.id, case.labels) for case, _, _ in suite):
            raise NavcheckError(
                f"The baseline {run.info.run_id} judged none of these cases, as they are labelled now, so no "
                "regression could be seen. Name another run, or leave out --baseline."
            )
        baseline = {one.id: BaselineCase.of(cases[one.id], one) for one in earlier.results if one.id in wanted}
        return Gating(replace(rules, baseline=run.info.run_id), baseline)

    def for_answers(self, *, of_page_run: bool) -> "Choices":
        """The choices for gating the answers. In a run made for its pages, thresholds apply to the pages only."""
        return replace(self, thresholds={}) if of_page_run else self


def _case_by_case(rules: GateRules, *, whole: bool) -> GateRules:
    """The gate rules under pytest, where each case is a test: strict, and without thresholds.

    An `error_rate` threshold above 0.1 is kept when all the tests were selected, since it relaxes the default limit.
    """
    allowed = rules.thresholds.get("error_rate", 0)
    thresholds = {"error_rate": allowed} if whole and allowed > 0.1 else {}
    return replace(rules, strict=True, thresholds=thresholds, each_case_alone=not whole)
