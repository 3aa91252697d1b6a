"""Sign in once, and store the session for later runs."""

import threading
from pathlib import Path

from navcheck.jobs.live import running
from navcheck.project.options import LaunchOptions
from navcheck.project.project import Project
from navcheck.site.browser.sign_in import by_hand, write_session


async def log_in(project: Project, timeout: float | None, browser: str, done: threading.Event) -> Path:
    """Sign in, store the session, and return the path of its file.

    It fills in the [browser.sign_in] form if there is one. Otherwise it opens a window for the user, until `done` is
    set.
    """
    async with running(project) as live:
        config = project.browser(timeout=timeout)
        path = Path(config.storage_state or project.folder / "auth.json")
        config = config.model_copy(update={"storage_state": None})
        settings = project.settings(None if project.site.base_url else live.target())
        async with live.browser(
            settings, config, LaunchOptions(name=browser, headed=config.sign_in is None)
        ) as session:
            state = session.state or await by_hand(await session.new_context(), settings.base_url or "", done)
    write_session(path, state)
    return path
