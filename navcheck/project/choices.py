"""How a run is to be made. None leaves a choice to the config, or to the stored run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from navcheck.asking.caller import Pace
from navcheck.config.schema import TargetConfig
from navcheck.judging.outcome import Baseline
from navcheck.model.case import Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.settings import GateRules, Settings
from navcheck.model.text import quote, suggest
from navcheck.scoring.thresholds import check_thresholds
from navcheck.store.index import Store
from navcheck.store.smoke import outcome_of
from navcheck.suites.select import Selection

# Called with the work done so far and the work in all.
Progress = Callable[[int, int], None]


def overlay(base: Any, **chosen: Any) -> Any:
    """A dataclass with those of its fields replaced that were chosen."""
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

    concurrency: int | None = None
    timeout: float | None = None
    retries: int | None = None
    rate: float | None = None
    resume: str | None = None

    # The command line that makes the same choices, for the "again" line.
    arguments: Sequence[str] = ()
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
        self, entries: Sequence[Entry], *, strict: bool, thresholds: Mapping[str, float], pages: bool = False
    ) -> tuple[GateRules, Baseline | None]:
        """The rules, over the given defaults, and the baseline's results by case id."""
        rules = GateRules(
            strict=strict if self.strict is None else self.strict,
            thresholds=check_thresholds(thresholds) | check_thresholds(self.thresholds),
            allow_unverified=pages and bool(self.allow_unverified),
        )
        if self.baseline is None:
            return rules, None
        earlier = outcome_of(self.store.open(self.baseline), pages=pages)
        labels = {entry.case.id: entry.case.labels for entry in earlier.run.entries}
        # A relabelled case is a new one: its old verdict neither forgives it nor counts against it.
        unchanged = {entry.case.id for entry in entries if labels.get(entry.case.id) == entry.case.labels}
        results = {result.id: result for result in earlier.results if result.id in unchanged}
        return replace(rules, baseline=earlier.run.info.run_id), results
