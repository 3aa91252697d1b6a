"""Whether an answer's message says what it must, and agrees with its link."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from navcheck.model.case import Case
from navcheck.model.catalog import Dashboard
from navcheck.model.finding import Finding, finding
from navcheck.model.text import quote, show
from navcheck.model.values import as_text, canonical, members
from navcheck.scoring.mentions import Finders

_FINDERS = Finders(any_case=False)
_BEFORE_A_SENTENCE = re.compile(r"(^|[.!?…。]\s|\n)[\s\"'“‘„«(\[]*$")


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())


def check_says(case: Case, message: str) -> Iterator[Finding]:
    """Report each text in `expected_says` that the message lacks.

    `message` is the text that a reader sees, so a value that appears only inside a link's URL does not count.
    """
    said = _fold(message)
    for text in case.expected_says:
        if _fold(text) not in said:
            yield finding("assertion_failed", f"the message does not say {quote(text)}", None, text)


def check_agreement(words: str, bindings: Mapping[str, Any], dashboard: Dashboard) -> Iterator[Finding]:
    """Find prose such as "Here are Globex's renewals" beside a link that binds Acme."""
    spellings = [as_text(member) for value in bindings.values() for member in members(value)]
    mentions = _FINDERS.of(dashboard).find(words, spellings)
    bound = {
        name: members(canonical(value, dashboard.by_name[name].kind))
        for name, value in bindings.items()
        if name in dashboard.by_name
    }
    # If two variables share an option, a mention of it counts for the one that the link binds to that value.
    agreeing = [one for one in mentions if one.value in bound.get(one.variable, ())]
    for name, values in bound.items():
        others = [
            one.spelling
            for one in mentions
            if one.variable == name
            and not _BEFORE_A_SENTENCE.search(one.before)
            and all(one.spelling != right.spelling for right in agreeing)
        ]
        if values and others and all(right.variable != name for right in agreeing):
            message = f"the message says {show(others[0])}, but the link has {show(bindings[name])}"
            yield finding("message_disagrees", message, name, bindings[name], others[0])
