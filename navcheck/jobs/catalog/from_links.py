"""Adds to the catalog the dashboards of some example links, with the options that their pages offer."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from navcheck.jobs.catalog.guessing import Guess, guess_dashboards
from navcheck.jobs.catalog.job import Import
from navcheck.jobs.catalog.staleness import Change
from navcheck.jobs.live import running
from navcheck.model.catalog import Catalog, Dashboard, Variable
from navcheck.model.errors import NavcheckError
from navcheck.model.observation import Observation
from navcheck.model.text import count, quote
from navcheck.model.validation import validate
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink, Link
from navcheck.project.files.catalog_file import add_to_catalog, write_catalog
from navcheck.project.files.documents import read_catalog
from navcheck.project.files.json_edits import Place
from navcheck.project.files.writing import locked
from navcheck.project.options import LaunchOptions
from navcheck.project.project import Project
from navcheck.scoring.pages.arrival import arrival_fault
from navcheck.scoring.pages.shown import is_no_choice
from navcheck.scoring.pages.unlabelled import choosers_showing
from navcheck.site.browser.settling import WhatToRead


async def catalog_from_links(project: Project, urls: Sequence[str]) -> Import:
    """Open each link, pressing no control, and add what the catalog lacks. Nothing in it is changed or removed."""
    if project.is_demo or project.site.product != "query":
        raise NavcheckError('Links can be imported only from your own site, under the product "query".')
    if not project.site.base_url:
        raise NavcheckError("A browser needs to know where links open. Set [site] base_url, or pass --base-url.")
    path = project.catalog_path or project.folder / "catalog.json"
    for url in urls:
        project.secrets.add_url(url)
    async with running(project) as live:
        settings = project.settings()
        site = SiteMap(settings, read_catalog(path) if path.exists() else None)
        guesses = guess_dashboards([_on_the_site(url, site) for url in urls], site)
        guessed = SiteMap(settings, Catalog(dashboards=tuple(guess.dashboard for guess in guesses)))
        async with live.browser(settings, project.browser(), LaunchOptions()) as session:
            pages = [await session.look(one.link.url, WhatToRead(one.dashboard.variables)) for one in guesses]
        dashboards = [_as_on_its_page(guess, page, guessed) for guess, (page, _) in zip(guesses, pages, strict=True)]
    changes, notes = _add(path, dashboards), ["Types and options are guesses, so read them."]
    if keys := list(dict.fromkeys(key for guess in guesses for key in guess.left_out)):
        ignored = json.dumps([*settings.ignore_keys, *keys], ensure_ascii=False)
        notes.append(f"Some keys are taken to be no filters. If so, set under [site]: ignore_keys = {ignored}")
    return Import(path, read_catalog(path), changes, notes)


def _on_the_site(url: str, site: SiteMap) -> Link:
    try:
        return site.locate(url)
    except BrokenLink as error:
        raise NavcheckError(f"{quote(url)} is no link on your site: {error}") from None


def _as_on_its_page(guess: Guess, page: Observation, site: SiteMap) -> Dashboard:
    dashboard = guess.dashboard
    if fault := arrival_fault(page, dashboard.slug, site):
        raise NavcheckError(f"{guess.link.url}: {fault.message}. The catalog was left as it is.")
    values = site.read(guess.link, site.context(dashboard.slug, {})).values
    variables = tuple(_with_options(one, values.get(one.name), page) for one in dashboard.variables)
    return Dashboard(slug=dashboard.slug, route=dashboard.route, variables=variables)


def _with_options(variable: Variable, value: Any, page: Observation) -> Variable:
    if variable.type != "string" or value is None:
        return variable
    readings = page.controls.get(variable.name) or choosers_showing(page, variable, value)
    offered = {
        item.value or item.text: item.text for one in readings[:1] for item in one.options if not is_no_choice(item)
    }
    options = [{"value": key, "label": text if text.strip() and text != key else None} for key, text in offered.items()]
    return validate(Variable, variable.model_dump() | {"options": options}, f"The options of {variable.name}")


def _add(path: Path, dashboards: Sequence[Dashboard]) -> list[Change]:
    with locked(path):
        stored = read_catalog(path) if path.exists() else Catalog(dashboards=())
        additions = [_what_is_new(one, stored.by_slug.get(one.slug)) for one in dashboards]
        if not path.exists():
            write_catalog(path, Catalog(dashboards=tuple(dashboards)))
        elif edits := list(_edits(stored, additions)):
            add_to_catalog(path, edits)
    new = [Change(one.slug, None, f"route {one.route}") for one in additions if one.slug not in stored.by_slug]
    return new + [
        Change(one.slug, variable.name, _described(variable)) for one in additions for variable in one.variables
    ]


def _what_is_new(guessed: Dashboard, stored: Dashboard | None) -> Dashboard:
    known = stored.variables if stored else ()
    taken = {key for one in known for key in (one.name, *one.url_keys, *one.preset_keys)}
    variables = tuple(one for one in guessed.variables if taken.isdisjoint((one.name, *one.url_keys)))
    return guessed.model_copy(update={"variables": variables}) if stored else guessed


def _edits(stored: Catalog, additions: Sequence[Dashboard]) -> Iterator[tuple[Place, str, Any]]:
    places = {one.slug: place for place, one in enumerate(stored.dashboards)}
    entries = {one.slug: one.model_dump(mode="json", exclude_defaults=True) for one in additions}
    for slug, entry in entries.items():
        if slug in places and entry.get("variables"):
            yield ("dashboards", places[slug]), "variables", entry["variables"]
    if new := [entry for slug, entry in entries.items() if slug not in places]:
        yield (), "dashboards", new


def _described(variable: Variable) -> str:
    options = f", with {count(len(variable.options), 'option')}" if variable.options else ""
    return f"variable {variable.name} is {variable.kind}{options}"
