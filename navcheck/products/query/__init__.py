"""Any site whose state is plain `name=value` pairs."""

from navcheck.products.base import Product
from navcheck.products.query.links import QueryLinks

PRODUCT = Product(name="query", links=QueryLinks())
