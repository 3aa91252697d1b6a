"""Ask the target every case, store the answers, score them and gate."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import replace
from itertools import islice
from typing import Literal

from navcheck.asking.caller import Caller, Outage, Pace, for_each
from navcheck.asking.redaction import Redactor
from navcheck.asking.requests import Requests
from navcheck.asking.resolving import Resolver, api_for
from navcheck.judging.outcome import Outcome, score_run
from navcheck.model.case import Case, Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.run import RunInfo
from navcheck.products.sitemap import SiteMap
from navcheck.project.choices import Choices
from navcheck.project.planning import choose, describe_target, pace_of, ready_target, secrets_for, settings_to_store
from navcheck.project.project import Project
from navcheck.project.resuming import check_same_job, reopen
from navcheck.scoring.verdict import is_skipped
from navcheck.store.run import StoredRun
from navcheck.suites.validate import catalog_problems
from navcheck.targets.base import Target
from navcheck.targets.connect import connect

_WARNINGS_SHOWN = 5


async def run_fast(
    project: Project,
    entries: Sequence[Entry],
    choices: Choices,
    connection: AbstractAsyncContextManager[Target] | None = None,
    command: Literal["fast", "smoke"] = "fast",
) -> Outcome:
    """`connection` stands in for the configured one: a callable with no importable name, or one that is kept open."""
    with project.secrets.kept_out_of_errors():
        strict = not project.declared_target()[1].live if project.config.strict is None else project.config.strict
        thresholds = project.config.thresholds
        if earlier := choices.store.open_to_add_to(choices.resume) if choices.resume else None:
            choices, strict, thresholds = (
                _as_before(choices, earlier),
                earlier.info.rules.strict,
                earlier.info.rules.thresholds,
            )
        rules, baseline = choices.gate(entries, strict=strict, thresholds=thresholds)
        chosen, shard = (earlier.entries, earlier.info.shard) if earlier else choose(entries, choices)
        options = choices.options(project.declared_target()[1])
        needs_site = project.serves_target(ready_target(project, strict=choices.strict))
        async with project.running(site=needs_site):
            target = project.target()
            site = SiteMap(choices.settings(project.settings(target)), project.catalog)
            _check_cases(chosen, site, choices)
            requests = Requests(project, target, site.settings, options)
            secrets = secrets_for(project, chosen, site.settings)
            info = RunInfo(
                command=command,
                target=describe_target(project, requests.fingerprint, options),
                settings=settings_to_store(site.settings, secrets),
                rules=rules,
                selection=len(chosen) < len(entries),
                shard=shard,
                arguments=tuple(map(secrets.hide, choices.arguments)),
            )
            if earlier:
                check_same_job(earlier, info, entries, site.catalog)
            async with connection or connect(target, project.folder) as connected, api_for(project) as api:
                if earlier:
                    run = reopen(earlier, choices.store.folder)
                else:
                    run = StoredRun.create(choices.store.folder, info, chosen, site.catalog, project.folder)
                redactor = Redactor(secrets, run.info, site)
                resolver = Resolver(project, site, api, choices.warn)
                with _saying_how_to_resume(run, choices):
                    await _ask(run, connected, pace_of(target, choices), requests, resolver, redactor, choices)
        with _saying_how_to_resume(run, choices):
            return score_run(run, baseline, rules=rules)


def _as_before(choices: Choices, earlier: StoredRun) -> Choices:
    """What is not chosen again is as it was."""
    before = {name: getattr(earlier.info.settings, name) for name in ("k", "repeat", "min_pass", "allow_unverified")}
    before["baseline"] = earlier.info.rules.baseline
    return replace(choices, **{name: value for name, value in before.items() if getattr(choices, name) is None})


@contextmanager
def _saying_how_to_resume(run: StoredRun, choices: Choices) -> Iterator[None]:
    advice = f"What was answered is stored; go on with --resume {run.info.run_id}"
    try:
        yield
    except NavcheckError as error:
        raise NavcheckError(f"{str(error).rstrip('.')}. {advice}") from None
    except (asyncio.CancelledError, KeyboardInterrupt):
        choices.warn(f"Interrupted. {advice}")
        raise


def _check_cases(entries: Sequence[Entry], site: SiteMap, choices: Choices) -> None:
    if entries and all(is_skipped(entry.case, site.settings) for entry in entries):
        raise NavcheckError("Every case was skipped: the target offers ranking only, and no case names a dashboard.")
    for problem in islice(catalog_problems(entries, site.catalog) if site.catalog else (), _WARNINGS_SHOWN):
        choices.warn(f"{problem} (navcheck validate lists all such problems)")


async def _ask(
    run: StoredRun,
    target: Target,
    pace: Pace,
    requests: Requests,
    resolver: Resolver,
    redactor: Redactor,
    choices: Choices,
) -> None:
    settings = run.info.settings
    cases = [entry.case for entry in run.entries if not is_skipped(entry.case, settings)]
    caller, outage = Caller(target, pace), Outage()
    with run.recording() as record:
        # A call that failed is still missing its answer.
        answered = {(one.id, one.attempt) for one in run.attempts() if one.error is None}
        done, total = len(answered), len(cases) * settings.repeat

        async def ask_one(job: tuple[Case, int]) -> None:
            nonlocal done
            case, number = job
            attempt = await caller.call(requests.make(case), case.id, number)
            attempt = redactor.safe(case, await resolver.resolved(attempt))
            record(attempt)
            done += 1
            choices.progress(done, total)
            if outage.is_plain_after(attempt) and attempt.error and done < total:
                where = run.info.target.address or run.info.target.name
                raise NavcheckError(f"The target ({where}) is down, so the run stopped early: {attempt.error.message}")

        jobs = ((case, number) for number in range(1, settings.repeat + 1) for case in cases)
        await for_each((job for job in jobs if (job[0].id, job[1]) not in answered), ask_one, pace.concurrency)
