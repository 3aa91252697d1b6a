"""The real command, a real browser and a real database."""

import hashlib
import sqlite3
from contextlib import closing
from html import escape
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from tests.numbers import shop
from tests.numbers.conftest import PASSWORD
from tests.numbers.shop import PLAIN, SCOPE, filtered, revenue

RIGHT = [PLAIN[name] for name in ("german", "mean", "top", "shares", "weeks", "paged")]
# By slug, the fault of the first tile and that of the other panels.
BOARDS = {"right": (None, None), "one-tile": ("another", None), "late": ("week-late", "week-late")}


def respond(request):
    if request.command == "POST":
        return {"results": [{"open_url": f"/d/{request.json['query']}?{urlencode(SCOPE, doseq=True)}"}]}
    address = urlsplit(request.path)
    state = {name: values if name == "period" else values[0] for name, values in parse_qs(address.query).items()}
    of_tile, of_others = BOARDS.get(address.path.removeprefix("/d/"), (None, None))
    options = "".join(
        f"<option {'selected' * (one == state.get('customer'))}>{escape(one)}" for one in ["", *shop.CUSTOMERS]
    )
    ends = "".join(f"<input type=date value='{end}'>" for end in state.get("period", ["", ""]))
    panels = [revenue(filtered(state, of_tile)), *(panel(filtered(state, of_others)) for panel in RIGHT)]
    controls = f"<label>customer <select>{options}</select></label><fieldset><legend>period</legend>{ends}</fieldset>"
    return f"<h1>Shop</h1><form>{controls}</form>{''.join(panel.html() for panel in panels)}"


def set_up(navcheck, url, target="http://127.0.0.1:1", more="", **declared):
    navcheck.write("catalog.json", {"dashboards": [shop.dashboard(slug, **declared) for slug in BOARDS]})
    navcheck.write(
        "cases/all.jsonl",
        [{"id": one, "prompt": one, "expected_dashboard": one, "expected_bindings": SCOPE} for one in BOARDS],
    )
    navcheck.write(".env.local", f"WAREHOUSE_URL={url}")
    source = f'[source]\nurl = "${{WAREHOUSE_URL}}"\n{more}'
    navcheck.write(
        "navcheck.toml",
        f'catalog = "catalog.json"\n[site]\ntimezone = "{shop.ZONE}"\n[targets.t]\nurl = "{target}"\n{source}',
    )


@pytest.mark.browser
def test_smoke_recomputes_from_postgresql_stores_no_password_and_is_scored_with_no_database(
    navcheck, serve, postgresql
):
    set_up(navcheck, postgresql, serve(respond).url)

    done = navcheck.json("smoke", "--all", "--save", "run.json", expect=1)

    assert done.verdicts == {"right": "pass", "one-tile": "unsafe", "late": "unsafe"}
    [fault] = done.cases["one-tile"]["findings"]
    shown, given = (revenue(filtered(SCOPE, one)).text for one in ("another", None))
    assert fault["message"] == f'"Revenue" shows {shown}; the source gives {given}. That is Acme Labs\'s.'
    assert [one["state"] for one in done.cases["right"]["numbers"]] == ["recomputed"] * 7
    (navcheck.folder / ".env.local").unlink()
    again = navcheck.json("score", "latest", expect=1)
    assert [one["findings"] for one in again.cases.values()] == [one["findings"] for one in done.cases.values()]
    written = b"".join(file.read_bytes() for file in navcheck.folder.rglob("*") if file.is_file())
    assert PASSWORD[-7:].encode() not in written + (done.out + done.err).encode()


@pytest.mark.browser
def test_a_statement_that_times_out_is_that_cases_error_and_no_file_is_touched(navcheck, serve, sqlite):
    file = Path(sqlite.removeprefix("sqlite:///"))
    before = hashlib.sha256(file.read_bytes()).digest(), sorted(file.parent.iterdir())
    set_up(navcheck, sqlite, serve(respond).url, "timeout = 3\n[browser]\nkeep_rows = false")
    endless = "select count(*) from scope a, scope b, scope c, scope d, scope e, scope f"
    slow = shop.dashboard("late", panels=[{"title": "Revenue", "sql": endless}])
    navcheck.write("catalog.json", {"dashboards": [shop.dashboard("one-tile"), slow]})

    done = navcheck.json("smoke", "--id", "one-tile,late", expect=1)

    assert (done.codes("late"), done.codes("one-tile")) == (["source_error"], ["wrong_numbers"])
    assert "$" not in done.cases["one-tile"]["findings"][0]["message"]
    assert not list(navcheck.folder.rglob("*source*"))
    assert (hashlib.sha256(file.read_bytes()).digest(), sorted(file.parent.iterdir())) == before


def test_validate_names_each_thing_that_the_database_lacks(navcheck, database):
    variables = [
        {"name": "customer"},
        {"name": "period", "type": "daterange", "column": "product"},
        {"name": "custmer"},
        {"name": "rep", "where": "rep_id = :value"},
    ]
    set_up(
        navcheck, database, variables=variables, panels=[{"title": "Revenue", "sql": "select sum(amont) from scope"}]
    )
    problems = navcheck("validate", expect=2).err
    for part in (
        'Did you mean "customer"?',
        '"column": false',
        'text column "product"',
        "[rep].where",
        "[Revenue].sql",
    ):
        assert part in problems

    set_up(navcheck, database, table="order")
    assert "dashboards[right].table: the source cannot read it" in navcheck("validate", expect=2).err
    set_up(navcheck, database)
    navcheck("validate", expect=0)


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("sqlite:///missing.db", "there is no database at"),
        ("duckdb:///missing.duckdb", "there is no database at"),
        ("shop.db", "no SQLAlchemy URL"),
        ("snowflake://kim:s3cret-word@account/db", "pip install snowflake-sqlalchemy"),
        ("mysql+pymysql://kim:s3cret-word@127.0.0.1:1/db", "pip install pymysql"),
        ("postgresql+psycopg://kim:s3cret-word@127.0.0.1:1/db", "cannot connect"),
    ],
)
def test_a_bad_url_is_explained(navcheck, url, said):
    set_up(navcheck, url)
    problems = navcheck("validate", expect=2).err
    assert said in problems and "s3cret" not in problems
    assert not list(navcheck.folder.glob("missing*"))


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("select 1; drop table orders", "one statement"),
        ("delete from orders", "must start with select"),
        ("select :custmer", 'Did you mean "customer"?'),
        ("with gone as (select 1) delete from orders", "refuses it"),
    ],
)
def test_sql_that_is_no_query_is_refused(navcheck, sqlite, sql, said):
    set_up(navcheck, sqlite, panels=[{"title": "Revenue", "sql": sql}])
    assert said in navcheck("validate", expect=2).err
    with closing(sqlite3.connect(sqlite.removeprefix("sqlite:///"))) as connection:
        assert connection.execute("select count(*) from orders").fetchone() == (len(shop.ORDERS),)
