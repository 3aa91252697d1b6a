"""Permalinks and filter-state keys, whose state the server holds."""

import json
from typing import Any
from urllib.parse import quote

from navcheck.model.errors import NavcheckError
from navcheck.products.base import SiteApi
from navcheck.products.json_parts import part
from navcheck.products.keyed import join_query
from navcheck.products.superset.links import OTHER_FILTERS, masks_query, parameter, permalink_key
from navcheck.products.superset.masks import EXCLUDES
from navcheck.products.urls import Link

API = "/api/v1/dashboard"


def _segment(text: object) -> str:
    return quote(str(text), safe="", errors="replace")


def _essentials(mask: Any) -> dict[str, Any]:
    """Reduce a stored data mask to its value and its query, dropping labels and the widget's search text."""
    widget = part(mask, "filterState")
    halves = {
        "filterState": {"value": widget.get("value"), **({EXCLUDES: False} if widget.get(EXCLUDES) is False else {})},
        "extraFormData": part(mask, "extraFormData"),
    }
    return {key: half for key, half in halves.items() if key in mask}


async def resolve(link: Link, api: SiteApi) -> str:
    path, written = link.raw_path, ""
    others = [(key, text) for key in OTHER_FILTERS if (text := parameter(link.query, key))]
    try:
        if key := permalink_key(link) or parameter(link.query, "permalink_key"):
            reply = await api.get(f"{API}/permalink/{_segment(key)}")
            masks = part(reply["state"], "dataMask")
            if permalink_key(link):
                # A permalink holds the uuid, and without a catalog only the slug or id would be recognised.
                board = (await api.get(f"{API}/{_segment(reply['dashboardId'])}"))["result"]
                name = _segment(board.get("slug") or board["id"])
                path = f"{path.rpartition('/dashboard/p/')[0]}/dashboard/{name}/"
                # The server redirects with the permalink's own parameters first, and `native_filters` beats its state.
                pairs = reply["state"].get("urlParams") or ()
                stored = "&".join(f"{name}={text}" for name, text in pairs if name == "native_filters")
                others += [(name, str(text)) for name, text in pairs if name in OTHER_FILTERS]
                written = parameter(stored, "native_filters") or parameter(link.query, "native_filters")
        else:
            number = (await api.get(f"{API}/{_segment(link.path[-1])}"))["result"]["id"]
            key = parameter(link.query, "native_filters_key")
            masks = json.loads((await api.get(f"{API}/{_segment(number)}/filter_state/{_segment(key)}"))["value"])
        if written:
            query = f"native_filters={quote(written, safe='(),:!')}"
        else:
            query = masks_query({name: _essentials(mask) for name, mask in masks.items()})
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise NavcheckError(f"Superset's state for {link.raw_path} makes no plain link: {error}") from None
    return link._replace(raw_path=path, query="&".join(filter(None, [query, join_query(others)])), fragment="").url
