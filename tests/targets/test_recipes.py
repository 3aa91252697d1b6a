"""The recipes of docs/targets.md, and the demo's chat, beside the SDKs of those who made each protocol.

The text that navcheck scored is taken from its next request, where it stands as the assistant's turn.
"""

import json
import os
import re

import anthropic
import httpx
import openai
import pytest

from navcheck.demo import CHAT_ROUTE
from navcheck.demo.server import serve as serve_demo
from tests.support import ROOT, Response, case

# The link is split between events, and the reasoning has a wrong one.
PIECES = ["Voilà: [Sa", "les](/d/sales?cust", "omer=Acme)", ".\n\nAnything else?"]
TEXT = "".join(PIECES)
THOUGHT = "Perhaps [Costs](/d/costs)? "
ASKED = [{"role": "user", "content": "first"}]


def responses_events(ending="stop"):
    place = {"item_id": "msg", "output_index": 1, "content_index": 0}
    part = {"type": "output_text", "text": "", "annotations": []}
    reasoning = {"type": "reasoning", "id": "rs", "summary": []}
    message = {"type": "message", "id": "msg", "role": "assistant", "status": "in_progress", "content": []}
    written = message | {"status": "completed", "content": [part | {"text": TEXT}]}
    response = {"id": "resp", "object": "response", "model": "nav-2", "status": "in_progress", "output": []}
    status, details = {
        "stop": ("completed", {}),
        "length": ("incomplete", {"incomplete_details": {"reason": "max_output_tokens"}}),
        "other": ("failed", {"error": {"code": "server_error", "message": "Try again"}}),
    }[ending]
    last = {"status": status, "output": [reasoning, written], "usage": {"input_tokens": 7, "output_tokens": 9}}
    events = [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.added", "output_index": 0, "item": reasoning},
        {"type": "response.reasoning_summary_text.delta", "item_id": "rs", "output_index": 0, "delta": THOUGHT},
        {"type": "response.output_item.added", "output_index": 1, "item": message},
        {"type": "response.content_part.added", **place, "part": part},
        *({"type": "response.output_text.delta", **place, "delta": piece, "logprobs": []} for piece in PIECES),
        {"type": "response.output_text.done", **place, "text": TEXT, "logprobs": []},
        {"type": "response.output_item.done", "output_index": 1, "item": written},
        {"type": f"response.{status}", "response": response | last | details},
    ]
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def messages_events(ending="stop"):
    reason = {"stop": "end_turn", "length": "max_tokens", "other": "tool_use"}[ending]
    message = {"id": "msg", "type": "message", "role": "assistant", "model": "nav-2", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": {"input_tokens": 7, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": THOUGHT}},
        {"type": "content_block_stop", "index": 0},
        {"type": "ping"},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": one}} for one in PIECES),
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    ]


def vercel_events(ending="stop"):
    """As `ai` 6.0.347 writes them. It ends with "other" when the model's own stream breaks off."""
    return [
        {"type": "start"},
        {"type": "start-step"},
        {"type": "reasoning-start", "id": "r"},
        {"type": "reasoning-delta", "id": "r", "delta": THOUGHT},
        {"type": "reasoning-end", "id": "r"},
        {"type": "text-start", "id": "t"},
        *({"type": "text-delta", "id": "t", "delta": piece} for piece in PIECES),
        {"type": "text-end", "id": "t"},
        {"type": "finish-step"},
        {"type": "finish", "finishReason": ending},
    ]


EVENTS = {"responses": responses_events, "messages": messages_events, "vercel": vercel_events}


def stream(name, events):
    if name == "vercel":
        body = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
    else:
        body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response(body, headers={"content-type": "text/event-stream"})


def run_recipe(navcheck, name, server, cases, expect):
    page = (ROOT / "docs/targets.md").read_text("utf-8")
    [recipe] = re.findall(rf"```toml\n(\[targets\.{name}\].*?)```", page, re.DOTALL)
    navcheck.write("navcheck.toml", recipe.replace("https://assistant.example.com", server.url))
    navcheck.write("cases.jsonl", cases)
    return navcheck.json("fast", "cases.jsonl", env={"ASSISTANT_KEY": "key-for-the-test"}, expect=expect)


def read_with_openai(url):
    with (
        openai.OpenAI(base_url=f"{url}/v1", api_key="key-for-the-test") as client,
        client.responses.stream(model="nav-2", input=ASKED) as events,
    ):
        response = events.get_final_response()
    return response.output_text, response.usage


