"""Metabase."""

from navcheck.products.base import Product
from navcheck.products.metabase.catalog import import_catalog
from navcheck.products.metabase.links import MetabaseLinks

STARTER = """\
base_url = "http://localhost:3000"  # once set, a link to any other origin is broken
# `navcheck catalog FOLDER` reads saved replies of /api/dashboard/ID. A dashboard's slug is its id.
"""

PRODUCT = Product(
    name="metabase",
    links=MetabaseLinks(),
    health_path="/api/health",
    import_catalog=import_catalog,
    starter=STARTER,
)
