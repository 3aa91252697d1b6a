"""The least that does the job: a client per worker, one comparison and one line a case. Prints its median latency."""

import asyncio
import json
import statistics
import sys
import time
from pathlib import Path

import httpx


async def main(url: str, in_flight: int) -> None:
    tls, latencies = httpx.create_ssl_context(), []

    async def worker() -> None:
        async with httpx.AsyncClient(verify=tls) as client:
            for case in map(json.loads, cases):
                began = time.perf_counter()
                response = await client.post(url, json={"query": case["prompt"], "limit": 10})
                latencies.append(time.perf_counter() - began)
                first = response.json()["results"][0]
                right = (first["dashboard"], first["bindings"]) == (
                    case["expected_dashboard"],
                    case["expected_bindings"],
                )
                results.write(json.dumps({"id": case["id"], "passed": right}) + "\n")

    with Path("cases.jsonl").open() as cases, Path("bare.jsonl").open("w") as results:  # noqa: ASYNC230
        await asyncio.gather(*(worker() for _ in range(in_flight)))
    print(1000 * statistics.median(latencies))


asyncio.run(main(sys.argv[1], int(sys.argv[2])))
