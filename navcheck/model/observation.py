"""What a browser saw on one page. Plain facts: judging them is another layer's job."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class Item(NamedTuple):
    """One chosen value, or one end of a range."""

    # As a person sees it.
    text: str
    # As the page holds it, where that is known.
    value: str | None = None


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The state of one visible control."""

    items: tuple[Item, ...] = ()
    # False when it holds more than it shows, as with "+ 2 more".
    complete: bool = True
    options: tuple[Item, ...] = ()
    # Text beside an empty input, which may be chips of a kind that the reader does not know.
    beside: str = ""


class Datum(NamedTuple):
    """One visible thing outside the controls."""

    # A hint (a fill colour, a CSS bar, a meter, an image) may be data, but is never enough for a pass.
    kind: Literal["cell", "text", "list", "shape", "hint"]
    content: str
    # The table or chart that it is in, as in "table 2"; empty outside any.
    region: str = ""
    column: int = 0


class Sketch(NamedTuple):
    """Where the parts of an SVG chart lie. A place is x and y, in the chart's own units."""

    # The corners and bends of its shapes, in the order drawn.
    points: Sequence[Sequence[float]]
    # Each text, and the x of its middle.
    words: Sequence[tuple[str, float]]


class Request(NamedTuple):
    url: str
    body: str = ""


class Exchange(NamedTuple):
    """A request that a product's reader asked to see the reply to. It is read at once, and never stored."""

    url: str
    body: str
    reply: str


@dataclass(frozen=True, kw_only=True)
class Rows:
    """The data behind one panel."""

    source: Literal["query", "library", "page"]
    # For each column, every name that it goes by: its heading, its field, its axis title.
    columns: Sequence[Sequence[str]]
    # A list for each row. A cell is text, a number, a boolean or None; a date is text, in ISO form where it is typed.
    cells: Sequence[Sequence[Any]]
    # False when there may be more rows, as in a grid that draws only those in view.
    complete: bool = True


@dataclass(frozen=True, kw_only=True)
class Query:
    """What one panel last asked its server for, and got."""

    # By variable name, the JSON value that the query filters on, or None where it does not filter.
    # A variable of which the query tells nothing is left out.
    asked: dict[str, Any]
    rows: Rows | None = None


@dataclass(kw_only=True)
class Observation:
    url: str
    final_url: str = ""
    status: int | None = None
    # Why the page did not load or settle.
    not_loaded: str | None = None
    # The product's own error marker.
    error_marker: str | None = None
    # Data requests whose last answer was 500 or more.
    server_errors: list[str] = field(default_factory=list)
    # Those whose last answer was a 4xx, or that the site cut off. Many sound pages have some.
    refused_requests: list[str] = field(default_factory=list)
    uncaught_errors: list[str] = field(default_factory=list)
    asks_for_password: bool = False
    password_in_dialog: bool = False
    # Variable name to every visible control that belongs to it.
    controls: dict[str, list[Reading]] = field(default_factory=dict)
    data: list[Datum] = field(default_factory=list)
    # Region to the title that a person would know it by.
    titles: dict[str, str] = field(default_factory=dict)
    chart_widths: list[int] = field(default_factory=list)
    # The charts that are no taller than a line or two of text.
    low_charts: set[str] = field(default_factory=set)
    # By region, and only on a wordless load.
    sketches: dict[str, Sketch] = field(default_factory=dict)
    # The visible text outside the controls, a block a line.
    text: str = ""
    requests: list[Request] = field(default_factory=list)
    console_errors: list[str] = field(default_factory=list)
    failed_requests: list[str] = field(default_factory=list)
