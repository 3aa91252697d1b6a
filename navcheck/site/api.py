"""A dashboard product's own API, read as the signed-in user."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
import httpx
import pydantic_core
from socksio import SOCKSError

from navcheck.config.schema import SiteConfig
from navcheck.model import limits
from navcheck.model.errors import NavcheckError
from navcheck.model.json_data import check_shape
from navcheck.network.transport import transport_for
from navcheck.products.base import SiteApi
from navcheck.products.urls import segments

DEADLINE_SECONDS = 60
_HOW_TO_SIGN_IN = "To sign in, set [site] headers or [browser.sign_in], or run: navcheck login"


class NotSignedIn(NavcheckError):
    """The site refused a call as it does to a stranger."""


def _belongs(cookie: Mapping[str, Any], url: httpx.URL) -> bool:
    """Whether a browser would send this cookie there."""
    domain, path = str(cookie.get("domain", "")).lower(), str(cookie.get("path", "/"))
    expires = cookie.get("expires")
    is_trusted = url.scheme == "https" or url.host in ("localhost", "127.0.0.1", "::1")
    return (
        (f".{url.host}".endswith(domain) if domain.startswith(".") else url.host == domain.strip("[]"))
        and f"{url.path}/".startswith(path.rstrip("/") + "/")
        and (is_trusted or not cookie.get("secure"))
        and not (isinstance(expires, int | float) and 0 <= expires < time.time())
    )


class _Api:
    def __init__(self, client: httpx.AsyncClient, base_url: str, cookies: Sequence[Mapping[str, Any]]) -> None:
        self._client, self._base_url, self._cookies = client, base_url.rstrip("/"), cookies

    async def get(self, path: str) -> Any:
        route = path.partition("?")[0]
        if not route.startswith("/") or segments(f"/base{route}")[:1] != ("base",):
            raise NavcheckError(f"{route} is not a path below base_url.")
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                body = await self._fetch(httpx.URL(self._base_url + path), route)
        except TimeoutError:
            raise NavcheckError(f"The site did not answer {route} within {DEADLINE_SECONDS} s.") from None
        except (httpx.LocalProtocolError, UnicodeError):
            raise NavcheckError("[site] headers or a cookie holds a character that a header cannot carry.") from None
        except (httpx.HTTPError, httpx.InvalidURL, aiohttp.ClientError, SOCKSError) as error:
            raise NavcheckError(f"Cannot ask the site for {route}: {str(error) or type(error).__name__}") from None
        try:
            data = pydantic_core.from_json(body, allow_inf_nan=False)
            check_shape(data)
        except (ValueError, TypeError):
            raise NavcheckError(f"The site's reply to {route} is not JSON. Check [site] base_url.") from None
        return data

    async def _fetch(self, url: httpx.URL, route: str) -> bytes:
        jar = "; ".join(f"{one.get('name')}={one.get('value')}" for one in self._cookies if _belongs(one, url))
        async with self._client.stream("GET", url, headers={"cookie": jar} if jar else {}) as response:
            if not response.is_success:
                hint = f" {_HOW_TO_SIGN_IN}" if response.is_redirect or response.status_code in (401, 403) else ""
                kind = NotSignedIn if hint else NavcheckError
                raise kind(f"The site answered HTTP {response.status_code} to {route}.{hint}")
            body = bytearray()
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > limits.REPLY_BYTES:
                    megabytes = limits.REPLY_BYTES // limits.MEGABYTE
                    raise NavcheckError(f"The site's reply to {route} is over the limit of {megabytes} MB.")
        return bytes(body)


@asynccontextmanager
async def site_api(site: SiteConfig, cookies: Sequence[Mapping[str, Any]] = ()) -> AsyncIterator[SiteApi]:
    """`cookies` are in Playwright's form. No redirect is followed, so credentials stay on base_url's origin."""
    if not site.base_url:
        raise NavcheckError("The product's API needs an address. Set [site] base_url, or pass --base-url.")
    # Uncompressed, so that the size which is bounded is the size which is held.
    headers = httpx.Headers({"accept": "application/json", "accept-encoding": "identity", "user-agent": "navcheck"})
    for name, value in site.headers.items():
        if not (name + value).isascii():
            raise NavcheckError(f"[site] headers: {name} holds a character that a header cannot carry.")
        headers[name] = value.strip()
    # A site that navcheck starts is on this machine, so no proxy applies.
    transport = transport_for(httpx.URL(site.base_url), use_proxy=not site.start)
    async with httpx.AsyncClient(headers=headers, timeout=None, transport=transport, trust_env=False) as client:
        yield _Api(client, site.base_url, cookies)
