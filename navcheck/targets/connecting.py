"""From a target's config to something that can be asked."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from importlib.util import find_spec

from navcheck.model.errors import NavcheckError, missing_extra
from navcheck.products.sitemap import SiteMap
from navcheck.project.config.schema import TargetConfig
from navcheck.project.options import Choices
from navcheck.project.project import Project
from navcheck.scoring.answers.prose_links import is_dashboard_link
from navcheck.targets.base import Target

Connection = AbstractAsyncContextManager[Target]


def connect(project: Project, config: TargetConfig) -> Connection:
    """Return a context manager that connects to the target.

    Only the library for this kind of target is imported, because these libraries are slow to load.
    """
    if config.page:
        return _typing_into_page(project, config)
    if config.python:
        return _calling_python(project, config.python)
    if config.url:
        from navcheck.targets import http

        # The demo is on this machine, where a proxy cannot reach it.
        return _signed_in(
            project,
            config,
            partial(
                http.connect,
                config.url,
                method=config.method,
                headers=config.headers,
                takes_prose=bool(config.text),
                use_proxy=not config.demo,
            ),
        )
    if not config.mcp or not config.tool:
        raise NavcheckError('An MCP target needs "tool", or a [site] product that has a search tool of its own.')
    if find_spec("mcp") is None:
        raise missing_extra("mcp")
    from navcheck.targets import mcp

    return _signed_in(
        project,
        config,
        partial(
            mcp.connect,
            config.mcp,
            tool=config.tool,
            cwd=project.folder,
            env=config.env,
            headers=config.headers,
            start_timeout=config.start_timeout,
        ),
    )


@asynccontextmanager
async def _signed_in(project: Project, config: TargetConfig, open_: Callable[..., Connection]) -> AsyncIterator[Target]:
    tokens = None
    if config.auth:
        from navcheck.targets.tokens import Tokens

        tokens = Tokens(config.auth, project.folder, project.secrets)
        await tokens.fetch_first()
    async with open_(auth=tokens) as target:
        yield target


@asynccontextmanager
async def _calling_python(project: Project, name: str) -> AsyncIterator[Target]:
    from navcheck.targets.python import calling, import_callable

    with project.environment.exported():
        async with calling(await import_callable(name, project.folder)) as target:
            yield target


@asynccontextmanager
async def _typing_into_page(project: Project, config: TargetConfig) -> AsyncIterator[Target]:
    from navcheck.jobs.browsing import browser_config, browser_for
    from navcheck.site.browser.launch import BrowserChoices
    from navcheck.site.browser.session import starting_driver
    from navcheck.targets.page import AssistantPage

    settings, browser = project.settings(config), browser_config(project, Choices())
    async with (
        starting_driver() as driver,
        browser_for(project, settings, browser, BrowserChoices(), driver) as session,
    ):
        site = SiteMap(settings, project.catalog)
        yield AssistantPage(
            session, site.address_of(config.page or "/"), config.input, partial(is_dashboard_link, site)
        )
