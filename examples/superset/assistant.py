"""A small assistant for the orders dashboard. It writes each filter twice, as Superset needs."""

import json
import re
from pathlib import Path
from urllib.parse import quote

import prison

DASHBOARD = json.loads(Path(__file__).with_name("catalog.json").read_text("utf-8"))["dashboards"][0]


def resolve(request):
    prompt, bindings, masks = request["query"], {}, {}
    for variable in DASHBOARD["variables"]:
        options = [option["value"] if isinstance(option, dict) else option for option in variable.get("options", ())]
        pattern = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
        if options and (values := re.findall(pattern, prompt)):
            bindings[variable["name"]] = values if variable.get("multi") else values[0]
            masks[variable["url_key"]] = {
                "filterState": {"value": values},
                "extraFormData": {"filters": [{"col": variable["column"], "op": "IN", "val": values}]},
            }
    link = f"{DASHBOARD['route']}?native_filters={quote(prison.dumps(masks))}"
    return {"results": [{"dashboard": DASHBOARD["slug"], "bindings": bindings, "open_url": link}]}
