"""Moving a page's clock on must not harm its site."""

from collections import Counter
from contextlib import closing

import pytest

from tests.pages.panels import by_customer
from tests.pages.zoo import Zoo

SCRIPT = """content(table(rows()));
setInterval(() => fetch('/api/ok?poll'), 5000);
const again = () => setTimeout(async () => { again(); await fetch('/api/ok?chained') }, 5000); again();
setTimeout(() => fetch('/api/logout'), 200000);
setTimeout(() => location.assign('/bye'), 250000);
setTimeout(() => fetch('/api/broken'), 280000)"""


class Listening(Zoo):
    def __init__(self, pages):
        self.asked = Counter()
        super().__init__(pages)

    def reply(self, request):
        self.asked[request.path] += 1
        return super().reply(request)


@pytest.mark.browser
def test_a_hurried_page_neither_floods_its_server_nor_signs_out(navcheck):
    with closing(Listening([by_customer("idle", SCRIPT)])) as zoo:
        zoo.write_project(navcheck)
        run = navcheck.json("smoke", "--all", "--no-contrast", expect=0)
    assert run.verdicts == {"idle": "pass"}
    assert zoo.asked["/api/broken"] == 1
    assert zoo.asked["/api/logout"] == zoo.asked["/bye"] == 0
    # Each would come 60 times in five minutes. A slow machine adds a few in real time.
    assert 1 <= zoo.asked["/api/ok?poll"] < 20
    assert 1 <= zoo.asked["/api/ok?chained"] < 20
