"""Was all of the page read?"""

from collections.abc import Iterator

from navcheck.model.finding import Finding, finding
from navcheck.scoring.pages.examination import Examination


def check_read_whole(examination: Examination) -> Iterator[Finding]:
    if reason := examination.page.unread:
        yield finding("no_effect", f"a part of the page was not read: {reason}")
