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


DASHBOARDS = [
    Dashboard(**{"aliases": [], **entry, "variables": {v["name"]: _variable(v) for v in entry["variables"]}})
    for entry in json.loads(CATALOG.read_bytes())["dashboards"]
]

# In this catalog a name means the same on every dashboard that has it.
VARIABLES = {name: variable for dashboard in DASHBOARDS for name, variable in dashboard.variables.items()}
