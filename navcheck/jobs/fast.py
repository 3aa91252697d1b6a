"""Ask the target every case, store the answers, score them and gate."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

from navcheck.config.environment import UnsetVariables
from navcheck.config.schema import TargetConfig
from navcheck.config.secrets import Secrets
from navcheck.jobs.choices import Choices, overlay
from navcheck.jobs.project import Project
from navcheck.jobs.requests import Requests
from navcheck.jobs.resolving import Resolver, api_for
from navcheck.model.case import Case, Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.run import RunInfo, Shard, TargetInfo
from navcheck.model.settings import Settings
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import origin_of
from navcheck.runs.outcome import Outcome, score_run
from navcheck.runs.redaction import Redactor
from navcheck.runs.resume import check_same_job, reopen
from navcheck.runs.runner import Caller, Outage, Pace, for_each
from navcheck.runs.stored import StoredRun, cases_as_stored, catalog_as_stored, hash_of_cases
from navcheck.scoring.verdict import is_skipped
from navcheck.suites.select import select, shard_of
from navcheck.suites.validate import catalog_problems
from navcheck.targets.base import Target
from navcheck.targets.connect import connect

_WARNINGS_SHOWN = 5


class Skipped(NavcheckError):
    """A live target has no key, and the run is not strict."""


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


def choose(entries: Sequence[Entry], choices: Choices) -> tuple[list[Entry], Shard | None]:
    chosen = select(entries, choices.selection)
    if choices.shard is None:
        return chosen, None
    index, total = choices.shard
    shard = Shard(index=index, total=total, suite_hash=hash_of_cases(chosen), of_selection=len(chosen) < len(entries))
    return [entry for entry in chosen if shard_of(entry.case.id, total) == index], shard


def ready_target(project: Project, *, strict: bool | None) -> TargetConfig:
    _ = project.site  # an unset name there is the site's fault, and never a reason to skip
    try:
        return project.target()
    except UnsetVariables as unset:
        if project.declared_target()[1].live and not (project.config.strict if strict is None else strict):
            raise Skipped(f"Skipped: nothing was checked. {unset}") from None
        raise


def pace_of(target: TargetConfig, choices: Choices) -> Pace:
    configured = Pace(concurrency=target.concurrency, timeout=target.timeout, retries=target.retries, rate=target.rate)
    chosen = {name: getattr(choices, name) for name in ("concurrency", "timeout", "retries", "rate")}
    pace: Pace = overlay(configured, **chosen)
    return pace


def describe_target(project: Project, request_hash: str = "", options: Mapping[str, Any] | None = None) -> TargetInfo:
    name, declared = project.declared_target()
    return TargetInfo(
        name=name,
        kind=declared.kind,
        address=project.secrets.hide(declared.address),
        live=declared.live,
        options={**(options or {}), **({"faults": list(project.faults)} if project.faults else {})},
        request_hash=request_hash,
    )


def secrets_for(project: Project, entries: Sequence[Entry], settings: Settings) -> Secrets:
    """The secrets to hide in a run. What its cases or catalog spell out is stored anyway, so it is left readable."""
    if not project.secrets:
        return project.secrets
    for address in filter(None, (settings.base_url, *settings.rewrite_origins)):
        # A stand-in for a port or a host alone would leave no valid address.
        origin = origin_of(address.rstrip("/").removesuffix(":*"))
        if project.secrets.hide(origin) != origin:
            project.secrets.add(origin, "site")
    return project.secrets.except_those_in((cases_as_stored(entries) + catalog_as_stored(project.catalog)).decode())


def settings_to_store(settings: Settings, secrets: Secrets) -> Settings:
    return replace(
        settings,
        base_url=secrets.hide_in(settings.base_url),
        rewrite_origins=tuple(map(secrets.hide, settings.rewrite_origins)),
    )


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
