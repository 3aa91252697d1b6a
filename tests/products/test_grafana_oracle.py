"""navcheck's reading of Grafana's times and variables, against Grafana's own code."""

import json
import os
import random
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import pytest

from navcheck.model.settings import Settings
from navcheck.model.values import members
from navcheck.products.base import Inexpressible
from navcheck.products.grafana.times import saved_rules, window, write_days
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import texts_by_key
from tests.products.test_grafana_links import board, imported
from tests.support import ROOT

pytestmark = pytest.mark.xdist_group("grafana")

ORACLE = ROOT / ".venv/grafana-oracle"
EPOCH, TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
ZONES = ["utc", "Asia/Kolkata", "America/New_York", "Europe/Berlin", "Pacific/Auckland"]
FORMS = [
    "%Y%m%d",
    "%Y%m%dT%H%M%S",
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S",
    "%Y-%m-%dT%H:%M:%S.250Z",
    "%Y-%m-%dT%X+0200",
]
MISREAD = ["2025-10-01", "2025-10-01T00:00:00Z", "2025-10-01T00:00:00+02:00", "2025-10", "2025-10-01T00:00"]
IGNORED = ["yesterday", "now-7", "now 1d", "now/2d", "now-1.5d", "now-1D", "now-123456d", "NOW"]


