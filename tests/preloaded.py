"""What `tests.forked` imports and builds once, for all its forks."""

import gc
from importlib import import_module

from navcheck import cli
from navcheck.model.case import Case
from navcheck.model.catalog import Catalog
from navcheck.model.run import Attempt, CaseResult, RunInfo, Summary
from navcheck.model.validation import adapter

cli.build_app()
for name in ("tests.forked", "navcheck.demo.server", "navcheck.targets.http", "markdown_it", "dotenv", "rich.table"):
    import_module(name)
for model in (Case, Catalog, Attempt, CaseResult, RunInfo, Summary):
    adapter(model).rebuild()
gc.freeze()
