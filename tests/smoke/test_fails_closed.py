"""Pages that nothing shows to be right never pass. Each stands beside a right twin that does."""

import json
import shlex

import pytest

from navcheck.runs.standing import outcome_of_pages
from navcheck.runs.store.index import Store
from tests.pages.panels import PERIOD, by_customer
from tests.pages.record import assert_judged_rightly
from tests.pages.zoo import Page, Zoo
from tests.support import Navcheck

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("fails-closed")]

OR_OPEN = "ROWS.filter((row, at) => !customer || row.customer === customer || at < 8)"
LONG = """
const many = Array.from({ length: 2100 }, (_, at) => [customer || CUSTOMERS[at %% 4], customer.length + at]);
content(grid('Sales', ['Customer', 'Amount'], [...many, ...%s]))
"""
ONE_DATE = "filters(input('Period', 'text', firstDay === lastDay ? firstDay : `${firstDay} to ${lastDay}`));"
SHORT_OF_A_DAY = "during(firstDay, shifted(lastDay, -1))"
HALF_FILLED = "const isOne = firstDay === lastDay; filters(pair('Period', 'date', [firstDay, isOne ? '' : lastDay]));"
RIGHT = [
    Page("half-filled", f"{HALF_FILLED} content(kpi(rows()))", scope=PERIOD),
    by_customer("sound", "content(table(rows()))"),
    by_customer("a-long-table", LONG % "[['Globex', 0]].slice(0, +(customer === 'Acme'))", states={"Sales": "proved"}),
    by_customer(
        "a-grid-that-draws-the-rows-in-view",
        "content(table(rows()).replace('<table', '<table aria-rowcount=900'))",
        states={"Orders": "changed"},
    ),
    by_customer("or-declared", f"content(table({OR_OPEN}))", declared={"exact": False}),
    Page("one-date", f"{ONE_DATE} content(kpi(rows()))", scope=PERIOD),
]
WRONG = [
    Page(
        "half-filled-as-an-open-range-and-no-last-day",
        f"{HALF_FILLED} content(kpi(isOne ? during(firstDay, '') : {SHORT_OF_A_DAY}))",
        "no_effect",
        PERIOD,
    ),
    by_customer(
        "a-fixed-table", "content(table(rows()) + totals('All', 'Day', ROWS, (r) => r.day))", "panel_unchanged"
    ),
    by_customer(
        "a-live-table",
        "content(table(rows()) + grid('Live', ['Load'], REGIONS.map(() => [Math.random()])))",
        "panel_unchanged",
    ),
    by_customer(
        "a-long-table-that-ends-in-another",
        LONG % "[['Globex', 0], ['Globex', 7]]",
        "wrong_rows",
    ),
    by_customer("or-open", f"content(table({OR_OPEN}))", "wrong_rows"),
    by_customer(
        "or-open-summed", f"content(totals('Sales', 'Customer', {OR_OPEN}, (r) => r.customer))", "panel_unchanged"
    ),
    by_customer(
        "or-open-by-another-name", f"content(table({OR_OPEN}).replace('Customer', 'Buyer'))", "panel_unchanged"
    ),
    Page("one-date-and-no-last-day", f"{ONE_DATE} content(kpi({SHORT_OF_A_DAY}))", "wrong_rows", PERIOD),
    Page(
        "no-single-day-and-no-last-day",
        f"filters(pair('Period', 'date', twoDaysOrMore(all('period')))); content(kpi({SHORT_OF_A_DAY}))",
        "no_effect",
        PERIOD,
    ),
    Page(
        "no-other-order-and-one-value",
        "filters(chips(one('regions') === 'NA' ? [] : all('regions')));"
        "content(kpi(ROWS.filter((row) => !one('regions') || row.region === one('regions'))))",
        "no_effect",
        {"regions": ["EMEA", "NA"]},
    ),
    Page(
        "no-other-value-and-stuck",
        "filters(customerSelect(customer === 'Acme' ? customer : '')); content(kpi(ofCustomer(customer && 'Globex')))",
        "no_effect",
    ),
]


@pytest.fixture(scope="module")
def zoo():
    zoo = Zoo(RIGHT + WRONG)
    yield zoo
    zoo.close()


@pytest.fixture(scope="module")
def smokes(zoo, tmp_path_factory):
    navcheck = Navcheck(tmp_path_factory.mktemp("closed"))
    zoo.write_project(navcheck)
    groups = ((RIGHT, 0), (WRONG, 1))
    return [navcheck.json("smoke", *(f"--id={one.name}" for one in some), expect=code) for some, code in groups]


@pytest.mark.parametrize("page", RIGHT + WRONG, ids=lambda page: page.name)
def test_a_page_gets_its_verdict(smokes, page):
    assert_judged_rightly(smokes[page in WRONG].cases[page.name], page)


def labelled(case_id, page, **more):
    bindings = {"customer": "Acme"}
    return {"id": case_id, "prompt": page, "expected_dashboard": page, "expected_bindings": bindings} | more


