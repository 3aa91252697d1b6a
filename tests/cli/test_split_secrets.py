"""A secret that a reply holds in pieces is in no file or output, and neither are pieces that join up again."""

import json
import random
import re
from itertools import pairwise
from urllib.parse import quote

from navcheck.project.config.secrets import Secrets
from navcheck.targets.asking.pieces import without_pieces
from tests.cli.test_secrets import everything_said
from tests.support import Response, case

# Nothing else that is written has these letters, so any one of them is a leak.
LETTERS = "ζξψφθδπβγλμηρτχω"
SECRET = LETTERS[:9] + "/" + LETTERS[9:]
ASCII_SECRET = "QZXJ-KVWQ/JXZK+WVJQ"
RIGHT, WRONG = "[Sales](/d/sales?customer=Acme)", "[Sales](/d/sales?customer=Globex)"
STOP = {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}


def split(text, chance):
    cuts = sorted(chance.sample(range(1, len(text)), chance.choice([1, 2, 4, len(text) - 1])))
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def logprobs(pieces):
    def token(text):
        return {"token": text, "logprob": -0.5, "bytes": list(text.encode())}

    return {"content": [token(one) | {"top_logprobs": [token(one), token(f" {one}!")]} for one in pieces]}


def chunk(text, index=0, field="content", **more):
    return {"id": "c", "choices": [{"index": index, "delta": {field: text}, **more}]}


def stream(events, tail="data: [DONE]\n\n", status=200):
    body = "".join(f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events) + tail
    return Response(body, status, {"content-type": "text/event-stream"})


def replies(secret, link, chance):
    """Yield (name, whether it is a whole answer, reply) for each way to hold the secret in pieces."""
    said, opening = split(f"Use: {secret}.", chance), chunk(f"{link} ")
    bare, plain = split(secret, chance), [opening, *map(chunk, said)]
    start = split(secret[: chance.randrange(5, len(secret))], chance)
    yield "plain", True, stream([*plain, STOP])
    yield "escaped", True, stream([opening, *map(chunk, split(quote(secret, safe="") + " .", chance)), STOP])
    yield "logprobs", True, stream([opening, *(chunk(one, logprobs=logprobs([one])) for one in said), STOP])
    for name, text in (("unstreamed", f"{link} {secret}"), ("guessed", link)):
        choice = {"message": {"content": text}, "logprobs": logprobs(said), "finish_reason": "stop"}
        yield name, True, {"choices": [choice]}
    yield "bytes", True, stream([opening, *({"bytes": list(one.encode())} for one in said), STOP])
    lanes = [[chunk(one, index) for one in split(f"Use: {secret}.", chance)] for index in (0, 1)]
    order = chance.sample([0, 1], counts=map(len, lanes), k=sum(map(len, lanes)))
    yield "two", True, stream([opening, *(lanes[index].pop(0) for index in order), STOP])
    scattered = [chunk(one, field=chance.choice(["content", "reasoning", "note"])) for one in bare]
    yield "fields", True, stream([opening, *(one for event in scattered for one in (event, {"ping": "now"})), STOP])
    yield "keys", True, stream([opening, {f"part{place}": one for place, one in enumerate(bare)}, STOP])
    yield "cut", False, stream([opening, *map(chunk, start)], tail="")
    yield "cut-other", True, stream([opening, *(chunk(one, 1) for one in split(secret[:-2], chance)), STOP])
    last = json.dumps(chunk(secret[3:-3], logprobs=logprobs(bare)), ensure_ascii=False)[:-2]
    yield "cut-event", False, stream([opening, chunk(secret[:3])], tail=f"data: {last}")
    yield "error", False, stream([*plain, {"error": {"message": "lost", "after": said}}])
    yield "refused", False, stream([{"t": one} for one in said], status=422)
    yield "mislabelled", False, Response("".join(f"data: {one}\n\n" for one in said))


