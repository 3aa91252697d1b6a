"""Open the links that a target gives, or that a run holds, and judge their pages."""

from collections.abc import Sequence
from dataclasses import replace

from navcheck.jobs.browsing import Looking, browser_config, browser_for
from navcheck.jobs.fast import run_fast
from navcheck.jobs.planning import choose, ready_target
from navcheck.jobs.visiting import begin_smoke, visit_all
from navcheck.model.case import Entry
from navcheck.model.plan import Gating
from navcheck.model.settings import GateRules, Settings
from navcheck.model.smoke import SmokeResult, SubsetLine
from navcheck.products.sitemap import SiteMap
from navcheck.project.options import Choices
from navcheck.project.project import Project
from navcheck.project.subset import Subset
from navcheck.runs.outcome import Outcome
from navcheck.runs.score_pages import finish_smoke
from navcheck.runs.store.run import StoredRun
from navcheck.scoring.pages.plan import KnownValues, Visit, known_values, plan
from navcheck.site.browser.session import starting_driver
from navcheck.targets.connecting import connect


async def run_smoke(
    project: Project,
    entries: Sequence[Entry],
    subset: Subset,
    choices: Choices,
    looking: Looking,
    run: StoredRun | None = None,
) -> Outcome:
    """Open and judge the pages of `run`. Without `run`, the target is asked first, and its answers form a new run."""
    with project.secrets.kept_out_of_errors():
        chosen = choose(entries, choices)
        # The config's thresholds are on answers, so they do not apply to pages.
        gating = choices.gate(chosen.entries, Gating(GateRules()), pages=True, suite=entries)
        config, smoke = browser_config(project, choices), None
        if run:
            _ = run.summary  # refuses one that did not finish
            smoke = begin_smoke(project, choices, run, chosen.entries, gating, looking, shard=chosen.shard)
        else:
            ready_target(project, choices)
        async with starting_driver() as driver, project.running(site=True):
            settings = _settings_for(project, run) if run else project.settings(project.target())
            # A target's library is slow to load, and so is loaded while the driver starts.
            connection = None if run else connect(project, project.target())
            async with browser_for(project, settings, config, looking.browser, driver) as session:
                if smoke is None:
                    asking = replace(choices.for_answers(of_page_run=True), concurrency=None, progress=Choices.progress)
                    asked = await run_fast(project, entries, asking, connection, command="smoke")
                    smoke = begin_smoke(project, choices, asked.run, chosen.entries, gating, looking)
                site = SiteMap(settings, project.catalog or smoke.run.catalog)
                known = known_values(entry.case for entry in entries)
                planned = _plan_all(project, smoke.run, chosen.entries, known, subset, site)
                results = await visit_all(project, smoke, site, session, planned, choices, looking)
    return finish_smoke(smoke, results)


def _settings_for(project: Project, run: StoredRun) -> Settings:
    """The run's stored settings, updated with the site's current address and product, which may have changed."""
    stored = run.info.settings
    old_base = stored.base_url and project.secrets.restore(stored.base_url)
    base_url = project.settings().base_url or old_base
    rewrites = (
        *map(project.secrets.restore, stored.rewrite_origins),
        *project.site.rewrite_origins,
        *filter(None, [old_base]),
    )
    product = project.site.product if "product" in project.site.model_fields_set else stored.product
    return replace(stored, base_url=base_url, rewrite_origins=rewrites, product=product)


def _plan_all(
    project: Project, run: StoredRun, chosen: Sequence[Entry], known: KnownValues, subset: Subset, site: SiteMap
) -> list[Visit | SmokeResult]:
    answers = {result.id: result for result in run.results}
    planned = []
    for case, _, _ in chosen:
        url, pins = answers[case.id].url, subset.get(case.id) or SubsetLine(id=case.id)
        planned.append(plan(case, answers[case.id], url and project.secrets.restore(url), pins, site, known))
    return planned
