"""Keeps secrets out of stored answers without changing a verdict."""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

from navcheck.config.secrets import Secrets
from navcheck.model.case import Case
from navcheck.model.finding import Finding
from navcheck.model.run import Attempt, CaseResult, Failure, Pinned, RunInfo
from navcheck.model.text import shorten
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.verdict import basis, score_attempt

_WITHHELD = "found in the reply as it arrived; the details hold a secret"


def _outcome(result: CaseResult) -> object:
    return result.verdict, [fault.code for fault in result.findings], result.scores


def _texts_by_path(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    """Yield (path of keys, containing list or object, index or key) for each string in JSON data."""
    places = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for place, value in places:
        inner = (*path, place) if isinstance(place, str) else path
        yield from [(inner, data, place)] if isinstance(value, str) else _texts_by_path(value, inner)


def _without_split_secrets(reply: Any, secrets: Secrets) -> Any:
    """Hide secrets that a stream splits over several events.

    Where a field has such a secret, its whole redacted text goes into the first event, and is emptied in the rest.
    """
    if not secrets or not isinstance(reply, list):
        return reply
    events, changed = deepcopy(reply), False
    pieces = defaultdict(list)
    for path, holder, place in _texts_by_path(events):
        pieces[path].append((holder, place))
    for places in pieces.values():
        texts = [holder[place] for holder, place in places]
        whole = "".join(texts)
        if (hidden := secrets.hide(whole)) != whole and hidden != "".join(map(secrets.hide, texts)):
            for holder, place in places:
                holder[place], hidden, changed = hidden, "", True
    return events if changed else reply


class Redactor:
    """Replaces the secrets in an answer with stand-ins before it is stored.

    The redacted answer nearly always scores as the original did. If it does not, the original's result is stored with
    it, as `pinned`.
    """

    def __init__(self, secrets: Secrets, info: RunInfo, real_site: SiteMap) -> None:
        self._secrets, self._info, self._real_site = secrets, info, real_site
        self._stored_site = SiteMap(info.settings, real_site.catalog)
        self._same_site = info.settings == real_site.settings

    def safe(self, case: Case, attempt: Attempt) -> Attempt:
        if attempt.error:
            message = shorten(" ".join(self._secrets.hide(attempt.error.message).split()), 500)
            return replace(attempt, error=Failure(attempt.error.type, message))
        reply = self._secrets.hide_in(_without_split_secrets(attempt.reply, self._secrets))
        resolved_url = self._secrets.hide_in(attempt.resolved_url)
        if reply is attempt.reply and resolved_url is attempt.resolved_url and self._same_site:
            return attempt
        hidden = replace(attempt, reply=reply, resolved_url=resolved_url)
        true, stored = score_attempt(case, attempt, self._real_site), score_attempt(case, hidden, self._stored_site)
        if _outcome(true) == _outcome(stored):
            return hidden
        return replace(hidden, pinned=Pinned(basis=basis(case, self._info), result=self._without_secrets(true)))

    def _without_secrets(self, result: CaseResult) -> CaseResult:
        hide = self._secrets.hide_in
        return replace(
            result,
            findings=tuple(map(self._without_details, result.findings)),
            error=result.error and Failure(result.error.type, _WITHHELD),
            dashboard=hide(result.dashboard),
            bindings=hide(result.bindings),
            url=hide(result.url),
            other_origin=hide(result.other_origin),
            variables={hide(name): tally for name, tally in result.variables.items()},
        )

    def _without_details(self, fault: Finding) -> Finding:
        hide = self._secrets.hide_in
        # A shortened message may end in part of a secret, which could no longer be recognised.
        message = _WITHHELD if "…" in fault.message else hide(fault.message)
        return replace(
            fault,
            variable=hide(fault.variable),
            expected=hide(fault.expected),
            actual=hide(fault.actual),
            message=message,
        )
