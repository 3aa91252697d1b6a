"""However a run is made, the same cases, replies and rules give the same verdict."""

import json
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from navcheck.cli import build_app
from navcheck.model.errors import NavcheckError
from tests.support import answer, case

REPLIES = {
    "pass": answer(),
    "unsafe": answer(bindings={}),
    "fail": answer("other"),
    "no answer": {"warming": "up"},
    "raises": None,
}
APP = build_app(["fast", "score", "merge"])
# What `reply_to` answers now, by prompt.
outcomes = {}


def reply_to(request):
    return REPLIES[outcomes[request["query"]]] or 1 / 0


def verdict(*arguments):
    """The exit status, the gate and each case's verdict, and the id of the run."""
    done = CliRunner().invoke(APP, [*map(str, arguments), "--output", "json"])
    assert isinstance(done.exception, NavcheckError | SystemExit | None), done.exception
    run = json.loads(done.stdout)
    gate = {name: sorted(value) if isinstance(value, list) else value for name, value in run["gate"].items()}
    status = 2 if isinstance(done.exception, NavcheckError) else done.exit_code
    return (status, gate, {one["id"]: one["verdict"] for one in run["cases"]}, run["rules"]), run["run_id"]


outcome = st.sampled_from(["pass"] * 6 + list(REPLIES))
cases = st.lists(
    st.fixed_dictionaries(
        {"before": outcome, "now": outcome, "known_bug": st.booleans(), "type": st.sampled_from("xy")}
    ),
    min_size=1,
    max_size=12,
)
thresholds = st.dictionaries(
    st.sampled_from(["pass_rate", "mrr", "error_rate", "unsafe_rate", "type:x.pass_rate"]),
    st.sampled_from([0, 0.3, 0.6, 1]),
    max_size=2,
)


@settings(max_examples=60)
@given(
    suite=cases,
    configured=thresholds,
    flagged=thresholds,
    strict=st.sampled_from([(), ("--strict",), ("--no-strict",)]),
    has_baseline=st.booleans(),
    shards=st.integers(1, 4),
    killed_after=st.integers(0, 2000),
)
def test_fast_its_merged_shards_a_resumed_run_and_score_agree(
    suite, configured, flagged, strict, has_baseline, shards, killed_after
):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [case(f"c{place}", known_bug=one["known_bug"], type=one["type"]) for place, one in enumerate(suite)]
        (folder / "cases.json").write_text(json.dumps(rows))
        floors = "".join(f'"{metric}" = {bound}\n' for metric, bound in configured.items())
        config = f'cases = "cases.json"\n[targets.t]\npython = "{__name__}:reply_to"\n[thresholds]\n{floors}'
        (folder / "navcheck.toml").write_text(config)
        store = ("--artifacts", folder)
        fast = ("fast", "--config", folder / "navcheck.toml", *store)
        rules = [*strict, *(f"--threshold={metric}={bound}" for metric, bound in flagged.items())]
        if has_baseline:
            outcomes.update({f"c{place}": one["before"] for place, one in enumerate(suite)})
            verdict(*fast, "--artifacts", folder / "elsewhere", "--save", folder / "base.json")
            rules += ["--baseline", folder / "base.json"]
        outcomes.update({f"c{place}": one["now"] for place, one in enumerate(suite)})

        whole, run_id = verdict(*fast, *rules)
        parts = [verdict(*fast, *rules, "--shard", f"{index + 1}/{shards}")[1] for index in range(shards)]
        (folder / "base.json").unlink(missing_ok=True)
        assert verdict("merge", *parts, *store)[0] == whole
        assert verdict("score", run_id, *store)[0] == whole

        # A kill leaves no summary, and answers that end anywhere.
        run = folder / "runs" / run_id
        for file in ("summary.json", "results.jsonl"):
            (run / file).unlink()
        (run / "answers.jsonl").write_bytes((run / "answers.jsonl").read_bytes()[:killed_after])
        assert verdict(*fast, "--resume", run_id)[0] == whole
