"""A page's requests: which are still awaited, which carried its data, and which failed."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import ConsoleMessage, Error, Page, Request, Response

from navcheck.model import observation
from navcheck.model.observation import Exchange, Observation
from navcheck.products.urls import matches_any

_EVENTS: tuple[Any, ...] = ("request", "response", "requestfinished", "requestfailed", "console", "pageerror")
_ROUNDS_OF_POLLING = 2
_MOST_KEPT = 500
_CACHE_BUSTERS = re.compile(r"(?<=[?&])(_|t|ts|n|r|v|cb|rand|seq|tick|nocache)=[\d.]+(?=&|$)|(0\.)?\d{4,}")
_DATA = ("xhr", "fetch", "document", "eventsource")
_NEVER_ENDS = ("eventsource", "media", "ping", "websocket")
# How each browser says that the page itself called a request off.
_CALLED_OFF = re.compile(r"abort|cancel", re.IGNORECASE)


def _body(request: Request) -> str:
    return (request.post_data_buffer or b"").decode(errors="replace") if request.method != "GET" else ""


def _matches(request: Request, patterns: Sequence[str]) -> bool:
    return matches_any(request.url, patterns) or matches_any(request.url.partition("?")[0], patterns)


def keep_events_coming(page: Page) -> None:
    """Add a permanent no-op listener for each event that `Traffic` uses.

    Adding an event's first listener or removing its last costs a call to the browser. These save that on every load.
    """
    for event in _EVENTS:
        page.on(event, lambda _: None)


class Traffic:
    def __init__(self, page: Page, seen: Observation, ignored: Sequence[str], queries: Sequence[str] = ()) -> None:
        """The replies to requests that match `queries` are kept."""
        self._page, self._seen, self._ignored, self._query_urls = page, seen, ignored, queries
        self._queries: dict[Request, Response | None] = {}
        # For each request in flight: its URL and body without cache-busting digits, and how many rounds of that same
        # request had ended when it began. A request that keeps repeating is polling, and is not awaited.
        self._begun: dict[Request, tuple[str, int]] = {}
        self._rounds: Counter[str] = Counter()
        self._server_errors: dict[str, str] = {}
        self._refused: dict[str, str] = {}
        self.awaited: set[Request] = set()
        self.quiet = asyncio.Event()
        self.quiet.set()
        self.last_change = time.monotonic()
        # The sign of loading that the last look at the page found.
        self.still_loading: str | None = None
        self._listeners: dict[Any, Callable[[Any], None]] = {
            "request": self._on_request,
            "response": self._on_response,
            "requestfinished": self._on_end,
            "requestfailed": self._on_failure,
            "console": self._on_console,
            "pageerror": self._on_uncaught,
        }

    def __enter__(self) -> "Traffic":
        for event, listener in self._listeners.items():
            self._page.on(event, listener)
        return self

    def __exit__(self, *exception: object) -> None:
        for event, listener in self._listeners.items():
            self._page.remove_listener(event, listener)
        self._seen.server_errors = list(self._server_errors.values())
        self._seen.refused_requests = list(self._refused.values())

    async def exchanges(self) -> list[Exchange]:
        """The queries that were answered, in the order in which they were asked."""
        found = []
        for request, response in list(self._queries.items()):
            if response and request not in self._begun and not request.failure:
                # The browser forgets a very large reply. The request still tells what was asked.
                reply = ""
                with suppress(Error):
                    reply = (await response.body()).decode(errors="replace")
                found.append(Exchange(request.url, _body(request), reply))
        return found

    def _is_main(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _keep(self, lines: list[str], line: str) -> None:
        if len(lines) < _MOST_KEPT:
            lines.append(line)

    def _on_request(self, request: Request) -> None:
        if self._is_main(request):
            # What the last document left in flight may never be reported as ended.
            self.awaited.clear()
            self._server_errors.clear()
            self._refused.clear()
            self._seen.requests.clear()
            self._rounds.clear()
            self._queries.clear()
        elif self._seen.status is None:
            return  # from the page that the tab showed before
        elif _matches(request, self._ignored):
            return
        elif _matches(request, self._query_urls):
            self._queries[request] = None
        body = _body(request)
        # The page's own address always holds the scope, and so proves nothing.
        if request.resource_type in (*_DATA, "image") and not self._is_main(request):
            self._seen.requests.append(observation.Request(request.url, body))
        kind = _CACHE_BUSTERS.sub("", f"{request.url} {body}")
        self._begun[request] = kind, self._rounds[kind]
        if self._rounds[kind] < _ROUNDS_OF_POLLING and request.resource_type not in _NEVER_ENDS:
            self.awaited.add(request)
            self.quiet.clear()

    def _on_response(self, response: Response) -> None:
        request = response.request
        if request not in self._begun:
            return
        if request in self._queries:
            self._queries[request] = response
        line = f"{response.status} {request.method} {request.url}"
        if response.status >= 400:
            self._keep(self._seen.failed_requests, line)
        if self._is_main(request):
            self._seen.status = response.status
        elif request.resource_type in _DATA:
            # A server error is cleared only by a retry with exactly the same URL and body.
            same, kind = f"{request.url} {_body(request)}", self._begun[request][0]
            self._server_errors.pop(same, None)
            self._refused.pop(kind, None)
            if response.status >= 500:
                self._server_errors[same] = line
            elif response.status >= 400:
                self._refused[kind] = line

    def _on_failure(self, request: Request) -> None:
        if request in self._begun:
            line = f"{request.failure} {request.method} {request.url}"
            self._keep(self._seen.failed_requests, line)
            # Another host that cannot be reached is most likely a tracker.
            on_site = urlsplit(request.url).hostname == urlsplit(self._seen.url).hostname
            if on_site and request.resource_type in ("xhr", "fetch") and not _CALLED_OFF.search(request.failure or ""):
                self._refused[self._begun[request][0]] = line
        self._on_end(request)

    def _on_end(self, request: Request) -> None:
        if begun := self._begun.pop(request, None):
            kind, round_number = begun
            self._rounds[kind] = max(self._rounds[kind], round_number + 1)
        if request in self.awaited:
            self.awaited.remove(request)
            self.last_change = time.monotonic()
        if not self.awaited:
            self.quiet.set()

    def _on_uncaught(self, error: Error) -> None:
        self._keep(self._seen.uncaught_errors, error.message)
        self._keep(self._seen.console_errors, error.message)

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type == "error":
            self._keep(self._seen.console_errors, message.text)
