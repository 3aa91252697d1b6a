"""A small assistant for the example's dashboards. It writes each filter twice, as Superset needs."""

import json
import re
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

import prison

CATALOG = json.loads(Path(__file__).with_name("catalog.json").read_text("utf-8"))
DASHBOARDS = {dashboard["slug"]: dashboard for dashboard in CATALOG["dashboards"]}


def choice(prompt, variable):
    """Like the two below, it gives the binding, the widget's value and what the charts' queries get, or None."""
    values = {option.get("label", option["value"]): option["value"] for option in variable.get("options", ())}
    pattern = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    if not values or not (chosen := [values[name] for name in re.findall(pattern, prompt)]):
        return None
    if setting := variable.get("link_rules", {}).get("sets"):
        return chosen[0], chosen[:1], {setting: chosen[0]}
    query = {"filters": [{"col": variable["column"], "op": "IN", "val": chosen}]}
    return chosen if variable.get("multi") else chosen[0], chosen, query


def number_range(prompt, variable):
    if not (found := re.search(r"(\d+) to (\d+)", prompt)):
        return None
    ends = [int(end) for end in found.groups()]
    bounds = [{"col": variable["column"], "op": op, "val": end} for op, end in zip((">=", "<="), ends, strict=True)]
    return ends, ends, {"filters": bounds}


def period(prompt, today):
    if found := re.search(r"\bin (\d{4})\b", prompt):
        text = f"{found[1]}-01-01 : {int(found[1]) + 1}-01-01"
        return [f"{found[1]}-01-01", f"{found[1]}-12-31"], text, {"time_range": text}
    if "last quarter" in prompt:
        # To Superset that is the three months before today.
        year, month = divmod(today.year * 12 + today.month - 4, 12)
        month_end = date(year + (month == 11), (month + 1) % 12 + 1, 1) - timedelta(days=1)
        first = month_end.replace(day=min(today.day, month_end.day))
        return [str(first), str(today - timedelta(days=1))], "Last quarter", {"time_range": "Last quarter"}
    return None


def resolve(request):
    prompt, bindings, masks = request["query"], {}, {}
    today = date.fromisoformat(request["as_of"]) if request.get("as_of") else date.today()
    slug = "orders" if "Orders" in prompt else "sales-horizontal" if "filters on top" in prompt else "sales"
    for variable in DASHBOARDS[slug]["variables"]:
        match variable.get("type"):
            case "daterange":
                found = period(prompt, today)
            case "numberrange":
                found = number_range(prompt, variable)
            case _:
                found = choice(prompt, variable)
        if found:
            bindings[variable["name"]], shown, query = found
            masks[variable["url_key"]] = {"filterState": {"value": shown}, "extraFormData": query}
    link = f"{DASHBOARDS[slug]['route']}?native_filters={quote(prison.dumps(masks))}"
    return {"results": [{"dashboard": slug, "bindings": bindings, "open_url": link}]}
