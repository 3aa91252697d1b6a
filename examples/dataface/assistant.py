"""Stands in for an assistant that scopes its links, which Dataface's search does not: it looks each request up."""

import json
from urllib.parse import quote, urlencode

KNOWN = {
    "Freight for AT&T": ("freight/lanes", {"customer": "AT&T"}),
    "Freight through Oslo and Washington": ("freight/lanes", {"ports": ["Washington, D.C.", "Oslo"]}),
    "Air freight for Müller": ("freight/lanes", {"customer": "Müller, Söhne + Co", "mode": "air"}),
    "Loads of nuts and bolts": ("freight/loads", {"cargo": "nuts & bolts"}),
    "Loads of 12 pallets or more": ("freight/loads", {"min_pallets": 12}),
    "Loads that weigh 2,250 or more": ("freight/loads", {"min_weight": 2250}),
    "Late loads": ("freight/loads", {"late_only": True}),
    "Freight sent since 15 November 2025": ("freight/calendar", {"since": "2025-11-15"}),
    "Freight sent in Q4 2025": ("freight/calendar", {"sent": ["2025-10-01", "2025-12-31"]}),
}


def resolve(request):
    if request["query"] not in KNOWN:
        return {"status": "unsupported"}
    board, bindings = KNOWN[request["query"]]
    # Dataface reads lists and booleans as JSON writes them, not as Python does.
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in bindings.items()}
    link = f"/{board}?{urlencode(texts, quote_via=quote)}"
    return {"results": [{"dashboard": board, "bindings": bindings, "open_url": link}]}
