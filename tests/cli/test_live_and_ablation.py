import json
import random
import time
from statistics import mean

import pytest
import pytrec_eval

from tests.support import ROOT, Response, answer, case


def test_a_live_run_is_paced_counts_tokens_and_reads_a_content_filter(navcheck, serve):
    refusal = {"prompt": "blocked", "id": "blocked", "expected_status": "unsupported", "expected_category": "harm"}
    navcheck.write("cases/a.jsonl", [case("en", lang="en"), case("de", lang="de"), refusal])
    usage, times = {"usage": {"input_tokens": 10, "output_tokens": 3}}, []
    replies = {
        "en": answer() | usage,
        "de": answer("other") | usage,
        "blocked": Response({"error": {"code": "content_filter"}}, 400),
    }
    target = serve(lambda request: times.append(time.time()) or replies[request.json["query"]])
    navcheck.write("navcheck.toml", f'[targets.t]\nurl = "{target.url}"\nlive = true')
    began = time.time()
    run = navcheck.json("fast", "--rate", 2, "--no-strict", expect=0)
    assert times[-1] - began >= 1
    assert run.verdicts == {"en": "pass", "de": "fail", "blocked": "pass"}
    assert run.json["metrics"]["total_tokens"] == 26
    assert {lang: one["pass_rate"]["value"] for lang, one in run.json["breakdowns"]["lang"].items()} == {
        "de": 0,
        "en": 1,
    }


def test_options_are_sent_and_an_unknown_one_stops_the_run_before_any_call(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case("a")])
    target = serve(lambda request: answer())
    declared = """strategies = ["broad", "focused"]
        signals = { synonyms = true, recency = false }
        request = { q = "{prompt}" }"""
    navcheck.write("navcheck.toml", f'[targets.t]\nurl = "{target.url}"\n{declared}')
    assert 'Did you mean "recency"?' in navcheck("fast", "--with", "recent", expect=2).err
    navcheck("fast", "--strategy", "focused", "--with", "recency", "--without", "synonyms", expect=0)
    navcheck("ablate", expect=0)
    assert [tuple(request.json["options"].values()) for request in target.requests] == [
        ("focused", ["recency"]),
        ("broad", ["synonyms"]),
        ("broad", []),
        ("broad", ["synonyms", "recency"]),
    ]


def test_ablating_the_demo_shows_a_signal_that_matters(navcheck):
    title = next(one for one in navcheck.json("ablate", "--demo", expect=0).json["signals"] if one["signal"] == "title")
    assert title["metrics"]["pass_rate"]["interval"][0] > 0 and title["p_value"] < 0.05
    assert len(navcheck.runs) == 6


def test_nornicdbs_suite_runs_unchanged_and_gives_metrics_worked_out_apart(navcheck, serve, outside_data):
    suite = outside_data / "nornicdb/sample_suite.json"
    tests = json.loads(suite.read_text())["test_cases"]
    grades = {one["query"]: dict.fromkeys(one["expected"], 1) | one.get("relevance_grades", {}) for one in tests}
    draw = random.Random(3)
    ranked = {query: draw.sample([*known, *(f"noise-{at}" for at in range(10))], 10) for query, known in grades.items()}
    server = serve(lambda request: [{"node": {"id": name}, "score": 1} for name in ranked[request.json["query"]]])
    flags = ("--config", ROOT / "examples/nornicdb/navcheck.toml", "--url", f"{server.url}/nornicdb/search")
    run = navcheck.json("fast", suite, *flags, "--threshold", "ranking", "--no-strict", expect=1)
    names = {"p10": "P_10", "r10": "recall_10", "ndcg10": "ndcg_cut_10", "map": "map", "dashboard_mrr": "recip_rank"}
    scores = {query: {name: -at for at, name in enumerate(found)} for query, found in ranked.items()}
    oracle = pytrec_eval.RelevanceEvaluator(grades, set(names.values())).evaluate(scores).values()
    assert len(run.cases) == 8 and run.json["gate"]["reasons"][0].startswith("p10 is")
    for ours, theirs in names.items():
        assert run.json["metrics"][ours] == pytest.approx(mean(one[theirs] for one in oracle))
