"""Tableau."""

from navcheck.products.base import Product
from navcheck.products.tableau.links import TableauLinks

STARTER = """\
# base_url = "https://tableau.example.com"  # until it is set, a link to another origin is unverified
# org_id = "finance"  # the SITE in /#/site/SITE/views/...; once set, a link to any other site is broken
# ignore_keys = ["utm_*"]  # Tableau tries every other key as a field's name
# A view's slug is WORKBOOK/SHEET. A variable's url_key is its field's or parameter's name, such as "Order Date".
"""

PRODUCT = Product(name="tableau", links=TableauLinks(), starter=STARTER)
