"""dbt-charts (`dct`), the successor of Dataface."""

from navcheck.products.base import Product
from navcheck.products.dataface.tools import starter_for
from navcheck.products.dbt_charts.links import DbtChartsLinks
from navcheck.products.dbt_charts.page import PAGE
from navcheck.products.dbt_charts.tools import BOARDS, LINK_TOOL, SEARCH

PRODUCT = Product(
    name="dbt-charts",
    links=DbtChartsLinks(),
    search=SEARCH,
    page=PAGE,
    health_path="/health",
    link_tool=LINK_TOOL,
    import_catalog=BOARDS.import_catalog,
    starter=starter_for("dct"),
)
