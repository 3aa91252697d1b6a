"""The `page` target: types a prompt into an assistant's own box, and reads what the page answers."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote_plus, urlsplit

from playwright.async_api import Error, Locator, Page

from navcheck.model.errors import NavcheckError, TargetError
from navcheck.model.observation import Observation
from navcheck.model.text import as_markdown_link, markdown_escaped, quote
from navcheck.site.browser.launch import first_line
from navcheck.site.browser.session import Session
from navcheck.site.browser.settling import ReaderFault, WhatToRead, settle
from navcheck.site.browser.tab import Tab
from navcheck.site.browser.traffic import Traffic

T = TypeVar("T", bound=Hashable)

# How long a settled page must stay unchanged before its answer is taken. The wait is longer while there is no link,
# because an answer streamed over a WebSocket may only have paused.
_STILL_SECONDS = 0.6
_STILL_SECONDS_WITH_NO_LINK = 3
_POLL_SECONDS = 0.2
_BOXES = "textarea, input:is([type=text], [type=search], :not([type])), [contenteditable=true], [role=textbox]"


class _View(NamedTuple):
    url: str
    # Each link's position in the page, its URL and its text.
    links: tuple[tuple[str, str, str], ...]
    lines: tuple[str, ...]


@dataclass(frozen=True)
class AssistantPage:
    session: Session
    url: str
    # The box's accessible name or CSS selector. Without it, the page must have one box only.
    box: str | None
    is_dashboard: Callable[[str], bool]

    async def ask(self, request: Any) -> Any:
        async with self.conversation() as chat:
            return await chat.ask(request)

    @asynccontextmanager
    async def conversation(self) -> AsyncIterator["_Chat"]:
        chat = _Chat(self)
        try:
            yield chat
        finally:
            if chat.tab:
                await chat.tab.close()


class _Chat:
    """One conversation with the assistant's page, in a tab that the first turn opens."""

    def __init__(self, assistant: AssistantPage) -> None:
        self._assistant, self._session = assistant, assistant.session
        self._subject = WhatToRead((), not_loading=self._session.config.not_loading)
        self.tab: Tab | None = None
        self._turns = 0
        # Whether the last answer was a move to a dashboard, and whether it had a dashboard's link at all.
        self._has_left = self._has_link = False
        self._is_in_mid_turn = False

    async def ask(self, request: Any) -> str:
        """Type the prompt and return the page's answer as Markdown.

        The answer is the links and lines that appeared, or a link to the dashboard if the page navigated to one.
        """
        if self._is_in_mid_turn and self._turns:
            raise TargetError("page", "the page did not answer, and typing a follow-up twice would change its meaning")
        if self._is_in_mid_turn and self.tab:
            await self.tab.close()
            self.tab = None
        self._is_in_mid_turn = True
        try:
            answer = await self._take_turn(request["prompt"])
        except (Error, ReaderFault) as error:
            raise TargetError("connection", f"the page failed: {first_line(error)}", retryable=True) from None
        self._is_in_mid_turn, self._turns = False, self._turns + 1
        return answer

    async def _take_turn(self, prompt: str) -> str:
        tab = self.tab or await self._open()
        page, seen = tab.page, Observation(url=self._assistant.url, status=200)
        with Traffic(page, seen, self._session.config.ignore_requests) as traffic:
            await settle(page, traffic, self._subject)
            if self._has_left and not await self._boxes(page):
                await page.go_back()
                await settle(page, traffic, self._subject)
            box = await self._the_box(page)
            await box.fill(prompt)
            before, tabs = await _view(page), len(tab.context.pages)
            await box.press("Enter")
            answer = await self._answer(tab, traffic, before, tabs, prompt)
        # An error message has no link, and so would pass for a refusal.
        failed = [*seen.server_errors, *seen.refused_requests, *([seen.status] if (seen.status or 0) >= 400 else [])]
        if failed and not self._has_link:
            raise TargetError("page", f"a request of the page failed: {failed[0]}", retryable=not self._turns)
        return answer

    async def _open(self) -> Tab:
        for may_sign_in in (True, False):
            self.tab = tab = await self._session.new_tab()
            response = await tab.page.goto(self._assistant.url, timeout=0)
            status = response.status if response else 200
            wants_password = await tab.page.locator("input[type=password]:visible").count()
            if status < 400 and not wants_password:
                return tab
            if not (may_sign_in and self._session.config.sign_in):
                break
            await tab.close()
            await self._session.sign_in()
        if wants_password:
            raise NavcheckError("The target's page asks for a password. Set [browser.sign_in], or run: navcheck login")
        raise TargetError(f"http_{status}", f"the page answered HTTP {status}", retryable=status >= 500)

    async def _boxes(self, page: Page) -> list[Locator]:
        """The visible boxes that the config's `input` may mean, in any frame. An exact name comes first."""
        name = self._assistant.box
        ways: list[list[Locator]] = [[frame.locator(_BOXES) for frame in page.frames]]
        if name:
            roles = ("textbox", "searchbox", "combobox")
            exact, partial = (
                [frame.get_by_role(role, name=name, exact=whole) for frame in page.frames for role in roles]  # type: ignore[arg-type]
                for whole in (True, False)
            )
            ways = [exact, [frame.locator(f"css={name}") for frame in page.frames], partial]
        for locators in ways:
            with suppress(Error):  # the name is no selector
                if found := [one for locator in locators for one in await locator.filter(visible=True).all()]:
                    return found
        return []

    async def _the_box(self, page: Page) -> Locator:
        boxes, name = await self._boxes(page), self._assistant.box
        if len(boxes) == 1:
            return boxes[0]
        problem = f"has {len(boxes) or 'no'} text boxes" + (f" with the name or selector {quote(name)}" if name else "")
        if self._turns:
            raise TargetError("page", f"after the turn before, the page {problem}")
        raise NavcheckError(f"The target's page {problem}. Set its input to the name or CSS selector of one")

    async def _answer(self, tab: Tab, traffic: Traffic, before: _View, tabs: int, prompt: str) -> str:
        """Wait until the page has answered and stays the same. The call's deadline ends the wait."""
        last, since = before, time.monotonic()
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for page in (*tab.context.pages[tabs:], tab.page):
                if self._went_to_dashboard(page.url, before.url, prompt):
                    with suppress(Error, TimeoutError):
                        # A single-page app may put the filters in its address a moment after the route.
                        await asyncio.wait_for(settle(page, traffic, self._subject), _STILL_SECONDS_WITH_NO_LINK)
                    self._has_left = self._has_link = True
                    return as_markdown_link("dashboard", page.url)
            await settle(tab.page, traffic, self._subject)
            try:
                view = await _view(tab.page)
            except Error:
                continue  # it has gone elsewhere, which the next look will show
            if view != last:
                last, since = view, time.monotonic()
            links = _added(before.links, view.links)
            # A chat repeats the prompt, which is no part of its answer.
            lines = [line for line in _added(before.lines, view.lines) if line != " ".join(prompt.split())]
            has_link = any(self._assistant.is_dashboard(url) for _, url, _ in links)
            patience = _STILL_SECONDS if has_link else _STILL_SECONDS_WITH_NO_LINK
            if (links or lines) and not traffic.awaited and time.monotonic() - since >= patience:
                self._has_left, self._has_link = False, has_link
                return _as_markdown(lines, links)

    def _went_to_dashboard(self, url: str, start: str, prompt: str) -> bool:
        is_search_page = prompt in unquote_plus(urlsplit(url).query) and urlsplit(url).path == urlsplit(start).path
        return url != start and not is_search_page and self._assistant.is_dashboard(url)


