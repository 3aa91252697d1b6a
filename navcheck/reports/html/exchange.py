"""What was said in a case: the earlier turns of its conversation, and the words of its reply."""

from collections.abc import Sequence
from functools import cached_property

from navcheck.model.case import Case
from navcheck.model.conversations import by_id, turns_up_to
from navcheck.model.errors import TargetError
from navcheck.model.run import Attempt, CaseResult
from navcheck.model.settings import Settings
from navcheck.model.text import shorten
from navcheck.reports.scope_words import binding_words, dashboard_name
from navcheck.runs.store.run import StoredRun
from navcheck.scoring.answers.replies import read_reply

_LONGEST_TEXT = 20_000


def _words_of(attempt: Attempt, settings: Settings) -> str:
    try:
        return shorten(read_reply(attempt, settings).answer.message or "", _LONGEST_TEXT)
    except TargetError:
        # The case's error says why the reply cannot be read, and the raw reply is shown.
        return ""


def said(attempts: Sequence[Attempt], settings: Settings) -> list[str]:
    """The prose or message of each attempt, with a stream's pieces joined. Empty if none has any."""
    texts = [_words_of(attempt, settings) for attempt in attempts]
    return texts if any(texts) else []


class Conversations:
    """Looks up the turns that came before a case of one run."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._cases = by_id(run.entries)

    @cached_property
    def _results(self) -> dict[str, CaseResult]:
        return {result.id: result for result in self._run.results} if self._run.finished else {}

    def earlier_turns(self, case: Case | None) -> list[dict[str, str]]:
        """Each earlier request, first to last, with what it opened."""
        turns = turns_up_to(case, self._cases)[:-1] if case else []
        return [{"id": turn.id, "prompt": turn.prompt, "answer": self._opened(turn.id)} for turn in turns]

    def _opened(self, case_id: str) -> str:
        result, catalog = self._results.get(case_id), self._run.catalog
        if result is None:
            return ""
        if not (slug := result.dashboard):
            return f"No dashboard opened ({result.status or result.verdict})"
        scope = (binding_words(catalog, slug, name, value) for name, value in (result.bindings or {}).items())
        return " · ".join([f"Opened {dashboard_name(catalog, slug)}", *scope])
