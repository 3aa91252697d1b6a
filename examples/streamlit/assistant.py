"""Stands in for your assistant: it looks each request up in answers.json."""

import json
from pathlib import Path

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text("utf-8"))


def resolve(request):
    answer = ANSWERS.get(request["query"])
    return {"results": [answer] if answer else []}
