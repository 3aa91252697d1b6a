"""Do the subset's `shows`, `hides` and `requests` hold?"""

import json
import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from navcheck.model.finding import Finding, finding
from navcheck.model.observation import Observation
from navcheck.model.smoke import SubsetLine
from navcheck.model.text import quote
from navcheck.scoring.pages import shown
from navcheck.scoring.pages.context import PageContext


def check_pins(context: PageContext) -> Iterator[Finding]:
    return broken_pins(context.page, context.visit.pins)


def _holds(whole: str, part: str) -> bool:
    """Whether `whole` contains `part` as a whole word or number.

    So "$412" is not found in "$412,000", nor "Acme" in "Acmeware".
    """
    before = r"(?<![A-Za-z0-9])(?<!\d[,.])" if part[:1].isdigit() else r"(?<![A-Za-z])" if part[:1].isalpha() else ""
    after = r"(?![0-9])(?![,.]\d)" if part[-1:].isdigit() else r"(?![a-z])" if part[-1:].isalpha() else ""
    return re.search(before + re.escape(part) + after, whole) is not None


def _request_texts(page: Observation) -> Iterator[str]:
    for text in (text for request in page.requests for text in request):
        yield from (text, unquote_plus(text))
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            continue
        yield from (json.dumps(data, ensure_ascii=False, separators=gaps) for gaps in ((",", ":"), (", ", ": ")))


def broken_pins(page: Observation, pins: SubsetLine) -> Iterator[Finding]:
    text = shown.tidy(page.text)
    for part in pins.shows:
        if not _holds(text, shown.tidy(part)):
            yield finding("data_mismatch", f"the page should show {quote(part)}, and does not", expected=part)
    for part in pins.hides:
        if _holds(text, shown.tidy(part)):
            yield finding("data_mismatch", f"the page should not show {quote(part)}, and does", actual=part)
    requests = list(_request_texts(page)) if pins.requests else []
    for part in pins.requests:
        if not any(_holds(request, part) for request in requests):
            yield finding("data_mismatch", f"no request for the page's data holds {quote(part)}", expected=part)
