"""What one would write without navcheck: open each link in turn, take a screenshot, and choose each other tab.

It checks nothing. benchmarks/smoke.py runs it, and gives it the browser, the sign-in form and the links on stdin.
"""

import json
import sys
import time

from playwright.sync_api import Browser, Page, StorageState, sync_playwright

# Playwright's own measure of "networkidle", which it offers only once for each document.
IDLE_SECONDS = 0.5
TIMEOUT_MS = 120_000


def sign_in(browser: Browser, form: dict) -> StorageState:
    with browser.new_context() as context:
        context.set_default_timeout(TIMEOUT_MS)
        page = context.new_page()
        page.goto(form["url"])
        for selector, text in form["fill"].items():
            page.fill(selector, text)
        page.click(form["submit"])
        page.wait_for_selector(next(reversed(form["fill"])), state="hidden")
        return context.storage_state()


def choose_each_tab(page: Page) -> None:
    pending, last_change = set(), 0.0

    def note(change, request) -> None:
        nonlocal last_change
        change(request)
        last_change = time.monotonic()

    page.on("request", lambda request: note(pending.add, request))
    page.on("requestfinished", lambda request: note(pending.discard, request))
    page.on("requestfailed", lambda request: note(pending.discard, request))
    for tab in page.get_by_role("tab", selected=False).element_handles():
        tab.click()
        last_change = time.monotonic()
        while pending or time.monotonic() - last_change < IDLE_SECONDS:
            page.wait_for_timeout(25)


def main() -> None:
    job = json.load(sys.stdin)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=job["executable"]) as browser:
        session = job["sign_in"] and sign_in(browser, job["sign_in"])
        for number, link in enumerate(job["links"]):
            with browser.new_context(viewport={"width": 1440, "height": 900}, storage_state=session) as context:
                context.set_default_timeout(TIMEOUT_MS)
                page = context.new_page()
                page.goto(link, wait_until="networkidle")
                page.screenshot(path=f"{number}.png")
                choose_each_tab(page)


if __name__ == "__main__":
    main()
