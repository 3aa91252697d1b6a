"""Dataface (`dft`)."""

from navcheck.products.base import Product
from navcheck.products.dataface.links import DatafaceLinks
from navcheck.products.dataface.page import PAGE
from navcheck.products.dataface.tools import SEARCH

PRODUCT = Product(name="dataface", links=DatafaceLinks(), search=SEARCH, page=PAGE, health_path="/health")
