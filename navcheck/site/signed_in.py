"""The session that one command has with the site."""

from dataclasses import dataclass
from typing import Any


@dataclass
class SignedIn:
    """Shared by the browser and the site's API, so that a command signs in once at most."""

    # Cookies and local storage, as Playwright stores them.
    state: Any = None
    # It came from the form in this command. One that was read from a file may have expired.
    is_fresh: bool = False
