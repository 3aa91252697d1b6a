"""Measures what recomputing a page costs navcheck itself, on tables of 100,000 and 10 million rows.

    python -m benchmarks.source

DuckDB makes each table in a temporary folder. The page has a total, a table by product, the top ten of a key that has a
value for every five rows, and the first page of a list. It is judged as data, with no browser: once right, and once
with another customer's numbers. Memory is tracemalloc's peak, which counts Python's objects and none of the database's.
It exits with 1 when the large table takes over 1.25 times the statements or the memory.
"""

import gc
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from navcheck.scoring.pages.seen import Load
from tests.numbers.judging import judged
from tests.numbers.shop import Shown

SIZES, MOST_GROWTH = (100_000, 10_000_000), 1.25
CUSTOMERS = ["Acme", "Globex", "Initech", "Umbrella"]
VARIABLES = [{"name": "customer", "options": CUSTOMERS}]
TABLE = """
create table orders as select
    range as id,
    ?[cast(1 + hash(8 * range + 1) % 4 as integer)] as customer,
    'product ' || hash(8 * range + 2) % 8 as product,
    'buyer ' || hash(8 * range + 3) % ? as buyer,
    date '2025-01-01' + cast(hash(8 * range + 4) % 365 as integer) as day,
    (100 + hash(8 * range + 5) % 10000000) / 100 as amount
from range(?)
"""
QUERIES = {
    "Revenue": "select sum(amount) from scope",
    "By product": "select product, count(*) as orders, sum(amount) as revenue from scope group by 1",
    "Top 10 buyers": "select buyer, sum(amount) as revenue from scope group by 1 order by 2 desc limit 10",
    "Orders": "select id, product, day, amount from scope order by id limit 25",
}


class Cost(NamedTuple):
    statements: int
    peak_bytes: int
    seconds: float


def make_table(file: Path, size: int) -> dict[str | None, list[Shown]]:
    """Write the table, and give its page for each customer and for none."""
    pages: dict[str | None, list[Shown]] = {}
    with duckdb.connect(file) as database:
        database.execute(TABLE, [CUSTOMERS, size // 5, size])
        for customer in (None, *CUSTOMERS):
            pages[customer] = []
            for title, sql in QUERIES.items():
                scope = "with scope as (select * from orders where customer = coalesce(?, customer))"
                result = database.execute(f"{scope} {sql}", [customer])
                headings = [column[0] for column in result.description]
                rows = [[f"${one:,.2f}" if isinstance(one, float) else one for one in row] for row in result.fetchall()]
                is_tile = len(headings) == 1
                pages[customer].append(Shown(title, rows[0][0]) if is_tile else Shown(title, None, headings, rows))
    return pages


def cost_of(file: Path, pages: Mapping[str | None, list[Shown]], *, is_right: bool) -> Cost:
    def page(state: Mapping[str, Any]) -> list[Shown]:
        customer = state.get("customer")
        return pages["Globex" if customer == "Acme" and not is_right else customer]

    gc.collect()
    tracemalloc.start()
    started = time.perf_counter()
    result, asked = judged(f"duckdb:///{file}", page, {"customer": "Acme"}, variables=VARIABLES)
    seconds, peak = time.perf_counter() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    if [one.state for one in result.numbers] != ["recomputed" if is_right else "wrong"] * len(QUERIES):
        sys.exit(f"The page was misjudged: {result.numbers or result.findings}")
    return Cost(sum(not isinstance(one, Load) for one in asked), peak, seconds)


def main() -> int:
    costs: dict[tuple[bool, int], Cost] = {}
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            file = Path(folder, f"orders_{size}.duckdb")
            pages = make_table(file, size)
            if not costs:
                # So that imports are not counted.
                cost_of(file, pages, is_right=True)
            for is_right in (True, False):
                statements, peak, seconds = costs[is_right, size] = cost_of(file, pages, is_right=is_right)
                kind = "right" if is_right else "wrong"
                print(f"{size:>10,} rows, {kind} page: {statements} statements, {peak / 1e6:.1f} MB, {seconds:.0f} s")
    pairs = [(costs[is_right, SIZES[0]], costs[is_right, SIZES[1]]) for is_right in (True, False)]
    return any(
        large.statements > MOST_GROWTH * small.statements or large.peak_bytes > MOST_GROWTH * small.peak_bytes
        for small, large in pairs
    )


if __name__ == "__main__":
    sys.exit(main())
