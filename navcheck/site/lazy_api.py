"""The dashboard product's own API, opened when it is first needed and again if its session has expired."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from navcheck.model.errors import NavcheckError
from navcheck.products.base import SiteApi


class LazyApi:
    def __init__(self, open_api: Callable[..., Awaitable[SiteApi]], may_expire: Callable[[], bool]) -> None:
        """`open_api(anew=True)` signs in again. `may_expire` says whether that could mend the session now in use."""
        self._open_api, self._may_expire = open_api, may_expire
        self._opening = asyncio.Lock()
        # A failure is kept too: trying a wrong password once for each link could lock the account.
        self._api: SiteApi | NavcheckError | None = None
        self._is_worth_renewing = False

    async def get(self, path: str) -> Any:
        from navcheck.site.api import NotSignedIn

        api, is_worth_renewing = await self._opened(), self._is_worth_renewing
        try:
            return await api.get(path)
        except NotSignedIn:
            if not is_worth_renewing:
                raise
        return await (await self._opened(in_place_of=api)).get(path)

    async def _opened(self, in_place_of: SiteApi | None = None) -> SiteApi:
        async with self._opening:
            if self._api is in_place_of:
                try:
                    self._api = await self._open_api(anew=in_place_of is not None)
                    self._is_worth_renewing = in_place_of is None and self._may_expire()
                except NavcheckError as error:
                    self._api = error
        if isinstance(self._api, NavcheckError):
            raise self._api
        assert self._api is not None
        return self._api
