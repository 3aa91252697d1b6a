"""The built-in demo: a small dashboard site and a search over it. `navcheck.demo.server.serve` runs both."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

CATALOG = Path(__file__).with_name("catalog.json")

# The first is the default. "focused" offers only dashboards whose title the request names.
STRATEGIES = ("broad", "focused")
SIGNALS = ("title", "synonyms", "tags", "scope", "featured")


@dataclass(frozen=True)
class Fault:
    """A bug that can be switched on, and the stage that it breaks."""

    stage: Literal["ranking", "binding", "link", "explanation", "page"]
    description: str


FAULTS: dict[str, Fault] = {
    "ignore-scope": Fault("ranking", "Ranks without asking whether a dashboard has the requested filters."),
    "featured-first": Fault("ranking", "Puts featured dashboards above those that match better."),
    "drop-time": Fault("binding", "Leaves out dates and quarters, and does not say so."),
    "first-value-only": Fault("binding", "Keeps only the first of several values for one filter."),
    "unescaped-link": Fault("link", "Puts values in the link without percent-encoding them."),
    "comma-joined-link": Fault("link", "Joins a list with commas, where the site expects the key repeated."),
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
    "sign-in-loses-link": Fault("page", "Signs a new visitor in, forgets the link, and lands on the home page."),
}
