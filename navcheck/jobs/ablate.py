"""Measures what each of a target's signals contributes, by comparing a normal run with one that toggles it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from navcheck.jobs.fast import check_answers
from navcheck.jobs.live import running
from navcheck.model.case import Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.run import FORMAT
from navcheck.project.options import RunOptions
from navcheck.project.project import Project
from navcheck.runs.compare import Delta, compare
from navcheck.runs.outcome import Outcome


@dataclass(frozen=True, kw_only=True)
class Worth:
    signal: str
    # Whether it is on in the first run.
    on: bool
    # The run in which it was switched.
    run_id: str
    # `before` is without the signal and `after` with it, so `delta` is its worth.
    metrics: dict[str, Delta]
    helps: list[str]
    hurts: list[str]
    p_value: float


@dataclass(frozen=True, kw_only=True)
class Ablation:
    format: int = FORMAT
    run_id: str
    signals: list[Worth]


async def ablate(project: Project, entries: Sequence[Entry], options: RunOptions) -> Ablation:
    name, declared = project.declared_target()
    if not declared.signals:
        raise NavcheckError(f"The target {name} declares no signals. List them as: signals = {{ synonyms = true }}")

    async def run(chosen: RunOptions) -> Outcome:
        outcome = await check_answers(live, entries, chosen)
        if outcome.why_nothing_was_judged:
            raise NavcheckError(outcome.why_nothing_was_judged)
        return outcome

    worths = []
    async with running(project) as live:
        first = await run(options)
        on_at_first = set(first.run.info.target.options["signals"])
        for signal in declared.signals:
            on = signal in on_at_first
            kept = sorted(on_at_first ^ {signal})
            dropped = [other for other in declared.signals if other not in kept]
            line = options.command_line.with_flags(with_=kept, without=dropped)
            switched = await run(replace(options, with_=kept, without=dropped, command_line=line))
            found = compare(switched, first) if on else compare(first, switched)
            worths.append(
                Worth(
                    signal=signal,
                    on=on,
                    run_id=switched.summary.run_id,
                    metrics=found.metrics,
                    helps=found.fixed,
                    hurts=found.regressed,
                    p_value=found.p_value,
                )
            )
    return Ablation(run_id=first.summary.run_id, signals=worths)