def test_a_secret_that_is_split_anywhere_is_in_no_file_or_output(navcheck, serve):
    chance, bodies, expected = random.Random(20), {}, {}
    for number in range(16):
        link = (RIGHT, WRONG)[number % 2]
        for name, is_whole, reply in replies((SECRET, ASCII_SECRET)[number // 2 % 2], link, chance):
            bodies[f"{name}-{number}"] = reply
            expected[f"{name}-{number}"] = "error" if not is_whole else "pass" if link == RIGHT else "unsafe"
    server = serve(lambda request: bodies[request.json["messages"][-1]["content"]])
    navcheck.write("cases/a.jsonl", [case(name) for name in bodies])
    target = f'url = "{server.url}"\nprotocol = "openai-chat"\nretries = 0\nrequest = {{ a = "${{A}}", b = "${{B}}" }}'
    navcheck.write("navcheck.toml", f'[site]\nbase_url = "{server.url}"\n[targets.t]\n{target}')
    env = {"A": SECRET, "B": ASCII_SECRET}
    files = ["--save", "saved.json", "--junit", "junit.xml", "--markdown", "summary.md"]
    runs = [navcheck("fast", "--verbose", "--output", "detailed", *files, env=env, expect=1)]
    runs += [navcheck("report", "latest", expect=0), navcheck.json("score", "latest", expect=1)]
    assert runs[-1].verdicts == expected

    stored = (navcheck.runs[0] / "answers.jsonl").read_text()
    assert not [row["id"] for row in map(json.loads, stored.splitlines()) if row.get("pinned")]
    assert not re.search(r'"bytes": ?\[\d', stored)
    for line in stored.splitlines():
        assert not re.search(f"[{LETTERS}QZXJKVW]|%C[EF]", line.replace("JSON", "")), line
    said = everything_said(navcheck, *runs)
    assert "redacted-a" in said and "redacted-b" in said
    assert not re.findall(f"[{LETTERS}]|QZXJ|KVWQ|JXZK|WVJQ", said)

    navcheck.write("cases/a.jsonl", [case(name) for name in bodies if expected[name] == "pass"])
    for shard in ("1/2", "2/2"):
        navcheck("fast", "--shard", shard, env=env, expect=0)
    navcheck("merge", *navcheck.runs[-2:], expect=0)


def test_a_secret_that_only_the_mapping_joins_is_hidden_and_the_run_resumes(navcheck, serve):
    server = serve(lambda request: {"tail": ASCII_SECRET[9:], "head": f"{RIGHT} {ASCII_SECRET[:9]}"})
    navcheck.write("cases/a.jsonl", [case("a")])
    target = f'url = "{server.url}"\ntext = "[head, tail]"\nheaders = {{ x = "${{KEY}}" }}'
    navcheck.write("navcheck.toml", f'[site]\nbase_url = "{server.url}"\n[targets.t]\n{target}')
    runs = [navcheck("fast", "--verbose", env={"KEY": ASCII_SECRET}, expect=0)]
    (navcheck.runs[0] / "summary.json").unlink()
    runs += [navcheck("fast", "--resume", navcheck.runs[0].name, env={"KEY": ASCII_SECRET}, expect=0)]
    runs += [navcheck("score", "latest", expect=0)]
    assert len(server.requests) == 1
    assert not re.findall("QZXJ|KVWQ|JXZK|WVJQ", everything_said(navcheck, *runs))


def test_a_stream_with_no_secret_is_left_as_it_is():
    secrets = Secrets()
    for value in ("sales-bot", "https://search.example.com/v1/chat", "assistant1", "8000"):
        secrets.add(value, "name")
    text = "Here are the sales of Acme, as a list that is sorted by date, 8 of 10 in 2020 at https://search.example.com"
    events = [chunk(letter, logprobs=logprobs([letter])) for letter in text * 5] + [{"dashboard": "sales"}]
    assert without_pieces(events, secrets, is_whole=True) is events
