"""Everything that a plug-in for another dashboard product may import. These names keep working in later releases."""

from navcheck.model.catalog import Catalog, Dashboard, Option, Panel, Variable
from navcheck.model.errors import NavcheckError
from navcheck.model.observation import Exchange, Query, Request
from navcheck.model.values import Kind
from navcheck.products.base import (
    CatalogSource,
    Inexpressible,
    LinkContext,
    LinkForm,
    LinkState,
    LinkTool,
    PageReader,
    Product,
    SearchTool,
    SiteApi,
)
from navcheck.products.keyed import KeyedLinks
from navcheck.products.reach import imported_panel
from navcheck.products.urls import Link

__all__ = [
    "Catalog",
    "CatalogSource",
    "Dashboard",
    "Exchange",
    "Inexpressible",
    "KeyedLinks",
    "Kind",
    "Link",
    "LinkContext",
    "LinkForm",
    "LinkState",
    "LinkTool",
    "NavcheckError",
    "Option",
    "PageReader",
    "Panel",
    "Product",
    "Query",
    "Request",
    "SearchTool",
    "SiteApi",
    "Variable",
    "imported_panel",
]
