"""Follow-ups, through every way of choosing and repeating cases."""

import itertools
import json

import pytest

import navcheck as api
from tests.support import ROOT, Response, answer, case

CASES = [case("a"), case("b", after="a"), case("c", after="b"), case("d", after="a"), case("lone")]
CONVERSATIONS = {("a",), ("a", "b"), ("a", "b", "c"), ("a", "d"), ("lone",)}


@pytest.fixture
def chat(navcheck, serve):
    """A target that knows a conversation in three ways, and fails any turn on which they disagree."""
    threads, numbers = {}, itertools.count()

    def reply(request):
        body, cookie = request.json, request.headers.get("cookie", "").partition("thread=")[2]
        thread = body.get("thread") or f"t{next(numbers)}"
        prompts = threads.setdefault(thread, [])
        prompts.append(body["q"])
        said = [message["content"] for message in body["history"] if message["role"] == "user"]
        if body["q"] in server.broken or said != prompts or cookie != body.get("thread", ""):
            return Response("no", 422)
        server.heard.append(tuple(said))
        return Response(answer() | {"thread": thread}, headers={"set-cookie": f"thread={thread}"})

    server = serve(reply)
    server.heard, server.broken = [], set()
    request = 'request = { q = "{prompt}", history = "{messages}", thread = "{session}" }\nsession = "thread"'
    navcheck.write("navcheck.toml", f'[targets.t]\nurl = "{server.url}"\nheaders = {{ cookie = "x=1" }}\n{request}')
    navcheck.write("cases/all.jsonl", CASES)
    return server


def test_a_turn_hears_its_own_earlier_turns_and_no_others(navcheck, chat):
    assert set(navcheck.json("fast", "--repeat", 2, expect=0).verdicts.values()) == {"pass"}
    assert set(chat.heard) == CONVERSATIONS and len(chat.heard) == 2 * 6
    assert len((navcheck.runs[0] / "answers.jsonl").read_text().splitlines()) == len(chat.heard)
    assert all("x=1" in request.headers["cookie"] for request in chat.requests)


def test_a_selection_and_a_shard_bring_the_earlier_turns(navcheck, chat):
    assert list(navcheck.json("fast", "--id", "c", expect=0).cases) == ["a", "b", "c"]
    shards = [navcheck.json("fast", "--shard", f"{number}/2", expect=0) for number in (1, 2)]
    assert any({"a", "b", "c", "d"} <= shard.cases.keys() for shard in shards)
    assert len(navcheck.json("merge", *(shard.json["run_id"] for shard in shards), expect=0).cases) == 5


def test_turns_after_a_failed_one_are_errors_and_resume_asks_them_in_context(navcheck, chat):
    chat.broken = {"b"}
    run = navcheck.json("fast", expect=1)
    assert {name: one["error"]["type"] for name, one in run.cases.items() if one["error"]} == {
        "b": "http_422",
        "c": "earlier_turn",
    }
    chat.broken, chat.heard[:] = set(), []
    navcheck("fast", "--resume", "latest", expect=0)
    assert chat.heard == [("a",), ("a", "b"), ("a", "b", "c")]
    navcheck.write("other.jsonl", [*CASES[:2], case("c", after="a")])
    assert navcheck.json("score", "latest", "other.jsonl").cases["c"]["error"]["type"] == "not_asked"


def test_a_function_gets_messages_on_a_follow_up_only_and_findings_name_the_turn_before(tmp_path):
    heard = {}

    def forgetful(request):
        heard[request["query"]] = request.get("messages")
        return answer(bindings={} if request["query"] == "lost" else None)

    rows = [case("a"), case("lost", after="a"), case("left", after="a", expected_bindings={})]
    results = api.run([api.Case(**row) for row in rows], forgetful, artifacts=tmp_path).results
    assert heard["a"] is None and [message["role"] for message in heard["lost"]] == ["user", "assistant", "user"]
    assert json.loads(heard["lost"][1]["content"]) == answer()
    assert results["lost"].findings[0].message.endswith("it was lost from the turn before")
    assert results["left"].findings[0].message.endswith("it is left over from the turn before")


def test_an_unknown_turn_and_a_circle_are_refused(navcheck):
    navcheck.write("c.jsonl", [case("one", after="two"), case("two", after="one"), case("three", after="onee")])
    problems = navcheck("validate", "c.jsonl", expect=2).err
    assert "c.jsonl:1: the conversation" in problems and "circle" in problems and 'Did you mean "one"' in problems


@pytest.mark.parametrize(("fault", "stage"), [("forgets-context", "binding"), ("unescaped-markdown-link", "link")])
def test_the_demos_chat_passes_and_each_of_its_faults_names_its_stage(navcheck, fault, stage):
    chat = ("fast", "--config", ROOT / "navcheck.toml", "--target", "chat", "--type", "conversation")
    navcheck(*chat, expect=0)
    run = navcheck.json(*chat, "--fault", fault, expect=1)
    assert {finding["stage"] for one in run.cases.values() for finding in one["findings"]} == {stage}
