"""Finding and starting a browser."""

import os
import shutil
import sys
from pathlib import Path

from playwright.async_api import Browser, BrowserType, Error, Playwright

from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote, shorten, suggest
from navcheck.project.config.schema import BrowserConfig
from navcheck.project.options import LaunchOptions

BROWSERS = ("chromium", "firefox", "webkit")
_CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_CONNECT_MS = 30_000


def find_executable(name: str = "chromium", headed: bool = False) -> str | None:
    """Find a Chromium on PATH. A headless run prefers the headless shell, which takes a third of the CPU."""
    candidates = _CHROMIUMS if headed else ("chromium-headless-shell", *_CHROMIUMS)
    return next(filter(None, map(shutil.which, candidates)), None) if name == "chromium" else None


def first_line(error: BaseException) -> str:
    """The first line of an error. The rest of a Playwright message is a call log, which may quote a typed password."""
    return shorten(str(error).strip().partition("\n")[0], 400)


async def launch(playwright: Playwright, config: BrowserConfig, launching: LaunchOptions) -> Browser:
    if launching.name not in BROWSERS:
        raise NavcheckError(f"Unknown browser {quote(launching.name)}. {suggest(launching.name, BROWSERS)}")
    kind: BrowserType = getattr(playwright, launching.name)
    if config.endpoint:
        try:
            return await kind.connect(config.endpoint, slow_mo=launching.slow_mo, timeout=_CONNECT_MS)
        except Error as error:
            raise NavcheckError(
                f"Cannot reach the Playwright server at {config.endpoint}: {first_line(error)}"
            ) from None
    # navcheck stops the browser itself, after it has stored what it has.
    options = {
        "headless": not launching.headed,
        "slow_mo": launching.slow_mo,
        "handle_sigint": False,
        **launching.launch_args,
    }
    has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not options["headless"] and not has_display:
        raise NavcheckError("A browser window needs a display, and there is none. Put xvfb-run -a before the command.")
    if not (options.get("executable_path") or options.get("channel")):
        options["executable_path"] = _executable(kind, config, headed=not options["headless"])
    try:
        return await kind.launch(**options)
    except Error as error:
        raise NavcheckError(f"The browser did not start: {first_line(error)}. {_how_to_install(kind)}") from None


def _how_to_install(kind: BrowserType) -> str:
    return f"Install one with: {sys.executable} -m playwright install --with-deps {kind.name}"


def _executable(kind: BrowserType, config: BrowserConfig, *, headed: bool) -> str | None:
    """The path of the browser to launch, or None to use the one that Playwright installed."""
    if config.executable:
        if found := shutil.which(config.executable):
            return found
        raise NavcheckError(f"[browser] executable: {config.executable} is no program. {_how_to_install(kind)}")
    if Path(kind.executable_path).exists():
        return None
    if found := find_executable(kind.name, headed):
        return found
    debian = " (or, on Debian: apt-get install chromium chromium-headless-shell)" if kind.name == "chromium" else ""
    raise NavcheckError(f"No {kind.name} browser was found. {_how_to_install(kind)}{debian}")
