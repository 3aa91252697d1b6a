"""What an opened case shows of its answer."""

from playwright.sync_api import expect

from navcheck.model.catalog import Catalog
from navcheck.model.settings import Settings
from navcheck.model.validation import adapter
from tests.reports.runs import MIXED, rows, scored
from tests.reports.test_review_page import MARKUP
from tests.support import answer

OPTIONS = [{"value": "Acme", "label": "Acme Corporation"}, {"value": "Zed", "label": "Zed & Sons"}]
CUSTOMER = {"name": "customer", "label": "Client", "type": "string", "options": OPTIONS}
CATALOG = adapter(Catalog).validate_python(
    {
        "dashboards": [
            {"slug": slug, "title": title, "variables": [CUSTOMER]}
            for slug, title in {"sales": "Sales overview", "costs": "Cost centres"}.items()
        ]
    }
)


def opened(page, case_id):
    page.goto(f"{page.url.partition('#')[0]}#case={case_id}")
    expect(page.locator(".case[open] .marks > code")).to_have_text([case_id])
    return page.locator(".case[open]")


def table_of(page, case_id):
    return expect(opened(page, case_id).get_by_role("table", name="What the answer gave").locator("tbody > tr > *"))


def test_expected_stands_beside_got_in_the_catalogs_words(page, store, show):
    show(scored(store, MIXED, catalog=CATALOG))
    sales, acme = "Sales overview sales", "Acme Corporation Acme"
    right_dashboard = ["Dashboard", sales, f"✓ {sales}", "Client customer", acme]
    table_of(page, "fine").to_have_text([*right_dashboard, f"✓ {acme}"])
    table_of(page, "other-customer").to_have_text([*right_dashboard, "✗ Zed & Sons Zed"])
    table_of(page, "no-filter").to_have_text([*right_dashboard, "✗ not set"])
    table_of(page, "astray").to_have_text(
        ["Dashboard", sales, "✗ Cost centres costs", "Client customer", acme, f"{acme}not judged"]
    )
    assert rows(page, "confusions") == [f"{sales} Cost centres costs 2 of 6"]
    page.get_by_role("searchbox").fill("sons")
    expect(page.locator(".marks > code")).to_have_text(["other-customer"])


def test_a_value_gets_no_tick_when_its_link_or_its_stage_is_not_sound(page, store, show):
    show(scored(store, {"lost": answer(open_url="/d/sales"), "broken": answer(open_url="ftp://x")}, catalog=CATALOG))
    for case_id in ("lost", "broken"):
        expect(opened(page, case_id).locator(".answer td").last).not_to_contain_text("✓")
    unjudged = {"settings": Settings(offers=("ranking", "link"))}
    show(scored(store, {"wrong": answer(bindings={"customer": "Zed"})}, info=unjudged))
    expect(opened(page, "wrong").locator(".answer td").last).to_have_text("Zednot judged")


def test_a_follow_up_shows_its_earlier_turns_and_its_prose_above_the_events(page, store, show):
    pieces = ["Here is ", "[sales](http://127.0.0.1/d/sales?customer=Acme). ", MARKUP]
    stream = [{"delta": piece} for piece in pieces]
    turns = {"first": {"prompt": "Sales for Acme"}, "second": {"prompt": "and again?", "after": "first"}}
    prose = {"settings": Settings(text="[].delta")}
    show(scored(store, dict.fromkeys(turns, stream), each=turns, catalog=CATALOG, info=prose))
    case = opened(page, "second")
    expect(case.locator(".turns li")).to_have_text(["Sales for AcmeOpened Sales overview · Client: Acme Corporation"])
    expect(case.locator(".said")).to_have_text("".join(pieces))
    assert case.locator(".said").bounding_box()["y"] < case.locator(".reply").bounding_box()["y"]
    case.get_by_role("link", name="Sales for Acme").click()
    expect(page.locator(".case[open] .prompt")).to_have_text("Sales for Acme")


def test_a_row_of_an_audit_expects_nothing_and_gets_no_tick(page, store, show):
    audit = {"command": "audit", "settings": Settings(is_audit=True)}
    labels = {"expected_dashboard": [], "expected_bindings": None, "expected_status": ["ready", "unsupported"]}
    reply = "See http://127.0.0.1/d/sales?customer=Acme"
    show(scored(store, {"row": reply, "unread": None}, info=audit, catalog=CATALOG, **labels))
    table_of(page, "row").to_have_text(
        ["Dashboard", "Sales overview sales", "Client customer", "Acme Corporation Acme"]
    )
    expect(page.locator(".said")).to_have_text(reply)
    expect(page.get_by_text("Labels")).to_have_count(0)
    expect(page.locator("#stages tbody th")).to_have_text(["no answer", "binding", "link", "explanation"])
