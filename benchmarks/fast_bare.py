"""The least that does the job: a client per worker, one comparison and one line a case. Prints its median latency."""

import asyncio
import json
import re
import statistics
import sys
import time
from pathlib import Path
from urllib.parse import parse_qsl

import httpx


async def ask_search(client: httpx.AsyncClient, url: str, prompt: str) -> tuple[str, dict[str, str]]:
    first = (await client.post(url, json={"query": prompt, "limit": 10})).json()["results"][0]
    return first["dashboard"], first["bindings"]


async def ask_chat(client: httpx.AsyncClient, url: str, prompt: str) -> tuple[str, dict[str, str]]:
    request, text = {"messages": [{"role": "user", "content": prompt}], "stream": True}, ""
    async with client.stream("POST", url, json=request) as response:
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                text += json.loads(line.removeprefix("data: "))["choices"][0]["delta"].get("content", "")
    slug, query = re.findall(r"\]\(/d/(.*?)\?(.*?)\)", text)[0]
    return slug, dict(parse_qsl(query))


async def main(url: str, in_flight: int) -> None:
    ask = ask_chat if url.endswith("/chat") else ask_search
    tls, latencies = httpx.create_ssl_context(), []

    async def worker() -> None:
        async with httpx.AsyncClient(verify=tls) as client:
            for case in map(json.loads, cases):
                began = time.perf_counter()
                scope = await ask(client, url, case["prompt"])
                latencies.append(time.perf_counter() - began)
                right = scope == (case["expected_dashboard"], case["expected_bindings"])
                results.write(json.dumps({"id": case["id"], "passed": right}) + "\n")

    with Path("cases.jsonl").open() as cases, Path("bare.jsonl").open("w") as results:  # noqa: ASYNC230
        await asyncio.gather(*(worker() for _ in range(in_flight)))
    print(1000 * statistics.median(latencies))


asyncio.run(main(sys.argv[1], int(sys.argv[2])))