async def _view(page: Page) -> _View:
    seen = [await frame.evaluate("window.__navcheck?.readAssistant()") for frame in page.frames if frame.url]
    lines = (" ".join(line.split()) for one in filter(None, seen) for line in one["lines"])
    links = (link for one in filter(None, seen) for link in one["links"])
    return _View(page.url, tuple((place, url, text) for place, url, text in links), tuple(filter(None, lines)))


def _added(before: Sequence[T], after: Sequence[T]) -> list[T]:
    """The items that `after` has and `before` lacks, in order. Among duplicates, the later ones count as new."""
    old, added = Counter(before), []
    for item in after:
        old[item] -= 1
        if old[item] < 0:
            added.append(item)
    return added


def _as_markdown(lines: Sequence[str], links: Sequence[tuple[str, str, str]]) -> str:
    """Write the page's answer as Markdown: its links first, then its lines with the links' texts cut out.

    Only what was a link on the page becomes a link in the result.
    """
    words = "\n\n".join(lines)
    for _, _, text in links:
        words = words.replace(text, "…", 1) if text else words
    # An address that the page only prints cannot be clicked, so it is set as code.
    parts = re.split(r"(\S*(?://|\?\w+=)\S*)", words)
    shown = "".join(
        f"`{part.replace('`', '')}`" if place % 2 else markdown_escaped(part) for place, part in enumerate(parts)
    )
    return "\n\n".join([*(as_markdown_link(text, url) for _, url, text in links), shown])
