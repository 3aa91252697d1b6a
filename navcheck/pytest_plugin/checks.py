"""The tests. A fixture makes one run of all selected cases, side by side, and each test reports its own."""

from collections.abc import Callable
from typing import Any

import pytest

from navcheck.project.options import BrowserOptions
from navcheck.pytest_plugin.engine import Engine, Ruling
from navcheck.pytest_plugin.sharing import once_among_workers

ENGINE = pytest.StashKey[Engine]()
EVIDENCE = "navcheck_evidence"
Rulings = dict[str, Ruling]


def _judge(
    request: pytest.FixtureRequest, test: Callable[..., None], base_url: str, opening: BrowserOptions | None
) -> Rulings:
    browser = opening.launch.name if opening else None
    selected = [
        item.callspec.params
        for item in request.session.items
        if isinstance(item, pytest.Function) and item.function is test
    ]
    ids = {str(params["case_id"]) for params in selected if params.get("browser_name") == browser}

    def judge() -> Rulings:
        return request.config.stash[ENGINE].judge(ids, base_url, opening)

    worker = getattr(request.config, "workerinput", None)
    if worker is None:
        return judge()
    # Every xdist worker knows the whole selection. One makes the run, so the site is never started side by side.
    shared = request.getfixturevalue("tmp_path_factory").getbasetemp().parent
    return once_among_workers(shared / f"navcheck-{worker['testrunuid']}.db", browser or "fast", judge)


@pytest.fixture(scope="session")
def navcheck_answers(request: pytest.FixtureRequest, base_url: str) -> Rulings:
    return _judge(request, test_answer, base_url, None)


@pytest.fixture(scope="session")
def navcheck_pages(
    request: pytest.FixtureRequest,
    base_url: str,
    browser_name: str,
    browser_type_launch_args: dict[str, Any],
    browser_context_args: dict[str, Any],
) -> Rulings:
    opening = request.config.stash[ENGINE].browser_options(browser_name, browser_type_launch_args, browser_context_args)
    return _judge(request, test_page, base_url, opening)


def _report(ruling: Ruling, request: pytest.FixtureRequest) -> None:
    if ruling["evidence"]:
        request.node.user_properties.append((EVIDENCE, ruling["evidence"]))
    if ruling["outcome"] == "fail":
        pytest.fail(ruling["text"], pytrace=False)
    if ruling["outcome"] == "xfail":
        pytest.xfail(ruling["text"])
    if ruling["outcome"] == "skip":
        pytest.skip(ruling["text"])


@pytest.mark.navcheck_fast
def test_answer(case_id: str, navcheck_answers: Rulings, request: pytest.FixtureRequest) -> None:
    _report(navcheck_answers[case_id], request)


@pytest.mark.navcheck_smoke
def test_page(case_id: str, navcheck_pages: Rulings, request: pytest.FixtureRequest) -> None:
    _report(navcheck_pages[case_id], request)
