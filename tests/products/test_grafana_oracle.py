"""navcheck's reading of Grafana's times, against Grafana's own code."""

import json
import os
import random
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import pytest

from navcheck.products.grafana.times import window, write_days
from navcheck.products.keyed import texts_by_key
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

    keys = {"from": time(), "to": time(), "timezone": chance.choice(ZONES)}
    if chance.random() < 0.1:
        centre = chance.choice([(instant() - EPOCH) // TICK, instant().isoformat(), instant().date()])
        keys |= {"time": centre, "time.window": chance.choice([10000, "90s", "2h", "1d", "1w", "1M", "1y"])}
    return urlencode(keys), instant()


CHANCE = random.Random(5)
READABLE = [readable(CHANCE) for _ in range(1000)]
WRITTEN = urlencode(write_days(["2025-10-01", "2025-12-31"], ZoneInfo("Asia/Tokyo")))


def starting(text):
    return urlencode({"from": text, "to": "now"})


@pytest.fixture(scope="module")
def grafana():
    if not (ORACLE / "installed").exists():
        stop = pytest.fail if "grafana" in os.environ.get("NAVCHECK_REQUIRE_PRODUCTS", "").split(",") else pytest.skip
        stop("Grafana's parser is not installed. Run: scripts/grafana-oracle")
    asked = [*READABLE, (WRITTEN, EPOCH), *((starting(text), EPOCH) for text in MISREAD + IGNORED)]
    done = subprocess.run(
        ["node", Path(__file__).with_name("grafana_oracle.cjs")],
        input=json.dumps([{"query": query, "now": (now - EPOCH) // TICK} for query, now in asked]),
        env=os.environ | {"NODE_PATH": str(ORACLE / "node_modules"), "TZ": "UTC"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    windows = json.loads(done.stdout.splitlines()[-1])
    return {
        key: tuple(None if end is None else EPOCH + end * TICK for end in ends)
        for key, ends in zip(asked, windows, strict=True)
    }


def test_both_read_the_same_instants(grafana):
    ours = {(query, now): window(texts_by_key(query), now, UTC) for query, now in READABLE}
    assert [(key, ends, grafana[key]) for key, ends in ours.items() if ends != grafana[key]] == []


@pytest.mark.parametrize("text", MISREAD + IGNORED)
def test_what_navcheck_faults_grafana_misreads_or_ignores(grafana, text):
    start, _ = grafana[starting(text), EPOCH]
    assert start is None if text in IGNORED else start.year == 1970
    with pytest.raises(ValueError, match="1970" if text in MISREAD else "forms of time"):
        window(texts_by_key(starting(text)), EPOCH, UTC)


def test_grafana_reads_a_written_range_as_those_days(grafana):
    ends = [str(end.astimezone(ZoneInfo("Asia/Tokyo"))) for end in grafana[WRITTEN, EPOCH]]
    assert ends == ["2025-10-01 00:00:00+09:00", "2025-12-31 23:59:59.999000+09:00"]
