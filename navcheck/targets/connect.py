"""From a target's config to something that can be asked."""

from contextlib import AbstractAsyncContextManager, nullcontext
from importlib.util import find_spec
from pathlib import Path

from navcheck.config.schema import TargetConfig
from navcheck.model.errors import NavcheckError, missing_extra
from navcheck.targets.base import Target


def connect(config: TargetConfig, folder: Path) -> AbstractAsyncContextManager[Target]:
    """Each kind is imported only when used: they are slow to load."""
    if config.url:
        from navcheck.targets import http

        # The demo is on this machine, where a proxy cannot reach it.
        return http.connect(config.url, method=config.method, headers=config.headers, use_proxy=not config.demo)
    if config.python:
        from navcheck.targets.python import PythonTarget, import_callable

        return nullcontext(PythonTarget(import_callable(config.python, folder)))
    if not config.mcp or not config.tool:
        raise NavcheckError('An MCP target needs "tool", or a [site] product that has a search tool of its own.')
    if find_spec("mcp") is None:
        raise missing_extra("mcp")
    from navcheck.targets import mcp

    return mcp.connect(
        config.mcp,
        tool=config.tool,
        cwd=folder,
        env=config.env,
        headers=config.headers,
        start_timeout=config.start_timeout,
    )
