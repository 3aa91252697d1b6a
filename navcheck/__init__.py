"""Check the handoff from a dashboard search to the page that it opens.

The names in `__all__` are the public API. Every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from navcheck._version import VERSION

if TYPE_CHECKING:
    from navcheck._api import Run, compare, load_cases, load_catalog, read_run, run, run_async, score_answer
    from navcheck.model.case import Case
    from navcheck.model.catalog import Catalog
    from navcheck.model.errors import NavcheckError
    from navcheck.model.finding import Finding
    from navcheck.model.run import CaseResult
    from navcheck.runs.compare import Comparison

__version__ = VERSION
__all__ = [
    "Case",
    "CaseResult",
    "Catalog",
    "Comparison",
    "Finding",
    "NavcheckError",
    "Run",
    "compare",
    "load_cases",
    "load_catalog",
    "read_run",
    "run",
    "run_async",
    "score_answer",
]
_HOMES = {"Comparison": "navcheck.runs.compare", "Finding": "navcheck.model.finding"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """On first use: pytest imports this package in every project that has it installed."""
        if name not in __all__:
            raise AttributeError(f"module 'navcheck' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "navcheck._api")), name)
