"""Power BI."""

from navcheck.products.base import Product
from navcheck.products.powerbi.links import PowerBiLinks

STARTER = """\
base_url = "https://app.powerbi.com"  # once set, a link to any other origin is broken
# A report's slug is its id, or ID/PAGE for one page. A variable's url_key is Table/Field, such as "Store/Territory".
"""

PRODUCT = Product(name="powerbi", links=PowerBiLinks(), starter=STARTER)
