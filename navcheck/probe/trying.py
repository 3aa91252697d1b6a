"""A run over states that no case labels, for `probe` and `link --open`: get each link, store it, judge its page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from navcheck.asking.caller import Caller, Outage, for_each
from navcheck.asking.redaction import Redactor
from navcheck.browser.session import Session
from navcheck.config.schema import TargetConfig
from navcheck.judging.outcome import score_run
from navcheck.model.case import Case, Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.finding import heaviest
from navcheck.model.json_data import encode
from navcheck.model.run import CaseResult, RunInfo, Shard, TargetInfo
from navcheck.model.settings import GateRules
from navcheck.model.smoke import SmokeInfo, SmokeResult, SubsetLine
from navcheck.model.text import shorten
from navcheck.pages.plan import Visit, not_opened, plan
from navcheck.probe.states import Probe
from navcheck.products.sitemap import SiteMap
from navcheck.project.browsing import Looking, visit_all
from navcheck.project.choices import Choices
from navcheck.project.planning import describe_target, pace_of, secrets_for, settings_to_store
from navcheck.project.project import Project
from navcheck.store.run import StoredRun
from navcheck.store.smoke import StoredSmoke
from navcheck.targets.base import Target


def case_for(probe: Probe) -> Case:
    prompt = f"{probe.dashboard} with {encode(probe.bindings).decode()}"
    return Case(prompt=prompt, expected_dashboard=(probe.dashboard,), expected_bindings=probe.bindings)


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


def smoke_info(
    run: StoredRun, session: Session | None, looking: Looking | None, notes: Sequence[str] = ()
) -> SmokeInfo:
    browser = session.description if session else "none"
    return SmokeInfo(
        browser=browser, contrast=not looking or looking.contrast, arguments=run.info.arguments, notes=tuple(notes)
    )
