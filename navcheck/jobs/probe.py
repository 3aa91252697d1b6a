"""Find broken links and dead filters from the catalog alone."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from datetime import date

from navcheck.browser.session import Session, starting_driver
from navcheck.config.schema import TargetConfig
from navcheck.jobs.browsing import Looking, browser_config, browser_for, visit_all
from navcheck.jobs.choices import Choices
from navcheck.jobs.fast import choose, describe_target, pace_of, ready_target, secrets_for, settings_to_store
from navcheck.jobs.link_builder import can_be_written, has_builder, link_builder
from navcheck.jobs.project import Project
from navcheck.model.case import Case, Entry
from navcheck.model.catalog import Dashboard
from navcheck.model.errors import NavcheckError
from navcheck.model.finding import heaviest
from navcheck.model.json_data import encode
from navcheck.model.run import CaseResult, RunInfo, Shard, TargetInfo
from navcheck.model.settings import EVERYTHING, GateRules
from navcheck.model.smoke import SmokeInfo, SmokeResult, SubsetLine
from navcheck.model.text import quote, shorten, suggest
from navcheck.products.sitemap import SiteMap
from navcheck.runs.outcome import score_run
from navcheck.runs.redaction import Redactor
from navcheck.runs.runner import Caller, Outage, for_each
from navcheck.runs.smoke_store import StoredSmoke
from navcheck.runs.stored import StoredRun
from navcheck.smoke.grouping import excuse_idle_values, group
from navcheck.smoke.plan import Visit, not_opened, plan
from navcheck.smoke.probes import Offered, Probe, make_probes
from navcheck.smoke.shown import is_no_choice
from navcheck.targets.base import Target

DEFAULT_LIMIT = 100


@dataclass(frozen=True, kw_only=True)
class Probing:
    dashboards: Sequence[str] = ()
    seed: int = 0
    # None to decode the links and open none.
    looking: Looking | None = None


async def run_probe(project: Project, choices: Choices, probing: Probing) -> StoredSmoke:
    with project.secrets.kept_out_of_errors():
        dashboards = _dashboards(project, probing.dashboards)
        async with AsyncExitStack() as stack:
            driver = await stack.enter_async_context(starting_driver()) if probing.looking else None
            target = ready_target(project, strict=choices.strict) if project.has_target else None
            await stack.enter_async_context(
                project.running(site=bool(driver or (target and project.serves_target(target))))
            )
            settings = replace(choices.settings(project.settings(target)), offers=EVERYTHING, reply=None)
            site = SiteMap(settings, project.catalog)
            builder = target if target and has_builder(target, site) else None
            session = None
            if driver and probing.looking:
                config = browser_config(project, choices)
                session = await stack.enter_async_context(
                    browser_for(project, settings, config, probing.looking.browser, driver)
                )
            elif builder is None:
                raise NavcheckError("With --no-browser and no link builder, nothing would be tested. Set link_request.")
            offered = await _offered_on_pages(dashboards, site, session) if session else {}
            # Made-up dates are fixed for a year, so that a state keeps its id from one run to the next.
            made = make_probes(dashboards, offered, seed=probing.seed, today=date(date.today().year, 1, 1))
            probes, entries, shard = _choose([probe for probe in made if can_be_written(probe, site)], choices)
            gate = choices.gate(entries, strict=True, thresholds={}, pages=True)
            run = create_run(project, entries, site, choices, shard)
            async with link_builder(project, builder, site) as links:
                await ask_for_links(project, run, links, builder, probes, site, choices)
            smoke, results = await judge_links(project, run, site, session, choices, probing.looking)
    assert site.catalog is not None
    notes = (
        [] if builder else ["There is no link builder, so navcheck wrote the links itself: only the page was tested."]
    )
    notes += [] if session else ["No page was opened (--no-browser): only the links were tested."]
    notes += [f"{len(probes):,} of {len(made):,} states were tried; --limit sets how many."] * (len(probes) < len(made))
    results = group(excuse_idle_values(results, probes), probes, site.catalog)
    smoke.finish(smoke_info(run, session, probing.looking, notes), results, *gate)
    return smoke


def smoke_info(
    run: StoredRun, session: Session | None, looking: Looking | None, notes: Sequence[str] = ()
) -> SmokeInfo:
    browser = session.description if session else "none"
    return SmokeInfo(
        browser=browser, contrast=not looking or looking.contrast, arguments=run.info.arguments, notes=tuple(notes)
    )


def _dashboards(project: Project, slugs: Sequence[str]) -> Sequence[Dashboard]:
    if project.catalog is None:
        project.require_something_to_check()
        raise NavcheckError("probe needs a catalog. Import one with navcheck catalog, or pass --catalog FILE.")
    known = project.catalog.by_slug
    for slug in slugs:
        if slug not in known:
            raise NavcheckError(f"The catalog has no dashboard {quote(slug)}. {suggest(slug, known)}")
    return [known[slug] for slug in slugs or known]


async def _offered_on_pages(dashboards: Sequence[Dashboard], site: SiteMap, session: Session) -> Offered:
    """Options that come from a query, and a slider's bounds, are on the page and in no catalog."""
    offered = {}

    async def read(dashboard: Dashboard) -> None:
        first = make_probes([dashboard], {}, seed=0, today=date.today())[0]
        required = {name: value for name, value in first.bindings.items() if dashboard.by_name[name].required}
        if can_be_written(replace(first, bindings=required), site):
            page, _ = await session.look(site.write(dashboard.slug, required), dashboard.variables)
            for name, controls in page.controls.items():
                options = (item for control in controls for item in control.options if not is_no_choice(item))
                offered[dashboard.slug, name] = [item.value or item.text for item in options]

    open_ended = [
        one for one in dashboards if any(not v.options and v.type in ("string", "number") for v in one.variables)
    ]
    await for_each(open_ended, read, session.pages)
    return offered


