"""A third party's product, installed beside navcheck."""

import re

import pytest

from navcheck.model.errors import NavcheckError
from navcheck.products import get_product
from tests.support import ROOT

ENTRY_POINTS = """[navcheck.products]
acme = acme_navcheck:PRODUCT
gone = no_such_module:PRODUCT
odd = acme_navcheck:AcmeLinks
metabase = no_such_module:PRODUCT
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    section = (ROOT / "docs/api.md").read_text("utf-8").split("\n## Your own product\n")[1]
    example, *_ = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    (tmp_path / "acme_navcheck.py").write_text(example)
    info = tmp_path / "acme_navcheck-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: acme-navcheck\nVersion: 1\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    get_product.cache_clear()
    yield tmp_path
    get_product.cache_clear()


def test_the_example_in_the_docs_reads_a_link(installed, navcheck):
    done = navcheck("link", "/view/sales?r=eu;us", "--product", "acme", env={"PYTHONPATH": str(installed)}, expect=0)
    assert "sales" in done.out and 'r = ["eu", "us"]' in done.out


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone", "no_such_module:PRODUCT: ModuleNotFoundError"), ("odd", "must be a Product"), ("acmee", r"\bacme\b")],
)
def test_a_broken_or_misspelt_one_is_explained(installed, name, message):
    with pytest.raises(NavcheckError, match=message):
        get_product(name)


def test_a_built_in_name_cannot_be_taken(installed):
    assert get_product("metabase").name == "metabase"
