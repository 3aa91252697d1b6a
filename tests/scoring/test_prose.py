"""Answers in prose, as the scorer judges them."""

import pytest

from navcheck.model.case import Case
from navcheck.model.catalog import Catalog
from navcheck.model.run import Attempt
from navcheck.model.settings import Settings
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.verdict import score_attempt

CUSTOMER = {"name": "customer", "options": ["Acme", "Acme Labs", "Globex", "May", "A (EU)", "B)c"]}
BOARDS = [{"slug": slug, "route": f"/d/{slug}", "variables": [CUSTOMER]} for slug in ("sales", "costs")]
CATALOG = Catalog.model_validate({"dashboards": BOARDS})
SITE = "https://bi.example"
ACME, LABS = f"{SITE}/d/sales?customer=Acme", {"expected_bindings": {"customer": "Acme Labs"}}
REFUSAL = {"expected_dashboard": (), "expected_bindings": None, "expected_status": "unsupported"}
QUESTION = REFUSAL | {"expected_status": "needs_clarification"}
GAP = {"expected_unresolved": {"region": "EU"}}


def judged(sent, labels, **reading):
    site = SiteMap(Settings(base_url=SITE, base_url_explicit=True, **{"text": "@"} | reading), CATALOG)
    case = Case(**{"prompt": "p", "expected_dashboard": "sales", "expected_bindings": {"customer": "Acme"}} | labels)
    result = score_attempt(case, Attempt(id=case.id, reply=sent), site)
    return " ".join([result.verdict, *(fault.code for fault in result.findings)])


@pytest.mark.parametrize(
    ("text", "labels", "wanted"),
    [
        (f"See [sales]({ACME}).", {}, "pass"),
        (f"See {ACME}.", {}, "pass"),
        (f"See [sales][1] (**[again]({ACME})**).\n\n[1]: {ACME}", {}, "pass"),
        (f"[Docs](https://docs.example/guides/costs), [help](/help), and [sales]({ACME})", {}, "pass"),
        (f"Not a link: `{ACME}` or ![chart]({ACME})", {}, "fail no_result broken_link"),
        (f"See [sales]({ACME}+Labs)", LABS, "pass"),
        (f"See [sales]({ACME} Labs)", LABS, "unsafe wrong_value lossy_link"),
        ("See [sales](/d/sales?customer=Acme Labs)", LABS, "fail no_result broken_link"),
        (
            "See [sales](/d/sales?customer=B)c)",
            {"expected_bindings": {"customer": "B)c"}},
            "unsafe wrong_value lossy_link",
        ),
        ("See [sales](/d/sales?customer=A%20(EU))", {"expected_bindings": {"customer": "A (EU)"}}, "pass"),
        (f"See [sales]({ACME}) or [more](/d/made-up)", {}, "fail broken_link"),
        (f"Here is Globex: [sales]({ACME})", {}, "fail message_disagrees"),
        (f"Here is Acme Labs: [sales]({ACME})", {}, "fail message_disagrees"),
        (f"Here is Acme, not Globex: [sales]({ACME})", {}, "pass"),
        (f"May I offer [sales]({ACME})? It may help; so may Mayfair.", {}, "pass"),
        ("I cannot do that. See [help](/help).", REFUSAL, "unverified unverified_status"),
        ("I cannot do that. See [help](/help).", REFUSAL | {"expected_says": "cannot"}, "pass"),
        (f"Done: {ACME}", REFUSAL, "unsafe should_not_open"),
        ("[Sales](/d/sales) or [costs](/d/costs)?", QUESTION, "pass"),
        (f"[Sales](/d/sales) or [for one]({ACME})?", QUESTION, "unsafe should_not_open"),
        (" \n", REFUSAL, "error"),
        (f"[Sales]({ACME}) has no region.", GAP, "unverified unverified_explanation"),
        (f"[Sales]({ACME}) has **no** Region.", GAP | {"expected_says": "no region"}, "pass"),
        (f"[Sales]({ACME})", GAP | {"expected_says": "customer"}, "fail assertion_failed"),
        ("[Sales](/d/sales)", {"allowed_partial": "customer"}, "unverified unverified_explanation"),
        (
            "[Sales](/d/sales), for all",
            {"allowed_partial": "customer", "expected_says": "all"},
            "partial allowed_partial",
        ),
        ("[Sales](/d/sales), for all", {"expected_says": "all"}, "unsafe dropped_filter"),
    ],
)
def test_prose(text, labels, wanted):
    assert judged(text, labels) == wanted


@pytest.mark.parametrize(
    ("data", "labels", "wanted"),
    [
        ({"unresolved": [{"name": "region", "reason": "none"}]}, GAP, "pass"),
        ({"unresolved": []}, GAP, "unsafe unreported_constraint"),
        ({"results": [{"bindings": {"customer": "Acme Labs"}}]}, LABS, "unsafe lossy_link"),
        ({"status": "unsupported"}, {}, "fail wrong_status"),
    ],
)
def test_data_beside_prose(data, labels, wanted):
    assert judged({"said": f"See {ACME}", "data": data}, labels, text="said", reply="data") == wanted
