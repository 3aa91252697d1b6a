"""How to ask Dataface's MCP server (`dft mcp serve`)."""

from navcheck.products.base import SearchTool

SEARCH = SearchTool(
    tool="search_dashboards",
    request={"query": "{prompt}", "limit": "{limit}"},
    # A failed search has an empty `results` too. It maps to `false`, which is no answer, and so is an error.
    # `face_path` is relative to faces/, as a board's route is.
    reply="success == `true` && {results: results[].{dashboard: strip_extension(face_path), reasons: match_reasons}}",
    max_limit=50,
)
