"""Dataface (`dft`)."""

from navcheck.products.base import Product
from navcheck.products.dataface.links import DatafaceLinks
from navcheck.products.dataface.page import PAGE
from navcheck.products.dataface.tools import BOARDS, LINK_TOOL, SEARCH, starter_for

PRODUCT = Product(
    name="dataface",
    links=DatafaceLinks(),
    search=SEARCH,
    page=PAGE,
    health_path="/health",
    link_tool=LINK_TOOL,
    import_catalog=BOARDS.import_catalog,
    starter=starter_for("dft"),
)
