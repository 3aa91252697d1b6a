"""How to read a Superset dashboard's page."""

from pathlib import Path

from navcheck.products.base import PageReader
from navcheck.products.superset.periods import with_days_for_a_name
from navcheck.products.superset.queries import last_queries

FURNITURE = (
    "#main-menu",
    "[data-test=dashboard-header-container]",
    "[data-test=dashboard-filters-panel]",
    "[data-test=filter-bar]",
    "[data-test=slice-header] .header-controls",  # holds the count of applied filters
    "#toast-presenter",
    ".ant-tooltip",
    ".ant-popover",  # "More filters"
)

NOT_DATA_REQUESTS = (
    "**/superset/log/",
    "https://apachesuperset.gateway.scarf.sh/*",
    # Saves the filters for the address bar. Two pages of one session race to do so, and the loser gets HTTP 500.
    "**/api/v1/dashboard/*/filter_state*[?]tab_id=*",
)

PAGE = PageReader(
    module=Path(__file__).with_name("page.js"),
    not_data=", ".join(FURNITURE),
    query_urls=("**/api/v1/chart/data*",),
    queries=last_queries,
    ignore_requests=NOT_DATA_REQUESTS,
    interpret=with_days_for_a_name,
    hides_refusals=True,
)
