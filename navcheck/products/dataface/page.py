"""How to read the pages of `dft serve`."""

from pathlib import Path

from navcheck.products.base import PageReader

FURNITURE = (
    ".dft-controls-layer",
    "[data-dft-variables]",  # the controls again, drawn in the board's SVG
    ".dft-nav",
    ".dft-tooltip",
    "[data-role=render-timestamp]",
    "text:has(.dft-footer-link)",
    # A long value makes the controls wrap, which resizes the backgrounds and rules around the charts.
    "[data-dft-page-title] :is(rect, line, path):not(.dft-chart *)",
)

PAGE = PageReader(
    module=Path(__file__).with_name("page.js"),
    not_data=", ".join(FURNITURE),
    ignore_requests=("**/__livereload",),
)
