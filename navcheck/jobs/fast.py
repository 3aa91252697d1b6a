"""Ask the target every case, store the answers, score them and gate."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import replace
from itertools import islice
from typing import Literal

from navcheck.jobs.planning import (
    Chosen,
    choose,
    configured_gate,
    describe_target,
    make_plan,
    pace_of,
    ready_target,
    secrets_for,
)
from navcheck.jobs.resuming import reopen, resumed_plan, with_earlier_choices
from navcheck.model.case import Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.plan import Gating
from navcheck.model.settings import GateRules
from navcheck.products.sitemap import SiteMap
from navcheck.project.cases.validate import catalog_problems
from navcheck.project.options import Choices
from navcheck.project.project import Project
from navcheck.runs.outcome import Outcome
from navcheck.runs.score_answers import score_run
from navcheck.runs.store.run import StoredRun
from navcheck.scoring.verdict import is_skipped
from navcheck.site.lazy_api import api_for
from navcheck.targets.asking.caller import Caller
from navcheck.targets.asking.loop import ask_missing
from navcheck.targets.asking.redaction import Redactor
from navcheck.targets.asking.resolving import Resolver
from navcheck.targets.base import Target
from navcheck.targets.connecting import connect
from navcheck.targets.requests import Requests

_WARNINGS_SHOWN = 5


async def run_fast(
    project: Project,
    entries: Sequence[Entry],
    choices: Choices,
    connection: AbstractAsyncContextManager[Target] | None = None,
    command: Literal["fast", "smoke"] = "fast",
) -> Outcome:
    """Ask the target every selected case, then store, score and gate the answers.

    `connection` replaces the configured target, for a callable with no importable name or a connection that is kept
    open.
    """
    with project.secrets.kept_out_of_errors():
        if earlier := choices.store.open_to_add_to(choices.resume) if choices.resume else None:
            choices = with_earlier_choices(choices, earlier)
        # The config's thresholds are meant for all the cases, not for a smoke subset.
        inherited = configured_gate(project, choices) if command == "fast" else Gating(GateRules())
        if earlier:
            inherited = Gating(replace(inherited.rules, baseline=earlier.info.rules.baseline), earlier.baseline)
        chosen = choose(entries, choices)
        gating = choices.gate(chosen.entries, inherited, suite=entries)
        options = choices.options(project.declared_target()[1])
        async with project.running(site=project.serves_target(ready_target(project, choices))):
            target = project.target()
            site = SiteMap(choices.settings(project.settings(target)), project.catalog)
            _check_cases(chosen, site, choices)
            requests = Requests(project, target, site.settings, options)
            described = describe_target(project, requests.fingerprint, options)
            plan = make_plan(project, choices, command, chosen, described, site, gating)
            plan = resumed_plan(earlier, plan, project.declared_target()[1]) if earlier else plan
            async with connection or connect(project, target) as connected, api_for(project) as api:
                folder = choices.store.folder
                run = reopen(earlier, plan, folder) if earlier else StoredRun.create(folder, plan, project.folder)
                with _saying_how_to_resume(run, choices):
                    await ask_missing(
                        run,
                        Caller(connected, pace_of(target, choices)),
                        requests.make,
                        Redactor(secrets_for(project, chosen.entries, site.settings), run.info, site),
                        name=f"The target ({described.address or described.name})",
                        session_path=target.session,
                        resolve=Resolver(project, site, api, choices.warn).resolved,
                        progress=choices.progress,
                    )
        with _saying_how_to_resume(run, choices):
            return score_run(run)


@contextmanager
def _saying_how_to_resume(run: StoredRun, choices: Choices) -> Iterator[None]:
    resume = f"--resume {run.info.run_id}"
    how = f"go on with navcheck fast {resume}" if run.info.for_pages else f"add {resume} to the same command to go on"
    advice = f"What was answered is stored; {how}"
    try:
        yield
    except NavcheckError as error:
        raise NavcheckError(f"{str(error).rstrip('.')}. {advice}") from None
    except (asyncio.CancelledError, KeyboardInterrupt):
        choices.warn(f"Interrupted. {advice}")
        raise


def _check_cases(chosen: Chosen, site: SiteMap, choices: Choices) -> None:
    entries = chosen.entries
    if entries and not chosen.shard and all(is_skipped(entry.case, site.settings) for entry in entries):
        raise NavcheckError("Every case was skipped: the target offers ranking only, and no case names a dashboard.")
    for problem in islice(catalog_problems(entries, site.catalog) if site.catalog else (), _WARNINGS_SHOWN):
        choices.warn(f"{problem} (navcheck validate lists all such problems)")
