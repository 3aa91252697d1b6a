"""Real Streamlit pages: the example's right links, and links whose values it drops without a word."""

import json
import shutil
import socket

import pytest

from tests.support import Navcheck

pytestmark = [pytest.mark.product, pytest.mark.xdist_group("streamlit")]

# The widgets that the example has no use for, and a page that fails.
MORE_PAGES = """
def others():
    st.text_area("Note", **bound("note"))
    st.date_input("Day", date(2025, 1, 1), **bound("day"))
    st.slider("Until", date(2025, 1, 1), date(2025, 12, 1), **bound("until"))
    st.time_input("At", "08:00", **bound("at"))
    st.datetime_input("Due", "2025-01-01 08:00", **bound("due"))
    st.color_picker("Colour", **bound("colour"))
    st.feedback("stars", **bound("stars"))
    st.feedback("thumbs", **bound("thumb"))
    st.pagination(5, **bound("page"))
    st.tabs(["Map", "List"], on_change="rerun", **bound("tab"))
    st.expander("More", on_change="rerun", **bound("more"))

def broken():
    raise KeyError("tonnes")

st.navigation([st.Page(others), st.Page(broken), """
OTHERS = {
    "note": ("string", "a & b"),
    "day": ("date", "2025-03-04"),
    "until": ("date", "2025-06-07"),
    "at": ("string", "10:30"),
    "due": ("string", "2025-10-01T09:15"),
    "colour": ("string", "#ff0a00"),
    "stars": ("number", 3),
    "thumb": ("number", 1),
    "page": ("number", 3),
    "tab": ("string", "List"),
    "more": ("boolean", True),
}
OTHERS_LINK = (
    "/others?note=a+%26+b&day=2025-03-04&until=2025-06-07&at=10:30&due=2025-10-01T09:15&colour=%23ff0a00"
    "&stars=3&thumb=1&page=3&tab=List&more=true"
)
ANSWERS = {
    "others": ("others", {name: value for name, (_, value) in OTHERS.items()}, OTHERS_LINK),
    "value-for-label": ("lanes", {"mode": "air"}, "/?mode=air"),
    "wrong-case": ("lanes", {"customer": "AT&T"}, "/?customer=at%26t"),
    # The catalog knows no bounds, so only the page shows this one.
    "out-of-bounds": ("loads", {"tonnes": [20, 600]}, "/loads?tonnes=20&tonnes=600"),
    "exception": ("broken", {}, "/broken"),
}


@pytest.fixture(scope="module")
def navcheck(product_example, tmp_path_factory):
    example = product_example("streamlit")
    navcheck = Navcheck(tmp_path_factory.mktemp("streamlit"))
    shutil.copytree(example, navcheck.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".venv", "artifacts"))

    def read(name):
        return (example / name).read_text("utf-8")

    cases, answers = [json.loads(line) for line in read("cases.jsonl").splitlines()], json.loads(read("answers.json"))
    for name, (page, bindings, url) in ANSWERS.items():
        cases.append({"id": name, "prompt": name, "expected_dashboard": page, "expected_bindings": bindings})
        answers[name] = {"dashboard": page, "bindings": bindings, "open_url": url}
    catalog = json.loads(read("catalog.json"))
    variables = [{"name": name, "type": value_type} for name, (value_type, _) in OTHERS.items()]
    catalog["dashboards"] += [{"slug": "others", "variables": variables}, {"slug": "broken"}]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    navcheck.write("cases.jsonl", cases)
    navcheck.write("answers.json", answers)
    navcheck.write("catalog.json", catalog)
    navcheck.write("app.py", read("app.py").replace("st.navigation([", MORE_PAGES))
    navcheck.write(
        "navcheck.toml", read("navcheck.toml").replace("8461", str(port)).replace(".venv", f"{example}/.venv")
    )
    return navcheck


@pytest.fixture(scope="module")
def shown(navcheck):
    return navcheck.json("smoke", "--all", "--no-contrast", "--timeout", 120, expect=1)


@pytest.mark.parametrize("name", ["lanes", "loads", "calendar", "sizes", "others"])
def test_every_kind_of_widget_shows_a_right_link(shown, name):
    case = shown.cases[name]
    assert case["verdict"] == "pass", case
    assert [check["shown_right"] for check in case["checks"]] == [True] * len(case["bindings"])


@pytest.mark.parametrize("name", ["value-for-label", "wrong-case", "out-of-bounds"])
def test_a_silent_fall_back_to_the_default_is_caught(shown, name):
    assert (shown.verdicts[name], shown.codes(name)) == ("unsafe", ["wrong_scope_shown"]), shown.cases[name]


def test_an_exception_is_named(shown):
    assert shown.codes("exception") == ["page_error"]
    assert "KeyError" in shown.cases["exception"]["findings"][0]["message"]


def test_a_right_link_changes_the_data(navcheck):
    case = navcheck.json("smoke", "--all", "--id", "calendar", "--timeout", 120, expect=0).cases["calendar"]
    assert [check["applied"] for check in case["checks"]] == ["yes", "yes"]


def test_fast_agrees_with_the_pages_where_the_catalog_can_tell(navcheck):
    verdicts = navcheck.json("fast", expect=1).verdicts
    assert {name for name, verdict in verdicts.items() if verdict != "pass"} == {"value-for-label", "wrong-case"}
