"""Metrics against values worked out on paper."""

import pytest
from scipy.stats import binomtest

from navcheck.model.case import Case, Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.run import Attempt, Failure
from navcheck.scoring.metrics import aggregate, break_down, wilson
from navcheck.scoring.thresholds import missed, parse_thresholds
from tests.scoring.support import ACME, labels, ready, report, result, score

TWO = ACME | {"team": "A"}
RUN = [
    (labels(TWO | {"seats": {"absent": True}}, type="time", tags=["x", "y"]), ready(result(TWO))),
    (labels(TWO, lang="de", tags=["x"]), ready(result(ACME | {"team": "B", "seats": 1, "planet": "Mars"}))),
    (labels(TWO, allowed_partial=["team"], type="time"), ready(result(unresolved=[report("team")]))),
    (labels(), ready(result(ACME, "account", open_url=None), result({}, "account"), result())),
    (labels(expected_unresolved={"planet": "Mars"}), None),
    ({"expected_status": "unsupported"}, {"status": "unsupported", "message": "No."}),
    (labels(expected_status=["ready", "needs_clarification"]), {"status": "needs_clarification", "message": "Who?"}),
]


@pytest.fixture
def run():
    usage = {"usage": {"input_tokens": 3, "output_tokens": 1}}
    failed = Attempt(id="a", error=Failure("timeout", "too slow"), latency_ms=9000)
    results = [
        score(case, Attempt(id="a", reply=reply | usage, latency_ms=10 * place) if reply else failed)
        for place, (case, reply) in enumerate(RUN)
    ]
    return aggregate(results), break_down([Entry(Case(prompt="p", **case), "a.jsonl") for case, _ in RUN], results)


@pytest.mark.parametrize(
    ("name", "value", "count"),
    [
        ("pass_rate", 4 / 7, 7),
        ("unsafe_rate", 1 / 7, 7),
        ("error_rate", 1 / 7, 7),
        ("dashboard_hit_at_k", 4 / 5, 5),
        ("dashboard_mrr", 3.5 / 5, 5),
        ("exact_dashboard_match_rate", 3 / 5, 5),
        ("binding_exact_match_rate", 1 / 5, 5),
        ("binding_field_precision", 4 / 7, 7),
        ("binding_field_recall", 4 / 8, 8),
        ("deep_link_valid_rate", 3 / 4, 4),
        ("partial_match_explanation_rate", 2 / 3, 3),
        ("map", None, 0),
        ("latency_ms_mean", 170 / 6, 6),
        ("latency_ms_p50", 25, 6),
        ("latency_ms_p95", 57.5, 6),
        ("input_tokens", 18, 6),
        ("output_tokens", 6, 6),
        ("total_tokens", 24, 6),
    ],
)
def test_each_metric(run, name, value, count):
    assert (run[0][name].value, run[0][name].count) == (pytest.approx(value), count)


@pytest.mark.parametrize(
    ("kind", "label", "name", "value", "count"),
    [
        ("file", "a.jsonl", "pass_rate", 4 / 7, 7),
        ("type", "time", "binding_field_recall", 3 / 4, 4),
        ("lang", "de", "unsafe_rate", 1, 1),
        ("tag", "x", "pass_rate", 1 / 2, 2),
        ("tag", "y", "pass_rate", 1, 1),
        ("dashboard", "sales", "pass_rate", 3 / 6, 6),
        ("variable", "team", "binding_field_precision", 1 / 2, 2),
        ("variable", "team", "binding_field_recall", 1 / 3, 3),
        ("variable", "customer", "binding_field_recall", 3 / 5, 5),
    ],
)
def test_breakdowns(run, kind, label, name, value, count):
    metric = run[1][kind][label][name]
    assert (metric.value, metric.count) == (pytest.approx(value), count)


def test_skipped_cases_count_for_nothing():
    skipped = score({"expected_status": "unsupported"}, ready(), offers=("ranking",))
    assert {metric.value for metric in aggregate([skipped]).values()} == {None}


def test_k_cuts_hits_but_not_the_reciprocal_rank():
    metrics = aggregate([score(*RUN[3], k=1)])
    assert (metrics["dashboard_hit_at_k"].value, metrics["dashboard_mrr"].value) == (0, 0.5)


@pytest.mark.parametrize(("earned", "possible"), [(0, 1), (1, 1), (0, 50), (4, 7), (49, 50), (700, 700), (3, 9999)])
def test_wilson_intervals_are_scipys(earned, possible):
    assert wilson(earned, possible) == pytest.approx(tuple(binomtest(earned, possible).proportion_ci(method="wilson")))


def test_rates_have_an_interval_and_means_have_none(run):
    assert (run[0]["pass_rate"].interval, run[0]["dashboard_mrr"].interval) == (wilson(4, 7), None)


@pytest.mark.parametrize(
    ("met", "unmet"),
    [
        ("mrr=0.7", "mrr=0.7001"),
        ("hit=0.8", "hit=0.81"),
        ("unsafe_rate=0.15,error_rate=0.15", "unsafe_rate=0.14,error_rate=0.14"),
        ("latency_ms_p50=25,total_tokens=24", "latency_ms_p50=24,total_tokens=23"),
        ("type:time.pass_rate=1", "tag:x.pass_rate=0.6,variable:team.binding_field_recall=0.4"),
        ("pass_rate=0", "map=0,type:nothing.unsafe_rate=1"),
    ],
)
def test_thresholds_are_floors_or_ceilings_and_null_misses(run, met, unmet):
    assert list(missed(parse_thresholds([met]), *run)) == []
    assert len(list(missed(parse_thresholds([unmet]), *run))) == unmet.count("=")


def test_the_ranking_preset():
    assert parse_thresholds(["ranking"]) == parse_thresholds(["p10=0.5,r10=0.3,mrr=0.5,ndcg10=0.5,hit=0.8"])


@pytest.mark.parametrize("text", ["pas_rate=1", "mrr", "mrr=x", "mrr=nan", "mrr=90", "mrr=-1", "typo:a.mrr=1", "0.9"])
def test_a_bad_threshold_is_refused(text):
    with pytest.raises(NavcheckError):
        parse_thresholds([text])
