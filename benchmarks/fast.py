"""Runs `navcheck fast` beside a bare httpx loop and pydantic-evals, on a plain and a streamed loopback target.

    python benchmarks/fast.py [--sizes 50 5000 50000] [--pairs 5] [--peer-python PYTHON] [--no-latency]

Each side is a whole process with 16 calls in flight, and the sides take turns. The peer needs an interpreter that has
pydantic-evals and httpx; without one it is left out, and it runs on the plain target only. Linux and macOS only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
LARGEST_FOR_PEER = 5000


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    output: str


def measure(command: list[object], folder: Path) -> Cost:
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{output[-2000:]}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, megabytes, output)


@contextmanager
def target(delay: float) -> Iterator[str]:
    with subprocess.Popen([sys.executable, HERE / "fast_target.py", str(delay)], stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().decode().strip() if server.stdout else ""
        finally:
            server.terminate()


def write_cases(folder: Path, size: int) -> None:
    with (folder / "cases.jsonl").open("w") as file:
        for number in range(size):
            scope = {"customer": f"Customer {number}", "quarter": "2025-Q4"}
            prompt = f"Open board-{number % 20} for Customer {number} for Q4 2025"
            labels = {"expected_dashboard": f"board-{number % 20}", "expected_bindings": scope}
            file.write(json.dumps({"id": f"case-{number}", "prompt": prompt, **labels}) + "\n")


def commands(url: str, in_flight: int) -> dict[str, list[object]]:
    return {
        "bare loop": [sys.executable, HERE / "fast_bare.py", url, in_flight],
        "navcheck": [sys.executable, "-m", "navcheck", "fast", "cases.jsonl", "--url", url, "--concurrency", in_flight],
    }


def streamed_commands(folder: Path, url: str, in_flight: int) -> dict[str, list[object]]:
    config = folder / "streamed.toml"
    config.write_text(f'[targets.chat]\nurl = "{url}chat"\nprotocol = "openai-chat"\nrequest = {{ stream = true }}\n')
    options = ["--config", config, "--concurrency", in_flight]
    return {
        "bare loop": [sys.executable, HERE / "fast_bare.py", f"{url}chat", in_flight],
        "navcheck": [sys.executable, "-m", "navcheck", "fast", "cases.jsonl", *options],
    }


def compare_costs(folder: Path, kind: str, size: int, pairs: int, peer: str | None) -> None:
    write_cases(folder, size)
    with target(0) as url:
        sides = commands(url, 16) if kind == "plain" else streamed_commands(folder, url, 16)
        rounds = [{name: measure(command, folder) for name, command in sides.items()} for _ in range(pairs)]
        if peer and kind == "plain" and size <= LARGEST_FOR_PEER:
            rounds[-1]["pydantic-evals"] = measure([peer, HERE / "fast_peer.py", url, 16], folder)
    for name in rounds[-1]:
        mine = [(costs[name], costs["bare loop"]) for costs in rounds if name in costs]
        cpu, wall, memory = (median(cost[part] for cost, _ in mine) for part in range(3))
        ratio = median(cost.cpu / bare.cpu for cost, bare in mine)
        figures = f"{cpu:7.2f} {ratio:6.2f} {1000 * cpu / size:8.2f} {wall:7.2f} {memory:6.0f}"
        print(f"{size:>6} {kind:<8} {name:<15} {figures}", flush=True)


def compare_latency(folder: Path) -> None:
    write_cases(folder, 3000)
    with target(0.05) as url:
        sides = commands(url, 64)
        bare = float(measure(sides["bare loop"], folder).output)
        ours = json.loads(measure([*sides["navcheck"], "--output", "json"], folder).output)["metrics"]["latency_ms_p50"]
    print(f"Median latency at 64 in flight: bare loop {bare:.1f} ms, navcheck {ours:.1f} ms ({ours / bare:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="*", default=[50, 5000, 50_000])
    parser.add_argument("--pairs", type=int, default=5, help="for sizes up to 5,000; larger ones run once")
    parser.add_argument("--peer-python")
    parser.add_argument("--no-latency", action="store_true")
    options = parser.parse_args()
    print(" cases target   side              CPU s  /bare  ms/case  wall s     MB")
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            for kind in ("plain", "streamed"):
                compare_costs(Path(scratch), kind, size, options.pairs if size <= 5000 else 1, options.peer_python)
        if not options.no_latency:
            compare_latency(Path(scratch))


if __name__ == "__main__":
    main()
