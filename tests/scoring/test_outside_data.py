"""The scorer against data and results that others published."""

import json
import random
from collections import Counter, defaultdict

import pytest
import pytrec_eval

from navcheck.scoring.metrics import aggregate
from tests.scoring.support import ready, result, score

TREC_NAMES = {
    "map": "map",
    "recip_rank": "dashboard_mrr",
    "success_1": "exact_dashboard_match_rate",
    "success_5": "dashboard_hit_at_k",
    "P_5": "precision_at_k",
    "recall_5": "recall_at_k",
    "ndcg_cut_5": "ndcg_at_k",
    "P_10": "p10",
    "recall_10": "r10",
    "ndcg_cut_10": "ndcg10",
}


def ranked(grades, slugs):
    return score({"relevance_grades": grades}, ready(*({"dashboard": slug} for slug in slugs)), None)


def trec_metrics(results):
    metrics = aggregate(results)
    return {theirs: metrics[ours].value for theirs, ours in TREC_NAMES.items()}


@pytest.mark.parametrize(("run", "output"), [("results.test", "out.test.aq"), ("results.trunc", "out.test.aqc")])
def test_ranking_metrics_are_trec_evals_published_ones(outside_data, run, output):
    def rows(name):
        return filter(None, map(str.split, (outside_data / "trec_eval" / name).read_text().splitlines()))

    grades, hits, published = defaultdict(dict), defaultdict(list), defaultdict(dict)
    for topic, _, document, grade in rows("qrels.test"):
        grades[topic][document] = int(grade)
    for topic, _, document, _, similarity, *_ in rows(run):
        hits[topic].append((float(similarity), document))
    for name, topic, value, *_ in rows(output):
        if name in TREC_NAMES:
            published[topic][name] = float(value)
    results = {topic: [ranked(grades[topic], [hit[1] for hit in sorted(hits[topic])[::-1]])] for topic in grades}
    results["all"] = [one for [one] in results.values()]
    assert set(results) == set(published) == {"301", "302", "303", "all"}
    for topic, scored in results.items():
        assert trec_metrics(scored) == pytest.approx(published[topic], abs=0.000051), topic


def test_ranking_metrics_are_pytrec_evals_on_random_rankings():
    rng, slugs = random.Random(1), [f"d{number}" for number in range(25)]
    measures = {"map", "recip_rank", "success.1,5", "P.5,10", "recall.5,10", "ndcg_cut.5,10"}
    for _ in range(300):
        grades = {slug: rng.randint(0, 3) for slug in rng.sample(slugs, rng.randint(1, 15))}
        ranking = rng.choices(slugs, k=rng.randint(1, 25))
        run = {slug: 100.0 - ranking.index(slug) for slug in ranking}
        theirs = pytrec_eval.RelevanceEvaluator({"q": grades}, measures).evaluate({"q": run})["q"]
        assert trec_metrics([ranked(grades, ranking)]) == pytest.approx(theirs), (grades, ranking)


def snips_requests(folder):
    """(intent, prompt, slots) for each request. A slot that is named twice keeps its last value."""
    for path in sorted(folder.glob("validate_*.json")):
        [(intent, rows)] = json.loads(path.read_bytes()).items()
        for parts in (row["data"] for row in rows):
            slots = {part["entity"]: part["text"] for part in parts if "entity" in part}
            yield intent, "".join(part["text"] for part in parts), slots


def with_mistake(mistake, intent, slots, name):
    wrong = {
        "wrong_value": result(slots | {name: slots[name] + "x"}, intent),
        "dropped_filter": result({key: value for key, value in slots.items() if key != name}, intent),
        "extra_filter": result(slots | {"unasked": "x"}, intent),
        "wrong_dashboard": result(slots, "Elsewhere"),
        "lossy_link": result(slots, intent, open_url=result(slots | {name: slots[name] + "%"}, intent)["open_url"]),
    }
    return wrong.get(mistake) or result(slots, intent)


def test_seeded_mistakes_on_the_snips_requests_are_found_and_counted(outside_data, navcheck, serve):
    rng, cases, replies, seeded, tally = random.Random(2), [], {}, {}, Counter()
    mistakes = [None] * 5 + ["wrong_value", "dropped_filter", "extra_filter", "wrong_dashboard", "lossy_link"]
    for place, (intent, text, slots) in enumerate(snips_requests(outside_data / "snips")):
        # Some requests occur twice, so the number tells the target which one it is asked.
        case_id, prompt, mistake = f"snips-{place}", f"{place}. {text}", rng.choice(mistakes)
        cases.append({"id": case_id, "prompt": prompt, "expected_dashboard": intent, "expected_bindings": slots})
        first = with_mistake(mistake, intent, slots, rng.choice(sorted(slots)))
        replies[prompt], seeded[case_id] = ready(first), [mistake] if mistake else []
        bound = first["bindings"].items() if first["dashboard"] == intent else set()
        tally.update(right=len(bound & slots.items()), bound=len(bound), expected=len(slots))
    server = serve(lambda request: replies[request.json["query"]])

    run = navcheck.json("fast", navcheck.write("snips.jsonl", cases), "--url", server.url, expect=1)

    assert len(cases) == 700
    assert {case["id"]: [fault["code"] for fault in case["findings"]] for case in run.json["cases"]} == seeded
    metrics = run.json["metrics"]
    assert metrics["binding_field_precision"] == pytest.approx(tally["right"] / tally["bound"])
    assert metrics["binding_field_recall"] == pytest.approx(tally["right"] / tally["expected"])
    assert metrics["pass_rate"] == pytest.approx(list(seeded.values()).count([]) / 700)
