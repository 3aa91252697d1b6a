"""The same job in pydantic-evals, with one default httpx client."""

import json
import sys
from pathlib import Path

import httpx
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected

client = httpx.AsyncClient()


async def search(prompt: str) -> list[object]:
    first = (await client.post(sys.argv[1], json={"query": prompt, "limit": 10})).json()["results"][0]
    return [first["dashboard"], first["bindings"]]


cases = [
    Case(name=row["id"], inputs=row["prompt"], expected_output=[row["expected_dashboard"], row["expected_bindings"]])
    for row in map(json.loads, Path("cases.jsonl").read_text().splitlines())
]
dataset = Dataset(name="benchmark", cases=cases, evaluators=[EqualsExpected()])
report = dataset.evaluate_sync(search, max_concurrency=int(sys.argv[2]), progress=False)
lines = (json.dumps({"id": case.name, "passed": case.assertions["EqualsExpected"].value}) for case in report.cases)
Path("peer.jsonl").write_text("\n".join(lines))
sys.exit(len(report.cases) != len(cases))