def read_with_anthropic(url):
    with (
        anthropic.Anthropic(base_url=url, api_key="key-for-the-test") as client,
        client.messages.stream(model="nav-2", max_tokens=1024, messages=ASKED) as events,
    ):
        return events.get_final_text(), events.get_final_message().usage


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize(
    ("name", "read", "history"),
    [
        ("responses", read_with_openai, "input"),
        ("messages", read_with_anthropic, "messages"),
    ],
)
def test_a_recipe_asks_and_reads_as_the_makers_sdk_does(navcheck, serve, name, read, history):
    server = serve(lambda _: stream(name, EVENTS[name]()))
    text, usage = read(server.url)
    run = run_recipe(navcheck, name, server, [case("first"), case("second", after="first")], expect=0)

    theirs, first, second = server.requests
    assert (first.path, first.json) == (theirs.path, theirs.json)
    for header in ("authorization", "anthropic-version"):
        assert first.headers[header] == theirs.headers[header]
    assert second.json[history][1]["content"] == text == TEXT
    assert run.verdicts == {"first": "pass", "second": "pass"}
    scored = run.cases["first"]
    assert (scored["input_tokens"], scored["output_tokens"]) == (usage.input_tokens, usage.output_tokens)


def test_the_vercel_recipe_reads_the_text_and_keeps_the_chats_id(navcheck, serve):
    server = serve(lambda _: stream("vercel", vercel_events()))
    cases = [case("first", expected_says=["Voilà", "Anything else?"]), case("second", after="first")]
    assert run_recipe(navcheck, "vercel", server, cases, expect=0).verdicts == {"first": "pass", "second": "pass"}
    first, second = (request.json for request in server.requests)
    assert first["id"] == second["id"]
    assert second["messages"][0]["parts"] == [{"type": "text", "text": "second"}]


@pytest.mark.parametrize("name", EVENTS)
def test_a_stream_that_does_not_finish_is_an_error_though_its_link_is_right(navcheck, serve, name):
    whole = EVENTS[name]()
    unfinished = {f"cut-{count}": whole[:count] for count in range(1, len(whole))}
    unfinished |= {ending: EVENTS[name](ending) for ending in ("length", "other")}
    streams = {"whole": whole} | unfinished

    def handler(request):
        return next(
            stream(name, events) for prompt, events in streams.items() if f'"{prompt}"' in request.body.decode()
        )

    run = run_recipe(navcheck, name, serve(handler), list(map(case, streams)), expect=1)
    assert run.verdicts == {"whole": "pass"} | dict.fromkeys(unfinished, "error")
    assert {run.cases[prompt]["error"]["type"] for prompt in unfinished} == {"incomplete"}
    assert "length limit" in run.cases["length"]["error"]["message"]


@pytest.mark.parametrize("streamed", [True, False])
def test_the_openai_sdk_gets_navchecks_text_from_the_demo(navcheck, serve, streamed):
    prompt = "Renewal risk for Acme"
    with serve_demo() as url, openai.OpenAI(base_url=f"{url}/v1", api_key="unused") as client:
        messages = [{"role": "user", "content": prompt}]
        reply = client.chat.completions.create(model="demo", messages=messages, stream=streamed)
        parts = [chunk.choices[0].delta for chunk in reply] if streamed else [reply.choices[0].message]

        def forward(request):
            response = httpx.post(url + CHAT_ROUTE, json=request.json)
            return Response(response.content, headers={"content-type": response.headers["content-type"]})

        relay = serve(forward)
        target = f'url = "{relay.url}"\nprotocol = "openai-chat"\nrequest = {{ stream = {json.dumps(streamed)} }}'
        navcheck.write("navcheck.toml", f'[site]\nbase_url = "{url}"\n[targets.chat]\n{target}\n')
        labels = {"prompt": prompt, "expected_dashboard": "renewal-risk"}
        navcheck.write("cases.jsonl", [case("first", **labels), case("second", after="first", **labels)])
        navcheck("fast", "cases.jsonl", expect=0)
    assert relay.requests[1].json["messages"][1]["content"] == "".join(part.content or "" for part in parts)


@pytest.mark.skipif("NAVCHECK_TEST_LLAMA" not in os.environ, reason="NAVCHECK_TEST_LLAMA is not a llama-server's URL")
def test_a_streamed_conversation_with_llama_server(navcheck):
    """A grammar dictates the reply, so any model will do, and only the protocol is tested."""
    reply = "See [Sales](/d/sales?customer=Acme)."

    def run(max_tokens, expect):
        navcheck.write(
            "navcheck.toml",
            f"""[targets.llama]
            url = "{os.environ["NAVCHECK_TEST_LLAMA"]}/v1/chat/completions"
            protocol = "openai-chat"
            request = {{ stream = true, max_tokens = {max_tokens}, grammar = 'root ::= "{reply}"' }}
            """,
        )
        return navcheck.json("fast", "cases.jsonl", expect=expect)

    navcheck.write("cases.jsonl", [case("first"), case("second", after="first", prompt="first")])
    whole = run(200, expect=0)
    assert whole.verdicts == {"first": "pass", "second": "pass"}
    # The prompts are the same, so the added tokens are the history.
    assert whole.cases["second"]["input_tokens"] > whole.cases["first"]["input_tokens"]
    assert [one["error"]["type"] for one in run(3, expect=2).cases.values()] == ["incomplete", "earlier_turn"]