def readable(chance):
    def instant():
        return datetime(2023, 1, 1, tzinfo=UTC) + timedelta(seconds=chance.randrange(10**8))

    def time():
        if chance.random() < 0.3:
            return chance.choice([instant().strftime(chance.choice(FORMS)), (instant() - EPOCH) // TICK])
        steps = [
            f"{chance.choice('-+')}{chance.choice(['', 1, 7, 30])}{chance.choice('yQMwdhms')}",
            "/" + chance.choice([*"yQMwdhms", "fy", "fQ"]),
            f"-{chance.randrange(13)}{chance.choice('Mdh')}",
        ]
        return "now" + "".join(step for step in steps if chance.random() < 0.6)

    keys = {"from": time(), "to": time()}
    if chance.random() < 0.5:
        keys["timezone"] = chance.choice([*ZONES, ZONES[1:3]])
    if chance.random() < 0.1:
        keys["from"] = [keys["from"], time()]
    saved = {
        "timezone": chance.choice(["", *ZONES]),
        "weekStart": chance.choice(["", "monday", "saturday", "sunday"]),
        "fiscalYearStartMonth": chance.randrange(12),
    }
    if chance.random() < 0.1:
        centre = chance.choice([(instant() - EPOCH) // TICK, instant().isoformat(), instant().date()])
        keys |= {"time": centre, "time.window": chance.choice([10000, "90s", "2h", "1d", "1w", "1M", "1y"])}
    return urlencode(keys, doseq=True), instant(), json.dumps(saved)


FILTERS = [
    {"key": "env", "operator": "=", "value": "prod"},
    {"key": "os", "operator": "=|", "value": "a", "values": ["a", "b"]},
    {"key": "dc", "operator": "!=", "value": "eu, west", "origin": "dashboard"},
]
FILTER_TEXTS = ["", "env|=|dev", "env,Env|!~|a__gfp__b,A", "os|!=__gfp__|a,A|c", "n|>=|3", "dc|=|us", "t|=|a#b"]
FILTER_TEXTS += [f"{text}#dashboard#restorable" for text in ("dc|=|us", "dc|=~|.*", "dc|=__gfp__|$__all", "x|=|y")]


def variable_link(chance):
    """A saved variable, and a query for it."""
    kind = chance.choice(["custom"] * 6 + ["textbox", "interval", "switch", "groupby", "adhoc", "adhoc"])
    if kind == "custom":
        saved = {
            "query": chance.choice([r"a,b,America : us,x\,y", "America : us, All, a", "Any : .+,b : a,a : b"]),
            "multi": chance.random() < 0.5,
            "includeAll": chance.random() < 0.5,
        } | chance.choice([{}, {"allValue": ".*"}])
        currents = ["a", "us", "gone", "$__all", None]
        texts = ["a", "b", "us", "America", "Any", "x,y", "gone", "", "All", "all", "$__all", "$__all", ".*"]
    else:
        saved, currents, texts = {
            "textbox": ({"query": chance.choice(["", "q"])}, ["a", None], ["", "All", "$__all", "k|=|a,b", "é &"]),
            "interval": ({"query": "1m,1h"}, ["1h", "$__auto", None], ["", "7m", "$__auto", "$__auto_interval_v"]),
            "switch": ({"options": [{"value": "on"}, {"value": "off"}]}, ["on", "off"], ["on", "off", "true", ""]),
            "groupby": ({}, [["job"], None], ["", "job", "job,Job", "a__gfc__b,A", "pod"]),
            "adhoc": ({"filters": [one for one in FILTERS if chance.random() < 0.5]}, [None], FILTER_TEXTS),
        }[kind]
    if current := chance.choice(currents):
        text = {"us": "America", "$__all": "All"}.get(str(current), current)
        saved["current"] = (
            {"value": [current], "text": [text]} if saved.get("multi") else {"value": current, "text": text}
        )
    query = urlencode({"var-v": chance.choices(texts, k=chance.choice([0, 1, 1, 1, 2, 3]))}, doseq=True)
    return {"query": query, "saved": {"name": "v", "type": kind} | saved}


CHANCE = random.Random(5)
READABLE = [readable(CHANCE) for _ in range(1000)]
VARIABLES = [variable_link(CHANCE) for _ in range(1000)]
WRITTEN = urlencode(write_days(["2025-10-01", "2025-12-31"], ZoneInfo("Asia/Tokyo")))


def starting(text):
    return urlencode({"from": text, "to": "now"})


def ask(links):
    if not (ORACLE / "installed").exists():
        stop = pytest.fail if "grafana" in os.environ.get("NAVCHECK_REQUIRE_PRODUCTS", "").split(",") else pytest.skip
        stop("Grafana's link reader is not installed. Run: scripts/grafana-oracle")
    done = subprocess.run(
        ["node", Path(__file__).with_name("grafana_oracle.cjs")],
        input=json.dumps(links),
        env=os.environ | {"NODE_PATH": str(ORACLE / "node_modules"), "TZ": "UTC"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture(scope="module")
def grafana():
    asked = [*READABLE, (WRITTEN, EPOCH, "{}"), *((starting(text), EPOCH, "{}") for text in MISREAD + IGNORED)]
    windows = ask(
        [{"query": query, "now": (now - EPOCH) // TICK, "board": json.loads(saved)} for query, now, saved in asked]
    )
    return {
        key: tuple(None if end is None else EPOCH + end * TICK for end in ends)
        for key, ends in zip(asked, windows, strict=True)
    }


def test_both_read_the_same_instants(grafana):
    ours = {
        (query, now, saved): window(texts_by_key(query), now, UTC, saved_rules(json.loads(saved)))
        for query, now, saved in READABLE
    }
    assert [(key, ends, grafana[key]) for key, ends in ours.items() if ends != grafana[key]] == []


@pytest.mark.parametrize("text", MISREAD + IGNORED)
def test_what_navcheck_faults_grafana_misreads_or_ignores(grafana, text):
    start, _ = grafana[starting(text), EPOCH, "{}"]
    assert start is None if text in IGNORED else start.year == 1970
    with pytest.raises(ValueError, match="1970" if text in MISREAD else "forms of time"):
        window(texts_by_key(starting(text)), EPOCH, UTC, {})


def test_grafana_reads_a_written_range_as_those_days(grafana):
    ends = [str(end.astimezone(ZoneInfo("Asia/Tokyo"))) for end in grafana[WRITTEN, EPOCH, "{}"]]
    assert ends == ["2025-10-01 00:00:00+09:00", "2025-12-31 23:59:59.999000+09:00"]


def opened(link):
    """The site of a link's dashboard, the link's state, and the variable's value there."""
    site = SiteMap(Settings(product="grafana"), imported(board(link["saved"]))[0])
    context = site.context("u", {})
    state = site.read(site.locate(f"/d/u?{link['query']}"), context)
    return site, state, state.values.get("v", context.variables[0].default)


def as_value(theirs, saved):
    """Grafana's values as the catalog spells them, where All is null or else the custom all-value."""
    if theirs is None:
        return {saved["allValue"]} if saved.get("includeAll") and "allValue" in saved else set()
    return set(members(theirs))


def test_both_read_the_same_variables():
    differences = []
    for link, theirs in zip(VARIABLES, ask(VARIABLES), strict=True):
        saved, (_, state, ours) = link["saved"], opened(link)
        # A value that a claim would mistake for All must be a fault, and nothing else may be.
        mistakable = saved["type"] == "custom" and theirs is not None
        mistakable = mistakable and (not any(theirs) or bool(as_value(None, saved).intersection(theirs)))
        if (set(members(ours)), bool(state.faults), state.unmodelled) != (as_value(theirs, saved), mistakable, []):
            differences.append((link, theirs, ours, state))
    assert differences == []


def test_grafana_reads_a_written_variable_as_its_value():
    links, wanted = [], []
    for link in VARIABLES:
        site, _, value = opened(link)
        try:
            links.append(link | {"query": site.write("u", {"v": value}).partition("?")[2]})
        except Inexpressible:
            continue
        wanted.append(set(members(value)))
    assert len(links) > 900
    answers = zip(links, ask(links), wanted, strict=True)
    assert [(link, theirs, ours) for link, theirs, ours in answers if as_value(theirs, link["saved"]) != ours] == []
