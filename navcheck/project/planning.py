"""What every run settles before it asks: its cases, its target, its pace, and how they are stored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from navcheck.asking.caller import Pace
from navcheck.config.environment import UnsetVariables
from navcheck.config.schema import TargetConfig
from navcheck.config.secrets import Secrets
from navcheck.model.case import Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.run import Shard, TargetInfo
from navcheck.model.settings import Settings
from navcheck.products.urls import origin_of
from navcheck.project.choices import Choices
from navcheck.project.project import Project
from navcheck.store.run import cases_as_stored, catalog_as_stored, hash_of_cases
from navcheck.suites.select import select, shard_of


class Skipped(NavcheckError):
    """A live target has no key, and the run is not strict."""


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
    return choices.pace(configured)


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
