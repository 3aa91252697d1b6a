"""Whatever one thing is spoilt in a green project, the command never exits 0."""

import json
import random
from dataclasses import dataclass, field

import pytest

from tests.cli.test_fails_closed import ACME, CATALOG, SITE
from tests.support import Response, case


@dataclass
class Parts:
    """A green project. The file of the second case is the one to misname."""

    flags: list = field(default_factory=list)
    file: str = "more.jsonl"
    status_key: str = "state"
    base_url: str | None = SITE
    link: str = SITE + ACME
    # The share of the second reply's bytes that are sent.
    sent: float = 1


def word(draw):
    return "".join(draw.choices("abcdefghijklmnopqrst_", k=draw.randint(2, 9)))


def empty_flag(parts, draw):
    flags = "url target threshold base-url product baseline resume failed-in catalog config save id tag shard"
    parts.flags = [f"--{draw.choice(flags.split())}", draw.choice(["", " "])]


def misnamed_file(parts, draw):
    parts.file = draw.choice(["more.jsonl.txt", "more", "more.jsnol", f"more.{word(draw)}", "new/more.json5"])


def misspelt_mapping(parts, draw):
    place = draw.randrange(5)
    parts.status_key = "state"[:place] + draw.choice(["", "x", "zq"]) + "state"[place + 1 :]


def extra_key(parts, draw):
    pair = f"{word(draw)}={draw.choice(['', '1', word(draw)])}"
    parts.link = draw.choice([f"{parts.link}&{pair}", parts.link.replace("?", f"?{pair}&"), f"{parts.link}#{pair}"])


def renamed_key(parts, draw):
    parts.link = parts.link.replace("customer", draw.choice(["Customer", "customer_id", word(draw)]))


def other_origin(parts, draw):
    parts.link = draw.choice([SITE + ":8443", SITE.replace("https", "http"), f"https://{word(draw)}.example"]) + ACME
    parts.base_url = draw.choice([SITE, None])


def cut_reply(parts, draw):
    parts.sent = draw.uniform(0, 0.97)


def cut_between_events(parts, draw):
    parts.sent = -draw.randint(1, 2)


SPOILERS = [
    empty_flag,
    misnamed_file,
    misspelt_mapping,
    extra_key,
    renamed_key,
    other_origin,
    cut_reply,
    cut_between_events,
]


def run(navcheck, serve, parts):
    def reply(request):
        is_second = request.json["query"] == "second"
        events = [{"state": "ready", "text": f"[Sales]({parts.link if is_second else ACME})"}, {"text": " Done."}]
        pieces = [f"data: {json.dumps(event)}\n\n" for event in events] + ["data: [DONE]\n\n"]
        body = "".join(pieces)
        if is_second:
            body = "".join(pieces[: parts.sent]) if parts.sent < 0 else body[: int(len(body) * parts.sent)]
        return Response(body, headers={"content-type": "text/event-stream"})

    site = f'[site]\nbase_url = "{parts.base_url}"' if parts.base_url else ""
    target = f'url = "{serve(reply).url}"\nretries = 0\ntext = "[].text"\nreply = "{{status: [0].{parts.status_key}}}"'
    navcheck.write("navcheck.toml", f'catalog = "catalog.json"\n{site}\n[targets.t]\n{target}')
    navcheck.write("catalog.json", CATALOG)
    navcheck.write("cases/first.jsonl", [case("first")])
    navcheck.write(f"cases/{parts.file}", [case("second")])
    return navcheck("fast", *parts.flags)


def test_the_unspoilt_project_is_green(navcheck, serve):
    assert run(navcheck, serve, Parts()).status == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spoil", SPOILERS)
def test_a_project_with_one_thing_spoilt_is_never_green(navcheck, serve, spoil, seed):
    parts = Parts()
    spoil(parts, random.Random(f"{spoil.__name__}-{seed}"))

    assert run(navcheck, serve, parts).status in (1, 2), parts
