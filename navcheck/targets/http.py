"""A target behind an HTTP endpoint."""

import base64
import re
import zlib
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp
import httpx
from socksio import SOCKSError

from navcheck.model import limits
from navcheck.model.errors import NavcheckError, TargetError
from navcheck.model.json_data import encode
from navcheck.network.transport import transport_for
from navcheck.targets.base import Blocked, excerpt, not_a_url, parse_json, retry_after, too_large
from navcheck.targets.requests import as_parameter

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~\w-]+", re.ASCII)
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class HttpTarget:
    """Talks to httpx's transport, not its client: no cookie passes between cases and no redirect is followed."""

    def __init__(
        self, transport: httpx.AsyncBaseTransport, url: httpx.URL, method: str, headers: httpx.Headers
    ) -> None:
        self._transport, self._url, self._method, self._headers = transport, url, method, headers
        self._is_behind_socks = isinstance(transport, httpx.AsyncHTTPTransport)

    async def ask(self, request: Any) -> Any:
        if self._method == "GET":
            url = self._url.copy_merge_params({key: as_parameter(value) for key, value in request.items()})
            outgoing = httpx.Request("GET", url, headers=self._headers)
        else:
            outgoing = httpx.Request("POST", self._url, headers=self._headers, content=encode(request))
        try:
            response = await self._transport.handle_async_request(outgoing)
            try:
                body = await _read_bounded(response)
            finally:
                await response.aclose()
        except (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, SOCKSError, OSError) as error:
            cause = error.__cause__
            if isinstance(error, httpx.ConnectError | httpx.ProxyError | SOCKSError) and self._is_behind_socks:
                raise TargetError("unreachable", f"cannot connect through the proxy: {error}", True) from None
            if isinstance(cause, aiohttp.ClientConnectorError):
                side = "the proxy" if isinstance(cause, aiohttp.ClientProxyConnectionError) else "the target"
                raise TargetError("unreachable", f"cannot connect to {side}: {cause.os_error}", True) from None
            raise TargetError("connection", f"the connection broke: {error or type(error).__name__}", True) from None
        except UnicodeEncodeError:
            raise TargetError("bad_reply", "the reply's status line or headers are not UTF-8 text") from None
        return _interpret(response, body)


async def _read_bounded(response: httpx.Response) -> bytes:
    """httpx would inflate a body before its size could be checked."""
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > limits.REPLY_BYTES:
            raise too_large()
    encoding = response.headers.get("content-encoding", "identity").lower()
    if encoding == "identity" or not body:
        return bytes(body)
    try:
        inflated = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(body, limits.REPLY_BYTES + 1)
    except zlib.error:
        raise TargetError("bad_reply", f"the reply's {encoding} encoding cannot be undone") from None
    if len(inflated) > limits.REPLY_BYTES:
        raise too_large()
    return inflated


def _interpret(response: httpx.Response, body: bytes) -> Any:
    status = response.status_code
    if response.is_success:
        return parse_json(body.removeprefix(b"\xef\xbb\xbf"))
    if response.has_redirect_location:
        raise TargetError("redirect", f"HTTP {status} to {response.headers['location']}; use the final URL")
    if status == 400:
        with suppress(TargetError):
            match reply := parse_json(body):
                case {"code": "content_filter"} | {"error": {"code": "content_filter"}}:
                    return Blocked(reply)
    retryable = status in (408, 429) or status >= 500
    wait = retry_after(response.headers.get("retry-after", ""))
    raise TargetError(f"http_{status}", f"HTTP {status}: {excerpt(body)}", retryable, wait)


def _checked_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65_536:
            return parsed
    except (httpx.InvalidURL, ValueError):
        pass
    raise not_a_url(url)


def _checked_headers(url: httpx.URL, given: Mapping[str, str]) -> httpx.Headers:
    headers = httpx.Headers({"accept": "application/json", "accept-encoding": "gzip", "user-agent": "navcheck"})
    headers["content-type"] = "application/json"
    if url.userinfo:
        headers["authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    for name, value in given.items():
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.strip().isprintable()):
            raise NavcheckError(f"The header {name} holds a line break or a character that a header cannot carry.")
        headers[name] = value.strip()
    return headers


@asynccontextmanager
async def connect(
    url: str, *, method: str = "POST", headers: Mapping[str, str] | None = None, use_proxy: bool = True
) -> AsyncIterator[HttpTarget]:
    address = _checked_url(url)
    all_headers = _checked_headers(address, headers or {})
    async with transport_for(address, use_proxy=use_proxy) as transport:
        yield HttpTarget(transport, address.copy_with(userinfo=b""), method, all_headers)
