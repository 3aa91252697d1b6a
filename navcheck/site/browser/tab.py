"""A page in a context of its own."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from playwright.async_api import BrowserContext, Error, Page

from navcheck.site.browser.surface import Surface
from navcheck.site.browser.traffic import keep_events_coming

# The base timeout for taking a screenshot of a page that may be hung, or for closing it.
PATIENCE_SECONDS = 5


@dataclass
class Tab:
    """A page with its own browser context.

    Creating a context costs more than loading most pages, so a tab is reused as long as no page has stored anything in
    it.
    """

    context: BrowserContext
    page: Page
    surface: Surface
    first_cookies: object
    documents: int = 0
    # The session that its context began with.
    state: object = None

    @classmethod
    async def open(cls, context: BrowserContext, scripts: Sequence[str], *, filmed: bool) -> "Tab":
        for script in scripts:
            await context.add_init_script(script)
        page = await context.new_page()
        tab = cls(context, page, await Surface.of(page, filmed=filmed), await context.cookies())
        page.on("domcontentloaded", tab._count_document)
        keep_events_coming(page)
        return tab

    def _count_document(self, page: Page) -> None:
        self.documents += 1

    async def is_untouched(self) -> bool:
        """Whether the context is still as good as new, so that it can be reused.

        It is not if a page changed cookies or storage, for example to remember a filter.
        """
        # Only the last document can be asked what it stored, so there must have been no other.
        documents, self.documents = self.documents, 0
        if documents != 1 or len(self.page.frames) > 1 or len(self.context.pages) > 1:
            return False
        stored, cookies = await asyncio.gather(
            self.page.evaluate("window.__navcheck?.hasStored() ?? true"), self.context.cookies()
        )
        return not stored and cookies == self.first_cookies

    async def close(self, trace: Path | None = None) -> None:
        if trace:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self.context.tracing.stop(path=trace), 4 * PATIENCE_SECONDS)
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self.context.close(), 4 * PATIENCE_SECONDS)
