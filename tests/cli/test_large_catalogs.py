"""A catalog at its limit fits in 2 GB of address space, whatever its shape."""

import resource

import pytest

from navcheck.model.limits import CATALOG_ENTRIES, DOCUMENT_VALUES
from tests.support import answer, case

ROOM, ENTRIES = DOCUMENT_VALUES - 20, CATALOG_ENTRIES - 2


def catalog(options=0, variables=0, dashboards=0, blank_tags=0):
    customer = {"name": "customer", "options": ["Acme", *map(str, range(options))]}
    others = [{"name": f"v{number}"} for number in range(variables)]
    sales = {"slug": "sales", "tags": [""] * blank_tags, "variables": [customer, *others]}
    return {"dashboards": [sales, *({"slug": f"d{number}"} for number in range(dashboards))]}


@pytest.mark.parametrize(
    ("shape", "refusal"),
    [
        ({"options": ROOM}, ""),
        ({"variables": ENTRIES, "options": ROOM - 2 * ENTRIES}, ""),
        ({"dashboards": ENTRIES}, ""),
        ({"blank_tags": ROOM}, "must not be empty"),
        ({"options": DOCUMENT_VALUES}, "the limit of 4,000,000 values"),
        ({"variables": ROOM // 2}, "the limit of 500,000 dashboards, variables and panels"),
    ],
    ids=["options", "variables", "dashboards", "faults", "too-many-values", "too-many-variables"],
)
def test_a_large_catalog_fits_or_is_refused(navcheck, serve, shape, refusal):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    navcheck.write("cases/a.jsonl", [case("a")])
    navcheck.write("catalog.json", catalog(**shape))
    flags = ("--url", serve(lambda request: answer()).url, "--catalog", "catalog.json")
    env = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    assert refusal in navcheck("fast", *flags, preexec_fn=cap, env=env, expect=2 if refusal else 0).err
