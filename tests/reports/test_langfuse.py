import base64
import gzip
import json
import socket

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from navcheck.model.errors import NavcheckError
from navcheck.project.config.environment import Environment
from navcheck.project.config.secrets import Secrets
from navcheck.reports.langfuse import credentials
from tests.support import Response, answer, case

TRACES, SCORES = "/api/public/otel/v1/traces", "/api/public/scores"
KEYS = {"LANGFUSE_PUBLIC_KEY": "pk-lf-public", "LANGFUSE_SECRET_KEY": "sk-lf-secret", "LANGFUSE_HOST": ""}


@pytest.fixture
def fast(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case("right")])
    target = serve(lambda request: answer("other" if request.json["query"] == "wrong" else "sales"))

    def run(host, expect, **env):
        environment = KEYS | {"LANGFUSE_BASE_URL": host} | env
        return navcheck.json("fast", "--url", target.url, "--langfuse", env=environment, expect=expect)

    run.target = target
    return run


def accept(request):
    return Response(b"", 200) if request.path == TRACES else Response({}, 202)


def bodies(server, path):
    for request in server.requests:
        if request.path == path:
            yield gzip.decompress(request.body) if request.headers["content-encoding"] == "gzip" else request.body


def test_each_case_is_one_scored_trace_in_the_session_of_its_run(navcheck, serve, fast):
    # Several batches, the last not full.
    expected = {"wrong": 0} | {f"café-{number}": 1 for number in range(230)}
    navcheck.write("cases/a.jsonl", [case(name) for name in expected])
    receiver = serve(accept)
    assert "Langfuse" not in fast("", 1, LANGFUSE_HOST=receiver.url).err

    spans = [
        span
        for body in bodies(receiver, TRACES)
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]
    traces = {span.trace_id.hex(): {pair.key: pair.value.string_value for pair in span.attributes} for span in spans}
    scores = [score for body in bodies(receiver, SCORES) for score in json.loads(body)]
    prompts = {name: json.loads(trace["langfuse.observation.input"])["prompt"] for name, trace in traces.items()}
    assert len(spans) == len(traces) == len(scores) == len(expected)
    assert {trace["session.id"] for trace in traces.values()} == {navcheck.runs[0].name}
    assert {prompts[score["traceId"]]: score["value"] for score in scores} == expected
    assert {request.headers["authorization"] for request in receiver.requests} == {
        "Basic " + base64.b64encode(b"pk-lf-public:sk-lf-secret").decode()
    }


def assert_one_warning(finished):
    assert finished.verdicts == {"right": "pass"}
    assert len(finished.err.splitlines()) == 1, finished.err
    assert "Langfuse confirmed 0 of 1 cases" in finished.err
    assert "sk-lf-secret" not in finished.err


@pytest.mark.parametrize("path", [TRACES, SCORES])
@pytest.mark.parametrize("fault", ["hangs", "rejects"])
def test_a_failing_langfuse_costs_one_warning(serve, fast, path, fault):
    def handler(request):
        if request.path != path:
            return accept(request)
        if fault == "rejects":
            return Response({"message": "bad key sk-lf-secret"}, 401)
        # A reply that never ends, and so trips no read timeout: the command must leave without it.
        request.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 100000\r\n\r\n")
        while not request.server.closing.wait(0.5):
            request.wfile.write(b" ")
        return None

    assert_one_warning(fast(serve(handler).url, 0))


def test_a_refused_connection_costs_one_warning(fast):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        assert_one_warning(fast(f"http://127.0.0.1:{not_listening.getsockname()[1]}", 0))


def test_tracing_that_is_turned_off_is_not_taken_for_delivery(serve, fast):
    assert_one_warning(fast(serve(accept).url, 0, LANGFUSE_TRACING_ENABLED="false"))


def test_a_missing_key_stops_the_run_before_any_call(serve, fast):
    assert "LANGFUSE_SECRET_KEY" in fast(serve(accept).url, 2, LANGFUSE_SECRET_KEY="").err
    assert not fast.target.requests


def test_there_is_no_default_host(tmp_path, monkeypatch):
    for name, value in (KEYS | {"LANGFUSE_BASE_URL": ""}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(NavcheckError, match="LANGFUSE_BASE_URL"):
        credentials(Environment(tmp_path, Secrets()))


def test_a_partly_rejected_batch_of_scores_is_not_taken_for_delivery(serve, fast):
    partly = Response({"accepted": 0, "rejected": 1, "errors": [{"message": "no such trace"}]}, 207)
    assert_one_warning(fast(serve(lambda request: partly if request.path == SCORES else accept(request)).url, 0))
