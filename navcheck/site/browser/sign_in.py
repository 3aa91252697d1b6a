"""Getting a signed-in session, from a file, a form, or a person."""

import asyncio
import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Error

from navcheck.model.errors import NavcheckError
from navcheck.model.json_data import encode
from navcheck.products.urls import BrokenLink, origin_of, parse_link
from navcheck.project.config.schema import SignInConfig
from navcheck.project.config.secrets import Secrets
from navcheck.project.files.documents import read_json
from navcheck.project.files.text import display_name
from navcheck.project.files.writing import write_file
from navcheck.site.browser.launch import first_line
from navcheck.site.signed_in import SignedIn

# Shorter values are settings, such as a language, and hiding them would garble the evidence.
_SHORTEST_SESSION_VALUE = 8
_POLL_SECONDS = 0.2
_TOKEN = re.compile(r"[\w.~+/=%-]{20,}")


def read_session(path: Path) -> Any:
    if not path.exists():
        raise NavcheckError(f"{display_name(path)}: there is no stored session. Make one with: navcheck login")
    state = read_json(path)
    try:
        _session_values(state)
    except (AttributeError, KeyError, TypeError):
        raise NavcheckError(f"{display_name(path)}: not a stored session. Make one with: navcheck login") from None
    return state


def write_session(path: Path, state: Any) -> None:
    """Store a session in a file that only its owner can read. Another command never reads half of it."""
    write_file(path, [encode(state, indent=1)], private=True)


def _session_values(state: Any) -> list[str]:
    stored = [item for origin in state.get("origins", ()) for item in origin.get("localStorage", ())]
    return [str(item["value"]) for item in (*state["cookies"], *stored)]


def keep_secret(state: Any, secrets: Secrets) -> None:
    """Register a session's cookies and local storage values as secrets, so that they are hidden in output."""
    for value in _session_values(state):
        # A token is often one field of a stored JSON object.
        for part in (value[:4096], *_TOKEN.findall(value)[:20]):
            if len(part) >= _SHORTEST_SESSION_VALUE:
                secrets.add(part, "session")


async def fill_form(context: BrowserContext, form: SignInConfig, base_url: str) -> None:
    site, page, step = origin_of(base_url), await context.new_page(), f"open {form.url}"

    def stay_on_site(url: str) -> None:
        if origin_of(url) != site:
            raise NavcheckError(
                f"[browser.sign_in] leads to {origin_of(url)}, and credentials go to {site} alone. Use navcheck login."
            )

    try:
        url = parse_link(form.url, base_url).url
        stay_on_site(url)
        await page.goto(url)
        for selector, text in form.fill.items():
            step = f"fill {selector}"
            await page.locator(selector).first.wait_for()
            stay_on_site(page.url)
            await page.locator(selector).first.fill(text)
        step = f"click {form.submit}"
        await page.locator(form.submit).first.click()
        step = "sign in, as the form is still there; check the user name and password"
        await page.locator(next(reversed(form.fill))).first.wait_for(state="hidden")
        await page.wait_for_load_state()
        await page.locator("input[type=password]:visible").first.wait_for(state="detached")
    except (Error, BrokenLink) as error:
        raise NavcheckError(f"[browser.sign_in]: could not {step}: {first_line(error)}") from None


async def by_hand(context: BrowserContext, url: str, done: threading.Event) -> Any:
    """Open `url` for a person to sign in, and return the session once `done` is set or the window is closed."""
    page = await context.new_page()
    state: Any = None
    try:
        await page.goto(url)
    except Error as error:
        raise NavcheckError(f"Cannot open {url}: {first_line(error)}") from None
    with suppress(Error):
        while context.pages and not done.is_set():
            # Quitting the whole browser takes the session with it, so the cookies are kept meanwhile.
            state = {"cookies": await context.cookies(), "origins": []}
            await asyncio.sleep(_POLL_SECONDS)
        state = await context.storage_state()
    if not state or not (state["cookies"] or state["origins"]):
        raise NavcheckError("The browser holds no session, so nothing was stored.")
    return state


def load_session(signed_in: SignedIn, stored: Path | None, secrets: Secrets, *, has_form: bool) -> None:
    """Take the stored session, unless this command has one. Its file may be missing only if a form can sign in."""
    if signed_in.state is None and stored and (stored.exists() or not has_form):
        signed_in.state = read_session(stored)
        keep_secret(signed_in.state, secrets)
