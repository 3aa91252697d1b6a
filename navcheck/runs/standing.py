"""Whether a stored run passes, with its answers and its pages both counted."""

from dataclasses import replace

from navcheck.model.errors import NavcheckError
from navcheck.model.run import Summary
from navcheck.runs.outcome import Outcome
from navcheck.runs.score_pages import Pages
from navcheck.runs.store.run import StoredRun
from navcheck.runs.store.smoke import StoredSmoke
from navcheck.scoring.summary import failed_for


def _pages_summary(run: StoredRun) -> Summary | None:
    smokes = StoredSmoke.all(run)
    if len(smokes) == 1 and smokes[0].finished:
        # The usual run, for which `history` need read no results.
        return smokes[0].summary
    pages = Pages.of(run)
    return pages.outcome.summary if pages else None


def summary_of(run: StoredRun) -> Summary:
    """The summary that decides whether a run passes.

    For a run made for its pages, it is the pages' summary. Otherwise it is the answers' summary, marked as failed if
    the run also has pages and those failed.
    """
    pages = _pages_summary(run)
    if pages and run.info.for_pages:
        return pages
    if pages and not pages.passed:
        return failed_for(run.summary, f"its pages failed ({'; '.join(pages.gate.reasons)})")
    return run.summary


def outcome_of(run: StoredRun) -> Outcome:
    """The run's main outcome: that of its pages if it was made for them, else its answers with `summary_of`."""
    return outcome_of_pages(run) if run.info.for_pages else replace(Outcome.of_answers(run), summary=summary_of(run))


def outcome_of_pages(run: StoredRun) -> Outcome:
    """The outcome of a run's pages. Raises NavcheckError if no page was opened, or a smoke did not finish."""
    pages = Pages.of(run)
    if pages is None:
        raise NavcheckError(f"Run {run.info.run_id} has no smoke results.")
    return pages.whole().outcome


def every_outcome(run: StoredRun) -> list[Outcome]:
    """The outcome of a run's answers, followed by that of its pages if any were to be opened."""
    pages = Pages.of(run)
    return [Outcome.of_answers(run), *([pages.outcome] if pages else [])]
