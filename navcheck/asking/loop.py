"""Asks for every answer that a run lacks, and stores each as it arrives."""

from collections.abc import Awaitable, Callable
from typing import Any

from navcheck.asking.caller import Caller, Outage, for_each
from navcheck.asking.redaction import Redactor
from navcheck.model.case import Case
from navcheck.model.errors import NavcheckError
from navcheck.model.run import Attempt
from navcheck.project.choices import Progress
from navcheck.scoring.replies import is_answered
from navcheck.scoring.verdict import is_skipped
from navcheck.store.run import StoredRun


async def ask_missing(
    run: StoredRun,
    caller: Caller,
    request_for: Callable[[Case], Any],
    redactor: Redactor,
    *,
    name: str,
    resolve: Callable[[Attempt], Awaitable[Attempt]] | None = None,
    progress: Progress | None = None,
) -> None:
    """`name` is what to call the target if it turns out to be down, which stops the run."""
    settings, outage = run.info.settings, Outage()
    cases = [entry.case for entry in run.entries if not is_skipped(entry.case, settings)]
    with run.recording() as record:
        answered = {(one.id, one.attempt) for one in run.attempts() if is_answered(one, settings.reply)}
        done, total = len(answered), len(cases) * settings.repeat

        async def ask_one(job: tuple[Case, int]) -> None:
            nonlocal done
            case, number = job
            attempt = await caller.call(request_for(case), case.id, number)
            attempt = redactor.safe(case, await resolve(attempt) if resolve else attempt)
            record(attempt)
            done += 1
            if progress:
                progress(done, total)
            if outage.is_plain_after(attempt) and attempt.error and done < total:
                raise NavcheckError(f"{name} is down, so the run stopped early: {attempt.error.message}")

        jobs = ((case, number) for number in range(1, settings.repeat + 1) for case in cases)
        await for_each((job for job in jobs if (job[0].id, job[1]) not in answered), ask_one, caller.pace.concurrency)
