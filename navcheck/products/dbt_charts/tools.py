"""How to ask the MCP server of dbt-charts (`dct mcp serve`)."""

from navcheck.products.base import LinkTool, SearchTool
from navcheck.products.dataface.boards import BoardFormat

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
