"""Writes the link that opens a dashboard with a scope."""

import json
from collections.abc import Collection
from typing import Any
from urllib.parse import urlencode

from navcheck.demo._catalog import Dashboard, State


def write_link(dashboard: Dashboard, bindings: State, faults: Collection[str] = ()) -> str:
    pairs = []
    for name, value in bindings.items():
        variable = dashboard.variables[name]
        texts = [_text(item) for item in (value if isinstance(value, list) else [value])]
        if "comma-joined-link" in faults and variable.multi:
            texts = [",".join(texts)]
        pairs += [(variable.url_key, text) for text in texts]
    if "unescaped-link" in faults:
        query = "&".join(f"{key}={text}".replace(" ", "+") for key, text in pairs)
    else:
        query = urlencode(pairs)
    return f"{dashboard.route}?{query}" if query else dashboard.route


def _text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)
