"""What the jobs that use a browser have in common."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from navcheck.model.errors import NavcheckError
from navcheck.model.settings import Settings
from navcheck.products import get_product
from navcheck.project.config.schema import BrowserConfig
from navcheck.project.options import Choices
from navcheck.project.project import Project
from navcheck.site.browser.launch import BrowserChoices
from navcheck.site.browser.session import Driver, Session, Site, open_session


@dataclass(frozen=True, kw_only=True)
class Looking:
    """How pages are opened."""

    browser: BrowserChoices = field(default_factory=BrowserChoices)
    contrast: bool = True
    trace: bool = False


def browser_config(project: Project, choices: Choices) -> BrowserConfig:
    config = project.environment.expand(project.config.browser, "[browser]")
    chosen = {
        "pages": choices.concurrency,
        "timeout": choices.timeout,
        "storage_state": config.storage_state and str(project.folder / config.storage_state),
    }
    return config.model_copy(update={name: value for name, value in chosen.items() if value})


@asynccontextmanager
async def browser_for(
    project: Project, settings: Settings, config: BrowserConfig, choices: BrowserChoices, driver: Driver
) -> AsyncIterator[Session]:
    if not settings.base_url:
        raise NavcheckError("A browser needs to know where links open. Set [site] base_url, or pass --base-url.")
    site = Site(base_url=settings.base_url, reader=get_product(settings.product).page, timezone=settings.timezone)
    async with open_session(driver, config, choices, site, project.secrets, project.signed_in) as session:
        yield session
