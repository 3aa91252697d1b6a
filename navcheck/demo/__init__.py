"""The built-in demo: a small dashboard site and a search over it. `navcheck.demo.server.serve` runs both."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

CATALOG = Path(__file__).with_name("catalog.json")

# The first is the default. "focused" offers only dashboards whose title the request names.
STRATEGIES = ("broad", "focused")
SIGNALS = ("title", "synonyms", "tags", "scope", "featured")

CHAT_ROUTE = "/v1/chat/completions"
# How navcheck asks the chat, and reads the data that the chat sends beside its prose.
CHAT_REQUEST: dict[str, Any] = {"stream": True, "metadata": {"as_of": "{as_of}"}, "options": "{options}"}
CHAT_REPLY = "to_array(@)[].answer | [-1]"


@dataclass(frozen=True)
class Fault:
    """A bug that can be switched on, and the stage that it breaks."""

    stage: Literal["ranking", "binding", "link", "explanation", "page"]
    description: str
    in_chat_only: bool = False


FAULTS: dict[str, Fault] = {
    "ignore-scope": Fault("ranking", "Ranks without asking whether a dashboard has the requested filters."),
    "featured-first": Fault("ranking", "Puts featured dashboards above those that match better."),
    "drop-time": Fault("binding", "Leaves out dates and quarters, and does not say so."),
    "first-value-only": Fault("binding", "Keeps only the first of several values for one filter."),
    "forgets-context": Fault("binding", "Keeps the dashboard of the turn before, and forgets its filters."),
    "unescaped-link": Fault("link", "Puts values in the link without percent-encoding them."),
    "comma-joined-link": Fault("link", "Joins a list with commas, where the site expects the key repeated."),
    "unescaped-markdown-link": Fault(
        "link", "Leaves spaces in the chat's Markdown link, which ends at the first one.", in_chat_only=True
    ),
    "silent-constraints": Fault("explanation", "Says nothing when the dashboard has no filter for a constraint."),
    "no-reasons": Fault("explanation", "Reports what it could not apply, but not why."),
    "page-ignores-url": Fault("page", "Opens every dashboard in its default state, whatever the link says."),
    "shows-but-does-not-filter": Fault("page", "Sets the controls from the link, over unfiltered data."),
    "filters-but-does-not-show": Fault(
        "page", "Filters the data by the link, and leaves the controls at their defaults."
    ),
    "wrong-rows": Fault(
        "page", "Shows the link's customer, region or product in the control, over the next one's rows."
    ),
    "one-panel-unfiltered": Fault("page", "Filters every panel but one table."),
    "last-day-left-out": Fault("page", "Leaves out the rows of a date range's last day."),
    "wrong-total": Fault("page", "Shows the next customer's, region's or product's total in the first figure."),
    "week-late": Fault("page", "Filters by a date range that is a week later than the link's."),
    "double-counted": Fault("page", "Counts each row twice once a filter is set, as a careless join does."),
    "sign-in-loses-link": Fault("page", "Signs a new visitor in, forgets the link, and lands on the home page."),
}
