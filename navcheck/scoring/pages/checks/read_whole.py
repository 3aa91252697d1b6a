"""Was all of the page read?"""

from collections.abc import Iterator

from navcheck.model.finding import Finding, finding
from navcheck.scoring.pages.context import PageContext


def check_read_whole(context: PageContext) -> Iterator[Finding]:
    if reason := context.page.unread:
        yield finding("no_effect", f"a part of the page was not read: {reason}")
