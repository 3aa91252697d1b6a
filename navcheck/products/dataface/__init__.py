"""Dataface: how to start it, ask its MCP server (`dft mcp serve`), and read the pages of `dft serve`."""

from pathlib import Path

from navcheck.products.base import LinkTool, PageReader, Product, SearchTool
from navcheck.products.dataface.boards import BoardFormat
from navcheck.products.dataface.links import DatafaceLinks

BOARDS = BoardFormat(project_file="dataface.yml", folder="faces", noun="face", description_key="description")

SEARCH = SearchTool(
    tool="search_dashboards",
    request={"query": "{prompt}", "limit": "{limit}"},
    # A failed search has an empty `results` too. It maps to `false`, which is no answer, and so is an error.
    # `face_path` is relative to faces/, as a board's route is.
    reply="success == `true` && {results: results[].{dashboard: strip_extension(face_path), reasons: match_reasons}}",
    max_limit=50,
)

LINK_TOOL = LinkTool(
    tool="render_dashboard",
    request=lambda dashboard, values: {"path": BOARDS.file_of(dashboard), "variables": dict(values), "as_link": True},
    reply="url",
)

_STARTER = """\
base_url = "http://127.0.0.1:{port}"
# The link builder points at a preview server of its own, on a port that varies. Its links are opened at base_url.
rewrite_origins = ["http://localhost:*"]
# navcheck starts and stops the site. Remove "start" to check one that is already running.
start = ["{command}", "serve", "--host", "127.0.0.1", "--port", "{port}", "--no-cache"]
env = { DO_NOT_TRACK = "1" }

[targets.search]  # the product's own search and link builder
mcp = ["{command}", "mcp", "serve"]
offers = ["ranking"]  # its search gives no bindings and no link
env = { DO_NOT_TRACK = "1" }
"""


def starter_for(command: str) -> str:
    return _STARTER.replace("{command}", command)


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

PRODUCT = Product(
    name="dataface",
    links=DatafaceLinks(),
    search=SEARCH,
    page=PAGE,
    health_path="/health",
    link_tool=LINK_TOOL,
    import_catalog=BOARDS.import_catalog,
    starter=starter_for("dft"),
)
