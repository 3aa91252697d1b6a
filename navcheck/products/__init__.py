"""Dashboard products: how each spells a dashboard and its state in a link."""

from functools import cache
from importlib import import_module, metadata

from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote, suggest
from navcheck.products.base import LinkForm, Product

_ENTRY_POINTS = "navcheck.products"

BUILT_IN = {
    "query": "navcheck.products.query",
    "dataface": "navcheck.products.dataface",
    "dbt-charts": "navcheck.products.dbt_charts",
    "superset": "navcheck.products.superset",
    "streamlit": "navcheck.products.streamlit",
    "grafana": "navcheck.products.grafana",
    "metabase": "navcheck.products.metabase",
    "looker": "navcheck.products.looker",
    "powerbi": "navcheck.products.powerbi",
    "tableau": "navcheck.products.tableau",
}


@cache
def get_product(name: str) -> Product:
    if name not in BUILT_IN:
        return _installed_product(name)
    product: Product = import_module(BUILT_IN[name]).PRODUCT
    return product


def _installed_product(name: str) -> Product:
    installed = metadata.entry_points(group=_ENTRY_POINTS)
    if name not in installed.names:
        raise NavcheckError(f"Unknown product {quote(name)}. {suggest(name, [*BUILT_IN, *sorted(installed.names)])}")
    entry = installed[name]
    problem = f"The product {quote(name)} could not be loaded from {entry.value}"
    try:
        product = entry.load()
    except Exception as error:
        raise NavcheckError(f"{problem}: {type(error).__name__}: {error}") from error
    if not isinstance(product, Product) or not isinstance(product.links, LinkForm):
        raise NavcheckError(f"{problem}: it must be a Product whose `links` is an instance of LinkForm.")
    return product
