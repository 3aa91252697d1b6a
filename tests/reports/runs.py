"""Makes scored runs for the tests of the report."""

from navcheck.model.case import Case, Entry
from navcheck.model.plan import Plan
from navcheck.model.run import Attempt, Failure, RunInfo, TargetInfo
from navcheck.model.settings import GateRules, Settings
from navcheck.runs.score_answers import score_run
from navcheck.runs.store.run import StoredRun
from tests.support import answer, case

MIXED = {
    "fine": answer(),
    "astray": answer("costs"),
    "astray-too": answer("costs"),
    "other-customer": answer(bindings={"customer": "Zed"}),
    "no-filter": answer(bindings={}),
    "silent": None,
}


def scored(store, replies, target="search", *, info=None, catalog=None, each=None, **labels):
    """`info` holds fields of the run, `labels` those of every case, and `each` those of single cases, by id."""
    entries = [Entry(Case(**case(name, **labels | (each or {}).get(name, {}))), "cases.jsonl") for name in replies]
    usual = {"target": TargetInfo(name=target, kind="http"), "settings": Settings(), "rules": GateRules(strict=True)}
    run = StoredRun.create(store.folder, Plan(RunInfo(**usual | (info or {})), entries, catalog))
    with run.recording() as record:
        for case_id, reply in replies.items():
            record(Attempt(id=case_id, reply=reply, error=None if reply else Failure("timeout", "too slow")))
    return score_run(run).run


def rows(page, section):
    return [" ".join(text.split()) for text in page.locator(f"#{section} tbody tr").all_text_contents()]
