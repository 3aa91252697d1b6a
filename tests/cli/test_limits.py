"""Each limit of docs/formats.md, under a memory cap that reading the whole input would break."""

import json
import resource
import zlib

import pytest

from tests.support import Response, answer, case

MEGABYTE = 1024 * 1024


@pytest.fixture
def capped(navcheck):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MEGABYTE, 1024 * MEGABYTE))

    # Threads and allocator arenas reserve address space by the number of cores, without using it.
    env = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    return lambda *arguments, **options: navcheck(*arguments, preexec_fn=cap, env=env, **options)


def sparse(navcheck, name):
    with navcheck.write(name, "").open("wb") as file:
        file.truncate(4096 * MEGABYTE)


def nested(levels):
    return "[" * levels + "1" + "]" * levels


def test_case_files_past_a_limit_are_each_named_with_it(navcheck, capped):
    refused = {
        "long-line.jsonl": ('{"prompt": "a", "tags": [' + "[]," * 400_000 + "[]]}", "1,048,576"),
        "long-wrapped.json": ('{"test_cases": [{"tags": [' + "[]," * 18_000_000 + "[]]}]}", "4,000,000"),
        "long-cell.csv": ("prompt,expected_dashboard\n" + "a" * 2 * MEGABYTE + ",sales", "1,048,576"),
        "long-row.csv": ("prompt,expected_dashboard\n" + "ab," * 18_000_000, "1,048,576"),
        "deep.jsonl": ('{"prompt": ' + nested(65) + "}", "64 levels"),
        "deeper.json": ('{"prompt": ' + nested(200_000) + "}", "64 levels"),
        "pattern.jsonl": ([case("a", expected_bindings={"customer": {"matches": "a" * 2001}})], "2,000"),
        "repeat.jsonl": ([case("b", expected_bindings={"customer": {"matches": "(a{9999}){9999}"}})], "any link"),
        "expression.jsonl": ([case("c", expect=["a" * 2001])], "2,000"),
    }
    for name, (content, _) in refused.items():
        navcheck.write(f"cases/{name}", content)
    sparse(navcheck, "cases/huge.jsonl")
    run = capped("fast", "cases", "--demo", expect=2)
    for name, (_, limit) in (refused | {"huge.jsonl": (None, "64 MB")}).items():
        assert [line for line in run.err.splitlines() if f"cases/{name}" in line and limit in line], (name, run.err)
    assert len(run.err) < 5000


def test_problems_are_listed_up_to_the_limit(navcheck, capped):
    navcheck.write("cases/a.jsonl", "{}\n" * 2_000_000)
    lines = capped("fast", "cases", "--demo", expect=2).err.splitlines()
    assert sum("a.jsonl:" in line for line in lines) == 200
    assert "the rest was not read" in lines[-1]


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [(["validate", "cases", "--catalog"], "64 MB"), (["validate", "--config"], "64 MB"), (["score"], "512 MB")],
    ids=["catalog", "config", "saved-run"],
)
def test_a_file_past_its_size_is_refused(navcheck, capped, arguments, limit):
    navcheck.write("cases/a.jsonl", [case("a")])
    sparse(navcheck, "huge")
    assert f"huge: larger than the limit of {limit}" in capped(*arguments, "huge", expect=2).err


def test_a_reply_past_a_limit_costs_its_own_case_only(navcheck, capped, serve):
    def endless(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n")
        while not request.server.closing.is_set():
            request.wfile.write(b" " * MEGABYTE)

    # After a full flush a block stands alone, so repeating it gives 4 GB without compressing as much.
    packer = zlib.compressobj(wbits=31)
    first, block = (packer.compress(b" " * MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    replies = {
        "endless": (None, "too_large"),
        "large": (answer(debug="a" * 8 * MEGABYTE), "too_large"),
        "bomb": (Response(first + block * 4096, headers={"content-encoding": "gzip"}), "too_large"),
        "deep": (answer() | {"debug": json.loads(nested(64))}, "too_deep"),
        "many-faults": (Response('{"results": [' + "1," * 4_000_000 + "1]}"), "bad_reply"),
        "long-wait": (Response("", 429, {"retry-after": "121"}), "http_429"),
        "slow-pattern": (answer(bindings={"customer": "a" * 200 + "!"}), "slow_pattern"),
        "long-link": (answer(open_url="/d/sales?customer=Acme&utm_x=".ljust(32_769, "a")), None),
        "just-large": (answer(debug="a" * (8 * MEGABYTE - 200)), None),
        "just-deep": (answer() | {"debug": json.loads(nested(63))}, None),
        "just-long": (answer(open_url="/d/sales?customer=Acme&utm_x=".ljust(32_768, "a")), None),
    }
    labels = {"slow-pattern": {"expected_bindings": {"customer": {"matches": "(a|aa)+(a|aa)+"}}}}
    navcheck.write("cases/a.jsonl", [case(name, **labels.get(name, {})) for name in replies])
    target = serve(lambda request: replies[request.json["query"]][0] or endless(request))
    run = capped("fast", "--url", target.url, "--output", "json", expect=1)
    kinds = {name: (result["error"] or {}).get("type") for name, result in run.cases.items()}
    assert kinds == {name: kind for name, (_, kind) in replies.items()}
    assert run.codes("long-link") == ["broken_link"]
    assert [run.verdicts[name] for name in ("just-large", "just-deep", "just-long")] == ["pass"] * 3
    assert "8 MB" in run.cases["bomb"]["error"]["message"]
    assert "64 levels" in run.cases["deep"]["error"]["message"]
    assert len(target.requests) == len(replies)
