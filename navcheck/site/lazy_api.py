"""The dashboard product's own API, signed in to when it is first needed."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from navcheck.model.errors import NavcheckError
from navcheck.products.base import SiteApi
from navcheck.project.options import Choices
from navcheck.project.project import Project


async def _cookies(project: Project, *, anew: bool) -> Sequence[Mapping[str, Any]]:
    """The cookies for the site's API, from this command's session or else the stored one.

    It signs in through the form if there is neither, or if `anew` is set and this command has not yet signed in.
    """
    declared, signed_in = project.config.browser, project.signed_in
    if project.site.headers or not project.site.base_url or not (declared.storage_state or declared.sign_in):
        return ()
    # Playwright is slow to import, and most runs never get here.
    from navcheck.jobs.browsing import browser_config, browser_for
    from navcheck.site.browser import sign_in
    from navcheck.site.browser.launch import BrowserChoices
    from navcheck.site.browser.session import starting_driver

    path = project.path(declared.storage_state) if declared.storage_state else None
    if signed_in.state is None and path and (path.exists() or not declared.sign_in):
        signed_in.state = sign_in.read_session(path)
        sign_in.keep_secret(signed_in.state, project.secrets)
    if signed_in.state is None or (anew and not signed_in.is_fresh):
        config = browser_config(project, Choices())
        async with (
            starting_driver() as driver,
            browser_for(project, project.settings(), config, BrowserChoices(), driver) as session,
        ):
            await session.sign_in()
    return list(signed_in.state["cookies"])


class _LazyApi:
    def __init__(self, project: Project, stack: AsyncExitStack) -> None:
        self._project, self._stack = project, stack
        self._opening = asyncio.Lock()
        # A failure is kept too: trying a wrong password once for each link could lock the account.
        self._api: SiteApi | NavcheckError | None = None
        self._began_fresh = False

    async def get(self, path: str) -> Any:
        from navcheck.site.api import NotSignedIn

        api = await self._opened()
        may_have_expired = self._project.config.browser.sign_in and not self._began_fresh
        try:
            return await api.get(path)
        except NotSignedIn:
            if not may_have_expired:
                raise
        return await (await self._opened(in_place_of=api)).get(path)

    async def _opened(self, in_place_of: SiteApi | None = None) -> SiteApi:
        from navcheck.site.api import site_api

        async with self._opening:
            if self._api is in_place_of:
                try:
                    await self._stack.enter_async_context(self._project.running(site=True))
                    cookies = await _cookies(self._project, anew=in_place_of is not None)
                    self._began_fresh = self._project.signed_in.is_fresh or in_place_of is not None
                    self._api = await self._stack.enter_async_context(site_api(self._project.site, cookies))
                except NavcheckError as error:
                    self._api = error
        if isinstance(self._api, NavcheckError):
            raise self._api
        assert self._api is not None
        return self._api


@asynccontextmanager
async def api_for(project: Project) -> AsyncIterator[SiteApi]:
    """Yield a lazy client for the site's API. Its first `get` runs [site] start if needed, and signs in."""
    async with AsyncExitStack() as stack:
        yield _LazyApi(project, stack)
