"""Dashboard products: how each spells a dashboard and its state in a link."""

from functools import cache
from importlib import import_module

from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote, suggest
from navcheck.products.base import Product

BUILT_IN = {
    "query": "navcheck.products.query",
    "dataface": "navcheck.products.dataface",
    "dbt-charts": "navcheck.products.dbt_charts",
    "superset": "navcheck.products.superset",
    "streamlit": "navcheck.products.streamlit",
    "grafana": "navcheck.products.grafana",
    "metabase": "navcheck.products.metabase",
}


@cache
def get_product(name: str) -> Product:
    if name not in BUILT_IN:
        raise NavcheckError(f"Unknown product {quote(name)}. {suggest(name, BUILT_IN)}")
    product: Product = import_module(BUILT_IN[name]).PRODUCT
    return product
