import re

import pytest

import navcheck
from tests.support import ROOT, answer, case


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_docs_examples_run():
    section = (ROOT / "docs/api.md").read_text("utf-8").split("\n## pytest\n")[0]
    examples = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    assert len(examples) == 3
    exec("\n".join(examples), {})


def test_a_configured_target_and_a_loaded_catalog(tmp_path):
    demo = navcheck.run(config=ROOT / "navcheck.toml", signals={"title": False}, strict=False)
    assert 0 < demo.metrics["pass_rate"] < 0.9
    (tmp_path / "catalog.json").write_text('{"dashboards": [{"slug": "sales"}]}')
    run = navcheck.run(
        [navcheck.Case(**case("a"))], lambda request: answer(), catalog=navcheck.load_catalog("catalog.json")
    )
    assert [fault.code for fault in run.results["a"].findings] == ["undeclared_variable"]


@pytest.mark.parametrize("options", [{"k": 0}, {"treshold": 1}, {"thresholds": {"nope": 1}}, {"strategy": "wide"}])
def test_a_bad_option_raises_navchecks_own_error(options):
    with pytest.raises(navcheck.NavcheckError):
        navcheck.run([navcheck.Case(**case("a"))], lambda request: answer(), **options)


def test_a_catalog_can_be_a_key():
    catalog = {"dashboards": [{"slug": "a", "variables": [{"name": "x", "link_rules": {"type": "query"}}]}]}
    assert len({navcheck.Catalog.model_validate(catalog) for _ in range(2)}) == 1
