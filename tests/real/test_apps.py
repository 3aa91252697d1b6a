"""Django's admin, Datasette, Gradio and react-admin, read with no selector and no plug-in."""

import json
import re
import shutil
import socket
import tomllib

import pytest

from navcheck import load_catalog
from tests.support import Navcheck

pytestmark = pytest.mark.product

ACME = {"customer": "Acme"}
# By app and case: the link, its dashboard, the scope that was asked for, and the one finding that it must get.
CASES = {
    "django": {
        "right": (
            "/admin/shop/order/?customer=AT%26T&region=EMEA",
            "orders",
            {"customer": "AT&T", "region": "EMEA"},
            None,
        ),
        "extra": ("/admin/shop/order/?customer=Acme&region=EMEA", "orders", ACME, "wrong_scope_shown"),
        "ignored": ("/admin/shop/ignoredorder/?customer=Acme", "ignored-filter", ACME, "filter_ignored"),
        "another": ("/admin/shop/swappedorder/?customer=Acme", "another-value", ACME, "wrong_rows"),
    },
    "datasette": {
        "right": (
            "/orders/orders?customer=Acme&day__gte=2025-03-05&day__lte=2025-03-20",
            "orders",
            ACME | {"period": ["2025-03-05", "2025-03-20"]},
            None,
        ),
        "extra": ("/orders/orders?customer=Acme&revenue__gt=2000", "orders", ACME, "unverified_link"),
    },
    "gradio": {
        "right": ("/?customer=Acme&regions=EMEA&regions=APAC", "orders", ACME | {"regions": ["EMEA", "APAC"]}, None),
        "ignored": ("/ignored-filter?customer=Acme", "ignored-filter", ACME, "filter_ignored"),
    },
    "react-admin": {
        "right": ('/#/orders?filter={"customer":"Acme"}', "orders", ACME, None),
        "ignored": ('/#/ignored?filter={"customer":"Acme"}', "ignored-filter", ACME, "filter_ignored"),
    },
}
ASSISTANT = 'def resolve(request):\n    return {"results": [{"open_url": request["query"]}]}\n'


def copy_of(app, example, folder):
    """The example on a free port, with the app's config as the project's."""
    shutil.copytree(example, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".venv", "artifacts"))
    navcheck = Navcheck(folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = re.sub(r"\b848\d\b", str(port), (example / f"{app}.toml").read_text("utf-8"))
    navcheck.write(
        "navcheck.toml", config.replace(".venv", f"{example}/.venv") + '[targets.t]\npython = "echo:resolve"'
    )
    navcheck.write("echo.py", ASSISTANT)
    return navcheck


@pytest.mark.parametrize("app", CASES)
def test_a_right_link_is_recomputed_and_each_fault_is_caught(app, product_example, tmp_path):
    navcheck = copy_of(app, product_example("apps"), tmp_path)
    navcheck.write(
        "cases/all.jsonl",
        [
            {"id": name, "prompt": link, "expected_dashboard": dashboard, "expected_bindings": scope}
            for name, (link, dashboard, scope, _) in CASES[app].items()
        ],
    )

    done = navcheck.json("smoke", "--all", "--timeout", 120, "--concurrency", 2, expect=1, timeout=900)

    assert (done.verdicts["right"], done.codes("right")) == ("pass", [])
    assert {one["state"] for one in done.cases["right"]["numbers"]} == {"recomputed"}
    for name, (*_, code) in CASES[app].items():
        if code:
            assert code in done.codes(name), done.cases[name]["findings"]


def test_init_catalog_and_probe_find_a_dead_filter_in_django(product_example, tmp_path):
    example = product_example("apps")
    settings = (copy_of("django", example, tmp_path / "site").folder / "navcheck.toml").read_text("utf-8")
    site = tomllib.loads(settings)["site"]
    navcheck = Navcheck(tmp_path / "site")
    (navcheck.folder / "navcheck.toml").unlink()
    navcheck("init", expect=0)
    config = (navcheck.folder / "navcheck.toml").read_text("utf-8")
    address = f"[site]\nbase_url = {json.dumps(site['base_url'])}\nstart = {json.dumps(site['start'])}\n"
    sign_in = settings[settings.index("[browser.sign_in]") : settings.index("[targets.t]")]
    navcheck.write("navcheck.toml", config.replace("[site]", address) + sign_in)
    orders = f"{site['base_url']}/admin/shop"

    navcheck("catalog", f"{orders}/order/?customer=Acme&o=2", expect=0)
    said = navcheck("catalog", f"{orders}/order/?region=NA", f"{orders}/ignoredorder/?customer=Acme", expect=0).out

    assert re.findall(r"^order: variable (\w+)", said, re.MULTILINE) == ["region"]
    known = load_catalog(navcheck.folder / "catalog.json").by_slug
    assert known["order"].by_name.keys() == {"customer", "region"}
    assert known["order"].by_name["customer"].option_values == {"Acme", "Globex", "Initech", "AT&T"}
    done = navcheck.json("probe", "--limit", 6, "--timeout", 120, expect=1, timeout=900)
    found = {(case["dashboard"], code) for name, case in done.cases.items() for code in done.codes(name)}
    assert found == {("ignoredorder", "filter_ignored")}
