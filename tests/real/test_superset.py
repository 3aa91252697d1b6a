"""A real Superset, signed in through its form. The example's settings have the browser refuse all other origins."""

import json
import subprocess
from datetime import date
from urllib.parse import quote

import pytest

from navcheck.products.superset import times

pytestmark = [pytest.mark.product, pytest.mark.xdist_group("superset")]

SIX = ["Acme", "Acme Labs", "Globex", "Initech", "Umbrella", "Wayne"]
ACME = {"customer": ["Acme"]}
QUARTER = "'2025-10-01 : 2026-01-01'"

TARGET = """
import json, pathlib
import assistant

ANSWERS = json.loads(pathlib.Path(__file__).with_name("answers.json").read_text())

def resolve(request):
    return ANSWERS.get(request["query"]) or assistant.resolve(request)
"""


def link(name, shown, extra, dashboard="orders"):
    masks = f"(NATIVE_FILTER-{name}:(filterState:(value:{shown}),extraFormData:({extra})))"
    return f"/superset/dashboard/{dashboard}/?native_filters={quote(masks)}"


def customers(shown, queried):
    shown, queried = ("!('" + "','".join(names) + "')" for names in (shown, queried))
    return link("customer", shown, f"filters:!((col:customer,op:IN,val:{queried}))")


@pytest.fixture(scope="module")
def navcheck(superset, tmp_path_factory):
    navcheck = superset.project(tmp_path_factory.mktemp("superset"))
    keys = json.loads((superset.folder / "state/permalinks.json").read_text())
    amounts = "filters:!((col:amount,op:'>=',val:100),(col:amount,op:'<=',val:300))"
    links = {
        "period": ({"period": ["2025-10-01", "2025-12-31"]}, link("period", QUARTER, f"time_range:{QUARTER}", 1)),
        "amount": ({"amount": [100, 300]}, link("amount", "!(100,300)", amounts)),
        "six": ({"customer": SIX}, customers(SIX, SIX)),
        "disagreeing": (ACME, customers(["Acme"], ["Wayne"])),
        "permalink": (ACME, f"/superset/dashboard/p/{keys['right']}/"),
        "disagreeing-permalink": (ACME, f"/superset/dashboard/p/{keys['disagreeing']}/"),
        "expired": (ACME, "/superset/dashboard/orders/?native_filters_key=gone"),
    }
    cases = [json.loads(line) for line in (navcheck.folder / "cases.jsonl").read_text("utf-8").splitlines()]
    answers = {}
    for name, (bindings, url) in links.items():
        cases.append({"id": name, "prompt": name, "expected_dashboard": "orders", "expected_bindings": bindings})
        answers[name] = {"results": [{"dashboard": "orders", "bindings": bindings, "open_url": url}]}
    navcheck.write("cases.jsonl", cases)
    navcheck.write("answers.json", answers)
    navcheck.write("target.py", TARGET)
    config = (navcheck.folder / "navcheck.toml").read_text()
    navcheck.write("navcheck.toml", config.replace("assistant:resolve", "target:resolve"))
    return navcheck


@pytest.fixture(scope="module")
def fast(navcheck):
    return navcheck.json("fast", expect=1)


@pytest.fixture(scope="module")
def smoke(navcheck):
    opened = ("customers", "period", "amount", "six", "disagreeing", "permalink")
    navcheck.write("subset.jsonl", [{"id": name} for name in opened])
    return navcheck.json("smoke", "--subset", "subset.jsonl", expect=1)


@pytest.mark.parametrize("name", ["customers", "region", "period", "amount", "six", "permalink"])
def test_fast_passes_a_right_link(fast, name):
    assert fast.verdicts[name] == "pass", (fast.cases[name], fast.err)


@pytest.mark.parametrize("name", ["disagreeing", "disagreeing-permalink"])
def test_fast_catches_a_widget_and_query_that_disagree(fast, name):
    assert fast.codes(name) == ["lossy_link"]
    assert "Wayne" in fast.cases[name]["findings"][0]["message"]


def test_a_key_that_the_server_has_lost_is_unverified(fast):
    assert fast.codes("expired") == ["unverified_link"]
    assert "HTTP 404" in fast.err


@pytest.mark.parametrize("name", ["customers", "period", "amount", "six", "permalink"])
def test_a_right_page_is_shown_and_applied(smoke, name):
    case = smoke.cases[name]
    assert case["verdict"] == "pass", case
    assert {(check["shown_right"], check["applied"]) for check in case["checks"]} == {(True, "yes")}


def test_smoke_sees_what_the_page_really_queried(smoke):
    assert (smoke.verdicts["disagreeing"], smoke.codes("disagreeing")) == ("unsafe", ["wrong_rows"])
    assert "Wayne" in smoke.cases["disagreeing"]["findings"][0]["message"]


def test_a_refused_dashboard_says_that_access_was_denied(superset, tmp_path):
    done = superset.project(tmp_path, user="visitor").json("smoke", "--all", "--id", "region", expect=1)
    assert done.codes("region") == ["page_error"]
    assert "access was denied" in done.cases["region"]["findings"][0]["message"]


ORACLE = """
import json, sys
from datetime import date
from superset.utils.date_parser import get_since_until

before = date.today()
ranges = {text: [end and end.isoformat() for end in get_since_until(text)] for text in sys.argv[1:]}
print(json.dumps([str(before), str(date.today()), ranges]))
"""


def test_time_ranges_agree_with_supersets_own_parser(product_example):
    units = ("week", "month", "quarter", "year")
    texts = [f"{word} {unit}" for word in ("Last", "Current", "previous calendar") for unit in units]
    texts += ["Last day", "Current day", "Last 30 days", "Next 2 months", "yesterday : tomorrow", " : 2026-01-01"]
    texts += ["2025-10-01T00:00:00 : ", 'DATEADD(DATETIME("2024-03-31"), -1, month) : today']
    python = product_example("superset") / ".venv/bin/python"
    done = subprocess.run([python, "-c", ORACLE, *texts], capture_output=True, text=True, timeout=300, check=True)
    *todays, ranges = json.loads(done.stdout.splitlines()[-1])
    for text, ends in ranges.items():
        plain = " : ".join(end or "" for end in ends)
        assert times.days(plain, None) in [times.days(text, date.fromisoformat(today)) for today in todays], text