def case_for(probe: Probe) -> Case:
    prompt = f"{probe.dashboard} with {encode(probe.bindings).decode()}"
    return Case(prompt=prompt, expected_dashboard=(probe.dashboard,), expected_bindings=probe.bindings)


def _choose(probes: Sequence[Probe], choices: Choices) -> tuple[dict[str, Probe], list[Entry], Shard | None]:
    cases = [(case_for(probe), probe) for probe in probes]
    selection = choices.selection
    if selection.limit is None:
        choices = replace(choices, selection=replace(selection, limit=DEFAULT_LIMIT))
    entries, shard = choose([Entry(case) for case, _ in cases], choices)
    by_id = {case.id: probe for case, probe in cases}
    return {entry.case.id: by_id[entry.case.id] for entry in entries}, entries, shard


def create_run(
    project: Project, entries: Sequence[Entry], site: SiteMap, choices: Choices, shard: Shard | None = None
) -> StoredRun:
    secrets = secrets_for(project, entries, site.settings)
    info = RunInfo(
        command="probe",
        target=describe_target(project) if project.has_target else TargetInfo(name="site", kind="none"),
        settings=settings_to_store(site.settings, secrets),
        rules=GateRules(),
        shard=shard,
        arguments=tuple(map(secrets.hide, choices.arguments)),
    )
    return StoredRun.create(choices.store.folder, info, entries, site.catalog, project.folder)


async def ask_for_links(
    project: Project,
    run: StoredRun,
    links: Target,
    config: TargetConfig | None,
    probes: Mapping[str, Probe],
    site: SiteMap,
    choices: Choices,
) -> None:
    pace, outage = pace_of(config or TargetConfig(demo=True), choices), Outage()
    caller, redactor = Caller(links, pace), Redactor(secrets_for(project, run.entries, site.settings), run.info, site)
    with run.recording() as record:

        async def ask(entry: Entry) -> None:
            attempt = redactor.safe(entry.case, await caller.call(probes[entry.case.id], entry.case.id))
            record(attempt)
            if outage.is_plain_after(attempt) and attempt.error:
                raise NavcheckError(f"The link builder is down, so the run stopped early: {attempt.error.message}")

        await for_each(run.entries, ask, pace.concurrency)
    score_run(run)


async def judge_links(
    project: Project, run: StoredRun, site: SiteMap, session: Session | None, choices: Choices, looking: Looking | None
) -> tuple[StoredSmoke, list[SmokeResult]]:
    """Each link's own findings, and then its page's."""
    if session and looking:
        planned = [
            _plan(project, entry.case, decoded, site) for entry, decoded in zip(run.entries, run.results, strict=True)
        ]
        smoke, pages = await visit_all(project, run, site, session, planned, choices, looking)
    else:
        smoke, pages = StoredSmoke.create(run), [not_opened(one, "pass", error=one.error) for one in run.results]
    refusals = {one.id: one.reply.get("refusal") for one in run.attempts() if isinstance(one.reply, dict)}
    results = []
    for decoded, page in zip(run.results, pages, strict=True):
        # A page that was opened has answered for a link whose state the server holds.
        faults = [
            one for one in decoded.findings if one.stage == "link" and not (session and one.code == "unverified_link")
        ]
        if refusal := refusals.get(decoded.id):
            faults = [replace(one, message=f"the link builder refused: {shorten(refusal, 300)}") for one in faults]
        faults += [one for one in page.findings if one.stage == "page"]
        verdict = "error" if decoded.verdict == "error" else heaviest(one.weight for one in faults)
        bindings = decoded.bindings or page.bindings
        results.append(
            replace(page, verdict=verdict, findings=tuple(faults), bindings=bindings, scores=_link_score(decoded))
        )
    return smoke, results


def _link_score(decoded: CaseResult) -> dict[str, tuple[float, float]]:
    return {name: score for name, score in decoded.scores.items() if name == "deep_link_valid_rate"}


def _plan(project: Project, case: Case, decoded: CaseResult, site: SiteMap) -> Visit | SmokeResult:
    # A link that is already known to be lossy is opened for the evidence, and needs no contrasts.
    lossy = any(fault.code == "lossy_link" for fault in decoded.findings)
    pins = SubsetLine(id=case.id, no_effect_ok=tuple(case.expected_bindings or ()) if lossy else ())
    return plan(case, decoded, decoded.url and project.secrets.restore(decoded.url), pins, site, {})
