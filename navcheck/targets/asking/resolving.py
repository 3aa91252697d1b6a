"""Asks the dashboard product what a short link, whose state the server holds, stands for."""

from collections.abc import Callable
from dataclasses import replace

from navcheck.model.case import Case
from navcheck.model.errors import NavcheckError
from navcheck.model.run import Attempt
from navcheck.products.base import SiteApi
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink, Link, moved_to, parse_link
from navcheck.project.config.secrets import Secrets
from navcheck.scoring.answers.reading import read_answer


class Resolver:
    """Resolves a short link in an answer's first result, and adds the full link to the attempt."""

    def __init__(self, site: SiteMap, api: SiteApi, secrets: Secrets, warn: Callable[[str], None]) -> None:
        self._secrets, self._site, self._api, self._warn = secrets, site, api, warn
        self._warned = False

    async def resolved(self, case: Case, attempt: Attempt) -> Attempt:
        resolve = self._site.product.resolve
        if resolve is None or (link := self._held_link(case, attempt)) is None:
            return attempt
        try:
            plain = parse_link(await resolve(link, self._api))
            return replace(attempt, resolved_url=moved_to(plain, self._site.base).url)
        except (NavcheckError, BrokenLink) as error:
            if not self._warned:
                self._warn(self._secrets.hide(f"A link whose state the server holds is left unverified: {error}"))
            self._warned = True
            return attempt

    def _held_link(self, case: Case, attempt: Attempt) -> Link | None:
        if attempt.error or attempt.blocked:
            return None
        try:
            answer = read_answer(case, attempt, self._site).answer
            url = answer.results[0].open_url if answer.status == "ready" and answer.results else None
            link = self._site.locate(url) if isinstance(url, str) else None
        except (NavcheckError, BrokenLink):
            return None
        # A key from another server means nothing to this one.
        if link is None or link.origin != self._site.base.origin:
            return None
        return link if self._site.read(link, self._site.context(None, {})).held else None
