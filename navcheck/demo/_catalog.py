"""The demo's own view of its catalog, shared by the site and the search."""

import json
from dataclasses import dataclass
from typing import Any, TypeAlias

from navcheck.demo import CATALOG

# Values as JSON has them: dates are ISO text, and lists and ranges are lists. None is an open end.
State: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    label: str
    url_key: str
    options: dict[Any, str]  # value -> label
    default: Any
    multi: bool
    required: bool

    @property
    def is_range(self) -> bool:
        return self.type.endswith("range")

    @property
    def is_time(self) -> bool:
        return self.type.startswith("date") or self.name == "quarter"


@dataclass(frozen=True, eq=False)
class Dashboard:
    slug: str
    title: str
    route: str
    aliases: list[str]
    description: str
    tags: list[str]
    variables: dict[str, Variable]

    @property
    def main_variable(self) -> Variable:
        """The first variable that chooses among named things, such as customers."""
        return next(one for one in self.variables.values() if one.options and not one.is_time)


def _variable(entry: dict[str, Any]) -> Variable:
    options = [o if isinstance(o, dict) else {"value": o, "label": str(o)} for o in entry.get("options", [])]
    return Variable(
        name=entry["name"],
        type=entry["type"],
        label=entry["label"],
        url_key=entry.get("url_key", entry["name"]),
        options={option["value"]: option["label"] for option in options},
        default=entry.get("default"),
        multi=entry.get("multi", False),
        required=entry.get("required", False),
    )


def _dashboard(entry: dict[str, Any]) -> Dashboard:
    """The site draws its panels without reading the catalog's, so that the two can disagree."""
    about = {key: entry[key] for key in ("slug", "title", "route", "description", "tags")}
    variables = {one["name"]: _variable(one) for one in entry["variables"]}
    return Dashboard(**about, aliases=entry.get("aliases", []), variables=variables)


DASHBOARDS = [_dashboard(entry) for entry in json.loads(CATALOG.read_bytes())["dashboards"]]

# In this catalog a name means the same on every dashboard that has it.
VARIABLES = {name: variable for dashboard in DASHBOARDS for name, variable in dashboard.variables.items()}
