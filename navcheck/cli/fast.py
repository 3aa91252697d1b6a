"""navcheck fast and navcheck score."""

import asyncio

from navcheck.cli.groups import as_arguments, with_groups
from navcheck.cli.options import (
    ARTIFACTS,
    Cases,
    Filters,
    Gating,
    MinPass,
    Output,
    Pacing,
    Repeating,
    Run,
    Scoring,
    Sharding,
    Source,
    choices_from,
)
from navcheck.cli.show import conclude, conclude_skipped, warn, working
from navcheck.files.documents import read_catalog
from navcheck.jobs.fast import Skipped, run_fast
from navcheck.jobs.rescore import rescore
from navcheck.runs.store import Store
from navcheck.suites.load import load_cases


@with_groups
def fast(
    *,
    cases: Cases = None,
    source: Source,
    filters: Filters,
    scoring: Scoring,
    gating: Gating,
    pacing: Pacing,
    repeating: Repeating,
    sharding: Sharding,
    output: Output,
) -> None:
    """Ask the target every case, score the answers, store a run, and gate."""
    project = source.project()
    project.declared_target()
    entries = project.cases(cases or ())
    arguments = ["fast", *map(str, cases or ()), *as_arguments(source, scoring, repeating)]
    try:
        with working("Asking") as progress:
            groups = (filters, scoring, gating, pacing, repeating, sharding)
            choices = choices_from(output, *groups, arguments=arguments, progress=progress, warn=warn)
            outcome = asyncio.run(run_fast(project, entries, choices))
    except Skipped as skipped:
        conclude_skipped(str(skipped), output)
    conclude(outcome, output)


@with_groups
def score(
    *,
    run: Run,
    cases: Cases = None,
    source: Source,
    filters: Filters,
    scoring: Scoring,
    gating: Gating,
    min_pass: MinPass = None,
    output: Output,
) -> None:
    """Score a run's stored answers again, into a new run. The target is not called.

    Cases, catalog and settings are the run's own, but for those given here.
    """
    stored = Store(output.artifacts).open(run)
    named = str(stored.info.run_id if run == "latest" else run)
    arguments = ["score", named, *map(str, cases or ()), *as_arguments(source, scoring)]
    arguments += ["--artifacts", str(output.artifacts)] if output.artifacts != ARTIFACTS else []
    outcome = rescore(
        stored,
        choices_from(output, filters, scoring, gating, arguments=arguments, min_pass=min_pass),
        entries=load_cases(cases) if cases else None,
        catalog=read_catalog(source.catalog) if source.catalog else None,
        product=source.product,
        base_url=source.base_url,
    )
    conclude(outcome, output)
