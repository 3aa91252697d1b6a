"""dbt-charts (`dct`), the successor of Dataface: how to ask its MCP server, and read its pages."""

from pathlib import Path

from navcheck.products.base import LinkTool, PageReader, Product, SearchTool
from navcheck.products.dataface import starter_for
from navcheck.products.dataface.boards import BoardFormat
from navcheck.products.dbt_charts.links import DbtChartsLinks

BOARDS = BoardFormat(project_file="dbt_charts.yml", folder="charts", noun="board", description_key="notes")

SEARCH = SearchTool(
    tool="search_files",
    request={"text": "{prompt}", "kind": "boards", "limit": "{limit}"},
    # As in Dataface, a failed search has an empty `results` too, and must not pass for "nothing found".
    reply="success == `true` && {results: results[].{dashboard: strip_extension(board_path), reasons: match_reasons}}",
    max_limit=200,
)

LINK_TOOL = LinkTool(
    tool="render_board",
    request=lambda dashboard, values: {
        "path": BOARDS.file_of(dashboard),
        "variables": [{"name": name, "value": value} for name, value in values.items()],
        "as_link": True,
    },
    reply="url",
)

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

PRODUCT = Product(
    name="dbt-charts",
    links=DbtChartsLinks(),
    search=SEARCH,
    page=PAGE,
    health_path="/health",
    link_tool=LINK_TOOL,
    import_catalog=BOARDS.import_catalog,
    starter=starter_for("dct"),
)
