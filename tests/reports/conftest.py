import pytest

from navcheck.reports.html import write_report
from navcheck.runs.store.index import Store
from navcheck.runs.store.run import StoredRun


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "artifacts")


@pytest.fixture
def show(page, store, tmp_path):
    """Opens a run's report, moved away from the run. Any request, refused load or script error fails the test."""
    trouble, alone = [], tmp_path / "alone.html"
    page.on("request", lambda request: request.url.startswith((alone.as_uri(), "data:")) or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    yield lambda run: page.goto(write_report(StoredRun(run.folder), store).replace(alone).as_uri())
    assert not trouble
