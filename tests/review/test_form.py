import base64
import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from navcheck.model.worksheet import QUESTIONS
from navcheck.reports.html.form import write_form
from navcheck.review.subjects import subjects
from navcheck.store.run import StoredRun
from tests.support import answer, case

MARKUP = "</script><b>café</b> & co"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@pytest.fixture
def form(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case("007", prompt=MARKUP), case("second"), case("untouched")])
    navcheck("fast", "--url", serve(lambda request: answer("other", explanation=MARKUP)).url, expect=1)
    navcheck("review", "new", "latest", "--format", "html", "--save", "form.html", expect=0)
    return navcheck.folder / "form.html"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_form_is_filled_by_keyboard_survives_a_reload_and_is_imported(navcheck, form, page):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(form.as_uri())
    expect(page.get_by_role("heading")).to_have_text(MARKUP)
    expect(page.locator("[data-fact=reply]")).to_contain_text(MARKUP)

    press(page, "Tab", "r", "1", "Tab", "Tab", "Tab", *"ynxxxxxxxxn", "ArrowRight")
    expect(page.locator("#lacks")).to_have_text("This sheet lacks a reason for the failure and a fix category.")
    expect(page.get_by_role("radio", name="n/a", checked=True)).to_have_count(8)
    press(page, "Tab")
    page.keyboard.type("Wrong café, not any")
    press(page, "Tab", "r", "Tab", "Tab", "Enter", "Tab", "y")
    page.reload()
    expect(page.locator("#progress")).to_have_text("1 done, 1 unfinished, 1 blank")

    press(page, "Tab", "Tab", "Tab", "Enter")
    expect(page.locator("#message")).to_have_text("Not exported. Finish or clear: second.")
    press(page, *["Tab"] * (len(QUESTIONS) + 1), "Space")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export", exact=True).press("Enter")
    download.value.save_as(navcheck.folder / "filled.jsonl")

    common = {"run_id": navcheck.runs[0].name, "reviewer": "r1", "review_notes": "", **dict.fromkeys(QUESTIONS)}
    assert [json.loads(line) for line in (navcheck.folder / "filled.jsonl").read_bytes().splitlines()] == [
        {
            **common,
            "case_id": "007",
            "reviewer_verdict": "partial",
            "intent_understood": True,
            "correct_dashboard_selected": False,
            "trustworthy_explanation": False,
            "primary_failure_reason": "Wrong café, not any",
            "suggested_fix_category": "ranking",
        },
        {
            **common,
            "case_id": "second",
            "reviewer_verdict": "pass",
            "intent_understood": True,
            "primary_failure_reason": "",
            "suggested_fix_category": "",
        },
    ]
    assert navcheck.json("review", "import", "latest", "filled.jsonl", expect=0).json["imported"] == 2
    assert set(requests) == {form.as_uri()}
    assert not errors


def test_screenshots_show_only_web_links_are_live_and_reviewers_keep_their_work_apart(navcheck, form, page):
    run = StoredRun(navcheck.runs[0])
    (run.folder / "shot.png").write_bytes(base64.b64decode(PIXEL))
    first, second, _ = subjects(run)
    chosen = [replace(first, screenshot="shot.png", url="http://127.0.0.1/d/a"), replace(second, url="javascript:1")]
    write_form(form, run, chosen, "r1")
    page.goto(form.as_uri())
    expect(page.get_by_role("img")).to_have_js_property("naturalWidth", 1)
    expect(page.get_by_role("link")).to_have_attribute("href", "http://127.0.0.1/d/a")
    page.get_by_label("Pass", exact=True).check()
    page.get_by_role("button", name="Next case").click()
    expect(page.locator("#link")).to_have_text("javascript:1")
    expect(page.locator("a[href], img")).to_have_count(0)

    write_form(form, run, chosen, "r2")
    page.reload()
    expect(page.locator("#progress")).to_have_text("0 done, 0 unfinished, 2 blank")
