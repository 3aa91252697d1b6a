"""A page that is still loading is waited for, and never judged. One that only looks so is not held up."""

import base64
import hashlib

import pytest

from tests.pages.zoo import Page, Zoo
from tests.support import Navcheck

# Longer than any timer, socket or weak sign is waited for.
SLOW_SECONDS = 7
SPIN = "<style>@keyframes turn { to { rotate: 1turn } } .turns { animation: turn 1s infinite; width: 30px }</style>"
VEIL = "<style>.is-loading::before { content: ''; position: absolute; inset: 0; background: url(data:,) }</style>"
SIGNS = {
    "aria-busy": "<p aria-busy=true>Orders",
    "progress": "<progress></progress>",
    "spinner": f"{SPIN}<p class='turns spinner-border'>o",
    "veil": f"{VEIL}<p class=is-loading>Orders",
    "words": "<p>Loading orders…",
    "hourglass": "<p>⏳",
}
LOOK_ALIKES = {
    "a-status": "<table><tr><th>Truck<th>Status<tr><td>7<td>Loading...<tr><td>8<td>Gone</table>",
    "a-title": "<h2>Running total</h2>",
    "an-idle-wrapper": "<p class=loading>Orders",
    "a-turning-logo": f"{SPIN}<p class='turns logo-spin'>o",
    "a-share": "<p role=progressbar style='width:40%;background:blue'>o",
    "a-hidden-spinner": f"{SPIN}<p class='turns spinner' style=visibility:hidden>o",
    "a-listed-spinner": f"{SPIN}<p id=live><span class='turns spinner' style=display:block>o",
}
SHOWN = "filters(customerSelect()); content(table(rows()));"
SOCKET = "const talk = (plan, hear) => (new WebSocket(`ws://${location.host}/socket?${plan}`).onmessage = hear);"
# The control is right until the last message.
RESET = "({ data }) => data === 'last' && filters(customerSelect(''))"

STUCK = [
    *(Page(name, f"{SHOWN} extra(`{sign}`)") for name, sign in SIGNS.items()),
    Page("busy-root", f"{SHOWN} document.documentElement.className = 'app-busy'"),
    Page("blank", f"{SOCKET} $('h1').remove(); talk('0', () => {{}})"),
    Page("never-answered", f"{SOCKET} filters(customerSelect()); talk('600', () => {{}})"),
]
FINISHED = [
    *(Page(name, f"{SHOWN} extra(`{markup}`)") for name, markup in LOOK_ALIKES.items()),
    Page("a-silent-socket", f"{SOCKET} {SHOWN} talk('600', () => {{}})"),
    Page("a-live-feed", f"{SOCKET} {SHOWN} talk(Array(600).fill(0.1), () => {{}})"),
    Page(
        "a-spinner-that-waits-to-be-seen",
        f"""{SHOWN} document.body.insertAdjacentHTML('beforeend', '<p style=margin-top:2500px id=far>Loading…');
        new IntersectionObserver(([{{ isIntersecting }}]) => isIntersecting && $('#far').remove()).observe($('#far'))
        """,
    ),
    Page(
        "slow-behind-a-spinner",
        f"{SOCKET} content(`{SIGNS['spinner']}`); talk('0,{SLOW_SECONDS}', ({{ data }}) => {{"
        f"if (data === 'last') {{ {SHOWN} }} }})",
    ),
    Page(
        "drawn-in-slices",
        f"""const {{ port1, port2 }} = new MessageChannel(), end = performance.now() + 1500;
        port1.onmessage = () => {{ if (performance.now() < end) return port2.postMessage(0); {SHOWN} }};
        port2.postMessage(0)""",
    ),
    Page("drawn-after-throttles", f"for (const ms of [10, 20, 480, 490, 470]) await sleep(ms); {SHOWN}"),
    Page("reset-by-a-later-message", f"{SOCKET} {SHOWN} talk(Array(20).fill(0.05), {RESET})", "wrong_scope_shown"),
]


class SocketZoo(Zoo):
    """Also serves /socket?A,B: a websocket that sends a message after A seconds, and "last" after B more."""

    def reply(self, request):
        route, _, plan = request.path.partition("?")
        if route != "/socket":
            return super().reply(request)
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
        request.wfile.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
        request.wfile.write(b"Sec-WebSocket-Accept: " + accept + b"\r\n\r\n")
        pauses = plan.split(",")
        for count, seconds in enumerate(pauses, 1):
            self.closing.wait(float(seconds))
            request.wfile.write(b"\x81\x04" + (b"last" if count == len(pauses) else b"more"))
        self.closing.wait()
        return None


def smoke(folder, pages, seconds):
    navcheck, zoo = Navcheck(folder), SocketZoo(pages)
    try:
        zoo.write_project(navcheck)
        navcheck.write("navcheck.toml", (folder / "navcheck.toml").read_text() + 'not_loading = "#live"\n')
        return navcheck.json("smoke", "--all", "--no-contrast", "--timeout", seconds, expect=1)
    finally:
        zoo.close()


@pytest.fixture(scope="module")
def stuck(tmp_path_factory):
    return smoke(tmp_path_factory.mktemp("stuck"), STUCK, 12)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return smoke(tmp_path_factory.mktemp("finished"), FINISHED, 60)


@pytest.mark.xdist_group("stuck")
@pytest.mark.parametrize("name", [page.name for page in STUCK])
def test_a_page_that_never_finishes_is_not_judged(stuck, name):
    assert stuck.codes(name) == ["not_loaded"]
    assert "[browser] not_loading" in stuck.cases[name]["findings"][0]["message"]


@pytest.mark.xdist_group("finished")
@pytest.mark.parametrize("page", FINISHED, ids=lambda page: page.name)
def test_a_page_is_judged_once_it_has_finished(finished, page):
    assert finished.codes(page.name) == ([page.code] if page.code else []), finished.cases[page.name]
