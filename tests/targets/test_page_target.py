"""The target that types into an assistant's own page."""

import time

import pytest

from navcheck import demo
from navcheck.demo.server import serve as serve_demo
from tests.support import ROOT, Response, case

pytestmark = pytest.mark.browser

CHAT = """<nav><a href="/d/costs">Costs</a></nav><div id="log"></div>
<input aria-label="Find in page"><textarea aria-label="Ask a question"></textarea>
<script>
document.querySelector("textarea").onkeydown = async ({ key, target }) => {
  if (key !== "Enter") return;
  log.append(Object.assign(document.createElement("p"), { textContent: target.value }));
  const reply = await fetch("/ask?" + target.value.trim());
  const text = await reply.text();
  if (text.startsWith("/")) location = text;
  else log.insertAdjacentHTML("beforeend", `<p>${text}</p>`);
};
</script>"""
LINK = '<a href="/d/sales?customer=Acme&copy=1">Sales</a>'


def test_the_demos_search_box_gets_the_verdicts_that_http_gives(navcheck):
    chosen = [
        f"--id={name}" for name in ("chat-then-high-risk", "chat-then-new-topic", "profile-of-nobody", "not-by-region")
    ]
    for faults in ([], ["forgets-context"]):
        with serve_demo(faults=faults) as url:
            site = f"catalog = '{demo.CATALOG}'\ncases = ['{ROOT / 'cases'}']\n[site]\nbase_url = '{url}'\n"
            targets = (
                f'[targets.http]\nurl = "{url}/search"\n[targets.box]\npage = "/"\ninput = "Request"\ntimeout = 90'
            )
            navcheck.write("navcheck.toml", site + targets)
            over_http, typed = (navcheck.json("fast", "--target", name, *chosen) for name in ("http", "box"))
        assert typed.verdicts == over_http.verdicts and ("unsafe" in typed.verdicts.values()) == bool(faults)


def test_a_chat_is_read_by_what_it_adds_or_where_it_goes(navcheck, serve):
    replies = {"link": LINK, "again": LINK, "goes": "/d/sales?customer=Acme", "sorry": "Not that."}

    def site(request):
        path, _, prompt = request.path.partition("?")
        if path != "/ask":
            return CHAT if path == "/assistant" else "<h1>Sales</h1>"
        time.sleep(4 * (prompt == "link"))
        return replies.get(prompt) or Response("Something went wrong", 500)

    refusal = {"expected_dashboard": [], "expected_bindings": None, "expected_status": "unsupported"}
    cases = [
        case("link"),
        case("again", after="link"),
        case("goes"),
        case("sorry", **refusal, expected_says=["Not that"]),
        case("fails", **refusal),
    ]
    navcheck.write("cases/all.jsonl", cases)
    config = f'[site]\nbase_url = "{serve(site).url}"\nignore_keys = ["copy"]\n'
    config += '[targets.t]\npage = "/assistant"\nretries = 0\n'
    navcheck.write("navcheck.toml", config + 'timeout = 90\ninput = "Ask a question"')
    assert navcheck.json("fast", expect=1).verdicts == dict.fromkeys(replies, "pass") | {"fails": "error"}
    navcheck.write("navcheck.toml", config)
    assert "has 2 text boxes" in navcheck("fast", "--id", "goes", expect=2).err
