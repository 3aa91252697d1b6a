"""Apache Superset."""

from navcheck.products.base import Product
from navcheck.products.superset.catalog import import_catalog
from navcheck.products.superset.held import resolve
from navcheck.products.superset.links import SupersetLinks
from navcheck.products.superset.page import PAGE

STARTER = """\
base_url = "http://localhost:8088"

# Signs in once for each run, for pages and for Superset's API. Set both names in the environment.
# With single sign-on, put storage_state = "auth.json" under [browser] instead, and run: navcheck login
[browser.sign_in]
url = "/login/"
fill = { "#username" = "${SUPERSET_USER}", "#password" = "${SUPERSET_PASSWORD}" }
submit = "[type=submit]"
"""

PRODUCT = Product(
    name="superset",
    links=SupersetLinks(),
    page=PAGE,
    health_path="/health",
    import_catalog=import_catalog,
    resolve=resolve,
    starter=STARTER,
)
