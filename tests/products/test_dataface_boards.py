"""Catalogs from the board files of Dataface and dbt-charts, and the states that probe makes for tabs."""

import asyncio
from datetime import date
from types import SimpleNamespace

import pytest

from navcheck.jobs.probe.grouping import excuse_idle_values
from navcheck.jobs.probe.states import make_probes
from navcheck.model.errors import NavcheckError
from navcheck.model.finding import finding
from navcheck.model.smoke import SmokeResult
from navcheck.products import get_product

TABS = """
title: My Sales!
variables: {team: {options: {static: [a, b]}}}
tabs:
  default: Raw - Data
  items:
    - {title: Summary, rows: [{variables: {behind: {}}, rows: [c]}]}
    - {title: Raw - Data, rows: [{variables: {front: {}}, rows: [c]}]}
"""


def imported(files, product="dbt-charts"):
    warnings = []
    source = SimpleNamespace(
        files=lambda *suffixes, within: files.items(), cannot_read=lambda part, problem: warnings.append(problem)
    )
    return asyncio.run(get_product(product).import_catalog(source)).by_slug, warnings


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("{}", {}),
        ("{label: Team, required: true, visible: false}", {"label": "Team", "required": True, "visible": False}),
        ("{default: [a]}", {"multi": True, "default": ["a"]}),
        ("{default: false}", {"type": "boolean", "default": False}),
        ("{min: 0, max: 9}", {"type": "number"}),
        ("{input: range, default: 3}", {"type": "number", "default": 3}),
        ("{input: datepicker, default: 2025-10-01}", {"type": "date", "default": "2025-10-01"}),
        ("{input: daterange, default: [2025-10-01, null]}", {"type": "daterange", "default": ["2025-10-01", None]}),
        ("{options: {static: [1]}}", {"type": "number", "options": [{"value": 1}]}),
        ("{options: {static: [all, 1]}}", {"options": [{"value": "all"}, {"value": "1"}]}),
        ("{options: {static: [1]}, default: all}", {"options": [{"value": "1"}], "default": "all"}),
        ("{column: t.c, data_type: date}", {"type": "date"}),
        ("{input: multiselect, default: a}", {"multi": True, "default": ["a"]}),
    ],
)
def test_a_variable(written, wanted):
    boards, warnings = imported({"b.yml": f"rows: [c]\nvariables:\n  v: {written}"})
    assert boards["b"].variables[0].model_dump(mode="json", exclude_defaults=True) == {"name": "v", **wanted}
    assert not warnings


def test_variables_come_from_every_file_that_a_board_draws_on():
    boards, warnings = imported(
        {
            "meta.yml": "variables: {everywhere: {}, changed: {label: Old}}",
            "_base.yml": "aliases: [/base]\nvariables: {inherited: {}}",
            "_shared.yml": "variables: {day: {input: date}}",
            "a/_part.yml": "variables: {included: {}}\nrows: [c]",
            "a/b.yml": """
                extends: [neon, ../_base.yml]
                variables: {changed: {label: New}, since: ../_shared.variables.day, lost: gone.variables.x}
                grid: {items: [{item: _part.yml}, {item: {details: More, variables: {folded: {}}, rows: [c]}}]}
            """,
        }
    )
    assert list(boards) == ["a/b"]
    found = boards["a/b"].by_name
    assert [name for name in found if found[name].visible] == [
        "everywhere",
        "changed",
        "inherited",
        "since",
        "included",
    ]
    assert [name for name in found if not found[name].visible] == ["_details_grid1", "folded"]
    assert (found["changed"].label, found["since"].type, boards["a/b"].aliases) == ("New", "date", ())
    assert len(warnings) == 1
    assert "lost" in warnings[0]


def test_tabs_are_a_select_with_no_control():
    found = imported({"b.yml": TABS})[0]["b"].by_name
    assert (found["_tab_my_sales"].option_values, found["_tab_my_sales"].default) == (
        {"summary", "raw_data"},
        "raw_data",
    )
    assert [name for name in found if found[name].visible] == ["team", "front"]


def test_routes_and_the_file_that_the_builder_is_told():
    files = {"a/index.yaml": "aliases: [/old]\ntext: x", "r.md": "---\nface: {variables: {v: {}}}\n---\n# R"}
    boards, _ = imported(files, "dataface")
    assert {"/old", "/a"} <= set(boards["a/index"].aliases)
    assert list(boards["r"].by_name) == ["v"]
    request = get_product("dataface").link_tool.request
    assert [request(board, {})["path"] for board in boards.values()] == ["faces/a/index.yaml", "faces/r.md"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: b\nrows: [", "b.yml:2: not valid YAML"),
        ("rows: !!python/name:os.getcwd", "not valid YAML"),
        ("rows: &a [*a]", "limit of 1,000,000"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "limit of 1,000,000"),
        ("rows: " + "[" * 500, "nested deeper"),
        ("rows: [b.yml]", "includes itself"),
        ("extends: ./b.yml", "circle"),
    ],
    ids=range(7),
)
def test_a_bad_board_is_refused_by_name(text, cause):
    with pytest.raises(NavcheckError, match=cause) as raised:
        imported({"b.yml": text})
    assert str(raised.value).startswith("b.yml")


def test_a_filter_is_called_ignored_only_once_every_tab_has_been_tried():
    made = make_probes(imported({"b.yml": TABS})[0].values(), {}, seed=0, today=date(2025, 1, 1))
    probes = {str(one.view): one for one in made if one.varied in (("team",), ("team", "_tab_my_sales"))}
    fault = finding("filter_ignored", "the same data", "team")
    results = [SmokeResult(id=name, prompt="", dashboard="b", verdict="unsafe", findings=(fault,)) for name in probes]
    assert [one.verdict for one in excuse_idle_values(results, probes)] == ["unsafe", "unsafe"]
    assert [one.verdict for one in excuse_idle_values(results[:1], probes)] == ["unverified"]
