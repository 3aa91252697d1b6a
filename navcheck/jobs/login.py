"""Sign in once, and store the session for later runs."""

import threading
from pathlib import Path

from navcheck.jobs.browsing import browser_config, browser_for
from navcheck.project.options import Choices
from navcheck.project.project import Project
from navcheck.site.browser.launch import BrowserChoices
from navcheck.site.browser.session import starting_driver
from navcheck.site.browser.sign_in import by_hand, write_session


async def log_in(project: Project, choices: Choices, browser: str, done: threading.Event) -> Path:
    """Sign in, store the session, and return the path of its file.

    It fills in the [browser.sign_in] form if there is one. Otherwise it opens a window for the user, until `done` is
    set.
    """
    with project.secrets.kept_out_of_errors():
        config = browser_config(project, choices)
        path = Path(config.storage_state or project.folder / "auth.json")
        config = config.model_copy(update={"storage_state": None})
        async with starting_driver() as driver, project.running(site=True):
            settings = project.settings(None if project.site.base_url else project.target())
            window = BrowserChoices(name=browser, headed=config.sign_in is None)
            async with browser_for(project, settings, config, window, driver) as session:
                state = session.state or await by_hand(await session.new_context(), settings.base_url or "", done)
    write_session(path, state)
    return path
