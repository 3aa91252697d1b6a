"""The dashboard product's own API, signed in to when it is first needed."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from navcheck.model.errors import NavcheckError
from navcheck.products.base import SiteApi
from navcheck.project.choices import Choices
from navcheck.project.project import Project


async def _cookies(project: Project) -> Sequence[Mapping[str, Any]]:
    declared = project.config.browser
    if project.site.headers or not project.site.base_url or not (declared.storage_state or declared.sign_in):
        return ()
    # Playwright is slow to import, and most runs never get here.
    from navcheck.browser import sign_in
    from navcheck.browser.launch import BrowserChoices
    from navcheck.browser.session import starting_driver
    from navcheck.project.browsing import browser_config, browser_for

    path = project.path(declared.storage_state) if declared.storage_state else None
    if path and (path.exists() or not declared.sign_in):
        state = sign_in.read_session(path)
        sign_in.keep_secret(state, project.secrets)
    else:
        config = browser_config(project, Choices())
        async with (
            starting_driver() as driver,
            browser_for(project, project.settings(), config, BrowserChoices(), driver) as session,
        ):
            state = session.state
    return list(state["cookies"])


class _LazyApi:
    def __init__(self, project: Project, stack: AsyncExitStack) -> None:
        self._project, self._stack = project, stack
        self._opening = asyncio.Lock()
        # A failure is kept too: trying a wrong password once for each link could lock the account.
        self._api: SiteApi | NavcheckError | None = None

    async def get(self, path: str) -> Any:
        async with self._opening:
            if self._api is None:
                try:
                    self._api = await self._open()
                except NavcheckError as error:
                    self._api = error
        if isinstance(self._api, NavcheckError):
            raise self._api
        return await self._api.get(path)

    async def _open(self) -> SiteApi:
        from navcheck.site.api import site_api

        await self._stack.enter_async_context(self._project.running(site=True))
        return await self._stack.enter_async_context(site_api(self._project.site, await _cookies(self._project)))


@asynccontextmanager
async def api_for(project: Project) -> AsyncIterator[SiteApi]:
    """Nothing happens until the first `get`, which runs [site] start if need be, and signs in."""
    async with AsyncExitStack() as stack:
        yield _LazyApi(project, stack)
