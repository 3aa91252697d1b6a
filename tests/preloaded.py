"""What `tests.forked` imports and builds once, for all its forks."""

import gc
from importlib import import_module

from navcheck import cli
from navcheck.model.case import Case
from navcheck.model.catalog import Catalog
from navcheck.model.run import Attempt, CaseResult, RunInfo, Summary
from navcheck.model.validation import adapter

IMPORTED_ON_DEMAND = [
    *("navcheck.demo.server", "navcheck.reports.html.report", "navcheck.site.browser.session", "navcheck.site.collect"),
    *("navcheck.runs.rejudging", "navcheck.targets.http", "navcheck.targets.mcp", "navcheck.targets.python"),
    *("dotenv", "markdown_it", "rich.table", "tests.forked", "yaml"),
    *("hypothesis", "playwright.sync_api", "pytest"),
]

cli.build_app()
for name in IMPORTED_ON_DEMAND:
    import_module(name)
for model in (Case, Catalog, Attempt, CaseResult, RunInfo, Summary):
    adapter(model).rebuild()
gc.freeze()
