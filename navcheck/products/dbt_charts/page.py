"""How to read the pages of `dct serve`."""

from pathlib import Path

from navcheck.products.base import PageReader

FURNITURE = (
    "[data-dbt-variables]",
    ".dbt-nav",
    ".dbt-tooltip",
    "[data-role=render-timestamp]",
    ".dbt-footer-link",
    # A long value makes the controls wrap, which resizes the backgrounds and rules around the charts.
    "[data-dbt-page-title] :is(rect, line, path):not(.dbt-chart *)",
)

PAGE = PageReader(
    module=Path(__file__).with_name("page.js"),
    not_data=", ".join(FURNITURE),
    ignore_requests=("**/__livereload",),
)
