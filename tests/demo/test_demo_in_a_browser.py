"""The demo's form, used as a person uses it."""

import pytest
from playwright.sync_api import expect

from navcheck.demo.server import serve


@pytest.fixture(scope="module")
def demo_url():
    with serve() as url:
        yield url


def test_after_back_the_form_shows_the_values_of_the_data_below_it(page, demo_url):
    page.goto(f"{demo_url}/d/renewal-risk?customer=Acme")
    figures = page.locator("dl").inner_text()
    page.get_by_label("Customer", exact=True).select_option("Globex")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**customer=Globex*")
    page.go_back()
    page.wait_for_load_state("networkidle")  # a browser restores a form's values just after the load
    assert page.locator("dl").inner_text() == figures
    assert page.get_by_label("Customer", exact=True).input_value() == "Acme"


def test_a_bad_value_leaves_the_form_in_place_to_be_corrected(page, demo_url):
    assert page.goto(f"{demo_url}/d/customer-health?segment=ent&score=70&score=20").status == 400
    expect(page.get_by_role("alert")).to_contain_text("after its end")
    expect(page.get_by_role("table")).to_have_count(0)
    expect(page.get_by_label("From")).to_have_value("70")
    page.get_by_label("To", exact=True).fill("90")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**segment=ent&score=70&score=90*")
    expect(page.get_by_role("alert")).to_have_count(0)
