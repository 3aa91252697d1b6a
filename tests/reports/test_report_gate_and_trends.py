"""What the report says of the gate's rules, and of earlier runs."""

from playwright.sync_api import expect

from navcheck.model.run import Shard, TargetInfo
from navcheck.model.settings import GateRules
from navcheck.model.smoke import SmokeInfo
from navcheck.runs.score_pages import finish_smoke
from navcheck.runs.store.smoke import StoredSmoke
from tests.reports.runs import rows, scored
from tests.reports.test_review_page import ignored_filter, result
from tests.support import answer

SUITE = {"case_files": (("cases.jsonl", 2),)}


def test_a_passing_gate_says_that_strict_was_off_and_names_its_baseline(page, store, show):
    replies = {"fine": answer(), "astray": answer("costs")}
    strict = scored(store, replies)
    show(strict)
    expect(page.locator(".rule")).to_have_count(0)
    show(scored(store, replies, info={"rules": GateRules(strict=False, baseline=strict.info.run_id)}))
    expect(page.get_by_role("heading", level=1)).to_have_text("Gate passed")
    expect(page.locator(".rule")).to_contain_text(["Strict is off", f"baseline is run {strict.info.run_id}"])


def test_trends_tell_runs_apart_and_do_not_draw_a_repeat_or_a_shard(page, store, show):
    target = TargetInfo(name="search", kind="http", options={"faults": ["drop-time"]})
    first = scored(store, {"a": answer(), "b": answer("costs")}, info=SUITE | {"target": target})
    scored(store, {"b": answer("costs")}, info=SUITE | {"selection": True})
    scored(store, {"b": None}, info=SUITE | {"shard": Shard(index=2, total=2, suite_hash="")})
    run = scored(store, {"a": answer(), "b": answer(), "c": answer()}, info=SUITE)
    show(run)
    chart = page.locator("#trends figure").first
    expect(chart.locator(".dots title")).to_have_count(2)
    expect(chart.locator(".dots title")).to_contain_text(["faults: drop-time: 50.0%", run.info.run_id])
    expect(chart.locator(".axis.x text")).to_have_text(["#1", "#2"])
    newest, shard, repeat, oldest = rows(page, "trends")
    assert newest.startswith(f"#2 this run {run.info.run_id}")
    assert "1 case shard 2 of 2" in shard and "1 case a selection" in repeat
    assert oldest.startswith(f"#1 {first.info.run_id}") and "fast faults: drop-time" in oldest


def test_the_trend_of_a_smoke_is_that_of_its_pages(page, store, show):
    scored(store, {"liar": answer()})
    for verdict in (result("liar", scores={"pass_rate": (1, 1)}), ignored_filter()):
        run = scored(store, {"liar": answer()}, info={"command": "smoke", "for_pages": True})
        verdict.scores.setdefault("pass_rate", (0, 1))
        finish_smoke(StoredSmoke.create(run, SmokeInfo(), {}), [verdict])
    show(run)
    points = page.locator("#trends figure").first.locator(".dots title")
    expect(points).to_have_count(2)
    expect(points).to_contain_text([": 100.0%", ": 0.0%"])
