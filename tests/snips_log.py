"""A log made from the public Snips requests, with seeded faults. Run: python -m tests.snips_log FOLDER_OF_SNIPS"""

import json
import random
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from tests.support import Navcheck


def read_requests(folder):
    """Each request's intent, text and slots, as Snips' crowd workers labelled them."""
    for file in sorted(folder.glob("validate_*.json")):
        [(intent, requests)] = json.loads(file.read_bytes().decode(errors="replace")).items()
        for request in requests:
            slots = [(part["entity"], part["text"].strip()) for part in request["data"] if "entity" in part]
            yield intent, "".join(part["text"] for part in request["data"]), [slot for slot in slots if slot[1]]


def make_log(folder, seed):
    """The catalog, the log, and the ids of the tenth of its rows in which one value is dropped or replaced."""
    requests, options, draw = list(read_requests(folder)), {}, random.Random(seed)
    for intent, _, slots in requests:
        for name, value in slots:
            options.setdefault(intent, {}).setdefault(name, set()).add(value)
    boards = [
        {
            "slug": intent,
            "variables": [{"name": name, "multi": True, "options": sorted(values)} for name, values in slots.items()],
        }
        for intent, slots in options.items()
    ]
    faulty = set(draw.sample([place for place, request in enumerate(requests) if request[2]], len(requests) // 10))
    log = []
    for place, (intent, text, slots) in enumerate(requests):
        if place in faulty:
            name, value = slots.pop(draw.randrange(len(slots)))
            others = [one for one in sorted(options[intent][name]) if one.casefold() != value.casefold()]
            if others and draw.random() < 0.5:
                slots.append((name, draw.choice(others)))
        log.append({"prompt": text, "link": f"/{intent}?{urlencode(slots)}"})
    return {"dashboards": boards}, log, {f"row-{place + 1}" for place in faulty}


def precision_and_recall(navcheck, folder, seed):
    catalog, log, faulty = make_log(folder, seed)
    navcheck.write("catalog.json", catalog)
    navcheck.write("log.jsonl", log)
    verdicts = navcheck.json("audit", "log.jsonl", "--catalog", "catalog.json", expect=1).verdicts
    assert len(verdicts) == 700
    flagged = {row for row, verdict in verdicts.items() if verdict != "pass"}
    return len(flagged & faulty) / len(flagged), len(flagged & faulty) / len(faulty)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(5):
            precision, recall = precision_and_recall(Navcheck(Path(scratch)), Path(sys.argv[1]), seed)
            print(f"seed {seed}: precision {precision:.3f}, recall {recall:.3f}")
