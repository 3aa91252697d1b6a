"""Reads a request in the light of the earlier ones in its conversation."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from navcheck.demo._search.ranking import SIGNALS, candidates
from navcheck.demo._search.request import Request, read_request

_CONTINUES = re.compile(r"\s*(and|also|now|only|just|same|(what|how) about|und)\b", re.IGNORECASE)


def read_in_context(queries: Sequence[str], today: date, faults: Collection[str]) -> Request:
    """The last request. A follow-up keeps the topic and the constraints that it does not replace."""
    request = read_request(queries[0], today)
    for query in queries[1:]:
        new = read_request(query, today)
        has_topic = bool(candidates(new, "focused", SIGNALS))
        if (has_topic and not _CONTINUES.match(query)) or not (has_topic or new.constraints):
            request = new
            continue
        replaced = {constraint.name for constraint in new.constraints}
        kept = [] if "forgets-context" in faults else [old for old in request.constraints if old.name not in replaced]
        request = replace(new if has_topic else request, constraints=[*kept, *new.constraints])
    return request
