import pytest

from tests.smoke.test_site_and_sign_in import dashboard
from tests.support import answer, case

pytestmark = pytest.mark.browser

# It says what it can tell of its window, and draws its far corner only once that is in view.
CURIOUS = """<!doctype html><body style="height:{height}px">{dashboard}
<p id="corner" style="position:absolute;right:0;top:850px;background:gold">Waiting</p>
<script>
document.write(`Window ${{innerWidth}} by ${{visualViewport.height}}, ${{document.visibilityState}}`);
onresize = () => (corner.textContent = "Resized");
new IntersectionObserver(([{{ isIntersecting }}]) => {{
  if (isIntersecting) requestAnimationFrame(() => (corner.textContent = "Drawn"));
}}).observe(corner);
</script>"""


@pytest.mark.parametrize("height", [500, 1500])
def test_a_page_that_is_painted_only_for_its_screenshot_sees_and_shows_the_same(navcheck, serve, height):
    site = serve(
        lambda request: (
            answer() if request.path == "/search" else CURIOUS.format(dashboard=dashboard(request), height=height)
        )
    )
    navcheck.write("cases/a.jsonl", [case("first"), case("second")])
    pins = {"shows": ["Window 1440 by 900, visible", "Drawn"]}
    navcheck.write("smoke_subset/a.jsonl", [{"id": "first"} | pins, {"id": "second"} | pins])
    # One tab serves both cases. A traced page is painted all along.
    for painted in ([], ["--trace"]):
        navcheck("smoke", "--url", f"{site.url}/search", "--concurrency", 1, "--no-contrast", *painted, expect=0)
    pictures = [path.read_bytes() for path in navcheck.folder.rglob("*.png")]
    assert len(pictures) == 4
    assert len(set(pictures)) == 1