@pytest.fixture
def project(navcheck, zoo):
    zoo.write_project(navcheck)
    navcheck.write("cases/zoo.jsonl", [labelled("good", "sound"), labelled("bad", "or-open")])
    return navcheck


def score(project, run, *cases, expect):
    return project.json("score", run, project.write("other.jsonl", list(cases)), expect=expect).verdicts


def test_pages_follow_their_answers_when_cases_are_renamed(project):
    run = project.json("smoke", "--all", expect=1).json["run_id"]
    assert score(project, run, labelled("new", "sound"), expect=0) == {"new": "pass"}
    heirs = labelled("one", "or-open"), labelled("two", "or-open")
    assert score(project, run, *heirs, expect=1) == {"one": "unsafe", "two": "unsafe"}
    swapped = labelled("bad", "sound"), labelled("good", "or-open")
    assert score(project, run, *swapped, expect=1) == {"bad": "pass", "good": "unsafe"}
    reworded = labelled("good", "sound"), labelled("new", "or-open", prompt="other words")
    assert score(project, run, *reworded, expect=1) == {"good": "pass", "new": "error"}


def test_renamed_cases_with_one_prompt_each_keep_their_pages(project):
    project.write("cases/zoo.jsonl", [labelled("a", "or-open"), labelled("b", "or-open")])
    project("fast", expect=0)
    project("smoke", "--run", "latest", "--id", "a", expect=1)
    score(project, "latest", labelled("c", "or-open"), labelled("d", "or-open"), expect=1)


def test_a_page_that_is_not_stored_keeps_its_pass_only_on_the_same_terms(project):
    project("smoke", "--id", "good", "--save", "saved.json", expect=0)
    assert score(project, "saved.json", labelled("new", "sound"), expect=0) == {"new": "pass"}
    relabelled = labelled("good", "sound", expected_bindings={"customer": "Globex"})
    assert score(project, "saved.json", relabelled, expect=1) == {"good": "unverified"}
    catalog = json.loads((project.folder / "catalog.json").read_text())
    [sound] = [dashboard for dashboard in catalog["dashboards"] if dashboard["slug"] == "sound"]
    sound["panels"] = [{"title": "Never drawn"}]
    project.write("catalog.json", catalog)
    assert project.json("score", "saved.json", expect=1).verdicts == {"good": "unverified"}


def test_a_part_of_the_link_that_may_filter_the_page_further_is_unverified(navcheck, serve):
    def site(request):
        if request.path == "/search":
            link = f"/d/sales/sales?{request.json['query']}"
            return {"results": [{"dashboard": "sales", "bindings": {}, "open_url": link}]}
        return "<table><tr><th>Orders<tr><td>7</table>"

    navcheck.write("catalog.json", {"dashboards": [{"slug": "sales", "route": "/d/sales"}]})
    target = f'[targets.t]\nurl = "{serve(site).url}/search"'
    navcheck.write("navcheck.toml", f'catalog = "catalog.json"\n[site]\nproduct = "grafana"\n{target}')
    queries = {"plain": "orgId=1", "further": "var-region=EMEA"}
    cases = [{"id": name, "prompt": query, "expected_dashboard": "sales"} for name, query in queries.items()]
    navcheck.write("cases/a.jsonl", cases)
    navcheck("smoke", "--id", "plain", expect=0)
    assert navcheck.json("smoke", "--id", "further", expect=1).codes("further") == ["unverified_link"]


def test_each_case_is_repeated_with_the_options_that_judged_it(project):
    project("fast", expect=0)
    project("smoke", "--run", "latest", "--id", "bad", expect=1)
    project("smoke", "--run", "latest", "--id", "good", "--no-contrast", expect=0)
    renamed = project.write("other.jsonl", [labelled("good", "sound"), labelled("worse", "or-open")])
    for case_id, step in (("bad", ()), ("worse", ("score", "latest", renamed))):
        if step:
            project(*step, expect=1)
        again = outcome_of_pages(Store(project.folder / "artifacts").open("latest")).again(case_id)
        assert "wrong_rows" in project(*shlex.split(again)[1:], expect=1).out
    # Nor can a smoke that reads only the controls clear the failure.
    project("smoke", "--run", "latest", "--id", "worse", "--no-contrast", expect=0)
    project("score", "latest", expect=1)


def test_merged_shards_keep_each_cases_own_rule_and_command(project):
    project.write("cases/zoo.jsonl", [labelled(name, "or-open-summed") for name in "abcd"])
    project("fast", expect=0)
    shard = "smoke", "--run", "latest", "--all", "--shard"
    strict = project.json(*shard, "1/2", expect=1).verdicts
    loose = project.json(*shard, "2/2", "--no-every-panel", expect=0).verdicts
    assert set(loose.values()) == {"partial"}
    assert project.json("merge", "latest", expect=1).verdicts == strict | loose
    merged = outcome_of_pages(Store(project.folder / "artifacts").open("latest"))
    assert {name for name in "abcd" if "--no-every-panel" in merged.again(name)} == loose.keys()
