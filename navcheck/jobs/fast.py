"""Ask the target every case, store the answers, score them and gate."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

from navcheck.config.environment import UnsetVariables
from navcheck.config.schema import TargetConfig
from navcheck.config.secrets import Secrets
from navcheck.jobs.choices import Choices, overlay
from navcheck.jobs.project import Project
from navcheck.jobs.resolving import Resolver, api_for
from navcheck.model.case import Case, Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.json_data import digest
from navcheck.model.run import RunInfo, Shard, TargetInfo
from navcheck.model.settings import Settings
from navcheck.products import get_product
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import origin_of
from navcheck.runs.outcome import Outcome, score_run
from navcheck.runs.redaction import Redactor
from navcheck.runs.runner import Caller, Outage, Pace, for_each
from navcheck.runs.stored import StoredRun, cases_as_stored, catalog_as_stored, hash_of_cases
from navcheck.scoring.verdict import is_skipped
from navcheck.suites.select import select, shard_of
from navcheck.suites.validate import catalog_problems
from navcheck.targets.base import Target
from navcheck.targets.connect import connect
from navcheck.targets.requests import SEARCH_REQUEST, check_template, fill

_FEWEST_RESULTS_ASKED = 10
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
        rules, baseline = choices.gate(entries, strict=strict, thresholds=project.config.thresholds)
        chosen, shard = choose(entries, choices)
        options = choices.options(project.declared_target()[1])
        needs_site = project.serves_target(ready_target(project, strict=choices.strict))
        async with project.running(site=needs_site):
            target = project.target()
            site = SiteMap(choices.settings(project.settings(target)), project.catalog)
            _check_cases(chosen, site, choices)
            requests = _Requests(project, target, site.settings, options)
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
            async with connection or connect(target, project.folder) as connected, api_for(project) as api:
                run = StoredRun.create(choices.store.folder, info, chosen, site.catalog, project.folder)
                redactor = Redactor(secrets, run.info, site)
                resolver = Resolver(project, site, api, choices.warn)
                await _ask(run, connected, pace_of(target, choices), requests, resolver, redactor, choices)
    return score_run(run, baseline)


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


class _Requests:
    """Makes each case's request. Only the prompt and its date go in: a target never sees the labels."""

    def __init__(self, project: Project, target: TargetConfig, settings: Settings, options: Mapping[str, Any]) -> None:
        self._template: dict[str, Any] = target.request or SEARCH_REQUEST
        where = f"targets.{project.declared_target()[0]}.request"
        used = check_template(self._template, ["prompt", "limit", "as_of", "options"], where)
        if "options" not in used:
            self._template = {"options": "{options}", **self._template}
        if "prompt" not in used:
            raise NavcheckError(f"{where}: has no {{prompt}}, so the target would never hear the request.")
        limit = max(settings.k, _FEWEST_RESULTS_ASKED)
        search = get_product(settings.product).search
        if search and search.max_limit and target.tool == search.tool:
            limit = min(limit, search.max_limit)
        self._constants = {"limit": limit, "options": options or None}
        self.fingerprint = digest([project.declared_target()[1].request, target.tool, target.method, self._constants])

    def make(self, case: Case) -> Any:
        as_of = case.as_of.isoformat() if case.as_of else None
        return fill(self._template, {"prompt": case.prompt, "as_of": as_of, **self._constants})


async def _ask(
    run: StoredRun,
    target: Target,
    pace: Pace,
    requests: _Requests,
    resolver: Resolver,
    redactor: Redactor,
    choices: Choices,
) -> None:
    settings = run.info.settings
    cases = [entry.case for entry in run.entries if not is_skipped(entry.case, settings)]
    caller, outage = Caller(target, pace), Outage()
    done, total = 0, len(cases) * settings.repeat
    with run.recording() as record:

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
        await for_each(jobs, ask_one, pace.concurrency)
