"""Server-held links, resolved against a stand-in for Superset's API."""

import json
from contextlib import closing

import pytest

from tests.support import Navcheck, Response, Server, case

MASKS = {
    "NATIVE_FILTER-c": {
        "filterState": {"value": ["Acme"]},
        "extraFormData": {"filters": [{"col": "customer", "op": "IN", "val": ["Acme"]}]},
    }
}
LINKS = {"short": "/superset/dashboard/p/k/", "state": "/superset/dashboard/sales/?native_filters_key=k"}
API = {
    "/api/v1/dashboard/permalink/k": {"dashboardId": "7", "state": {"dataMask": MASKS}},
    "/api/v1/dashboard/7": {"result": {"id": 7, "slug": "sales"}},
    "/api/v1/dashboard/sales": {"result": {"id": 7}},
    "/api/v1/dashboard/7/filter_state/k": {"value": json.dumps(MASKS)},
}


def run(folder, api):
    def handler(request):
        if request.command == "GET":
            return api(request)
        link = LINKS[request.json["query"]]
        return {"results": [{"dashboard": "sales", "bindings": {"customer": "Acme"}, "open_url": link}]}

    navcheck = Navcheck(folder)
    cookies = [{"name": "session", "value": "ours-123456", "domain": "127.0.0.1", "path": "/"}]
    cookies += [{"name": "other", "value": "theirs-123456", "domain": ".bi.test", "path": "/"}]
    navcheck.write("auth.json", {"cookies": cookies})
    navcheck.write("cases/all.jsonl", [case(name) for name in LINKS])
    with closing(Server(handler)) as server:
        site = f'[site]\nproduct = "superset"\nbase_url = "{server.url}"\n[browser]\nstorage_state = "auth.json"\n'
        navcheck.write("navcheck.toml", f'{site}[targets.main]\nurl = "{server.url}/search"\n')
        return navcheck.json("fast"), [request for request in server.requests if request.method == "GET"]


def test_held_links_are_resolved_with_the_sites_own_cookies(tmp_path):
    done, asked = run(tmp_path, lambda request: API[request.path])
    assert done.verdicts == {"short": "pass", "state": "pass"}
    assert {request.headers["cookie"] for request in asked} == {"session=ours-123456"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Response(status=302, headers={"location": "/login/"}), "navcheck login"),
        (Response({"state": 1, "result": []}), "no plain link"),
        (Response(b" " * 9_000_000), "than the limit"),
    ],
)
def test_a_link_that_cannot_be_resolved_is_unverified_with_one_warning(tmp_path, reply, cause):
    done, asked = run(tmp_path, lambda request: reply)
    assert [done.codes(name) for name in LINKS] == [["unverified_link"]] * 2
    assert " ".join(done.err.split()).count(cause) == 1
    assert all(request.path in API for request in asked)


def test_an_audit_resolves_short_links_too(navcheck, serve):
    url = serve(lambda request: API[request.path]).url
    customer = {"name": "customer", "url_key": "NATIVE_FILTER-c", "options": ["Acme", "Globex"]}
    navcheck.write("catalog.json", {"dashboards": [{"slug": "sales", "variables": [customer]}]})
    navcheck.write("navcheck.toml", f'catalog = "catalog.json"\n[site]\nproduct = "superset"\nbase_url = "{url}"')
    navcheck.write(
        "log.jsonl", [{"prompt": f"Sales for {name}", "link": LINKS["short"]} for name in ("Acme", "Globex")]
    )
    done = navcheck.json("audit", "log.jsonl", expect=1)
    assert [done.codes(name) for name in done.cases] == [[], ["suspected_wrong_value"]]
