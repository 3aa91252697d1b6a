"""Fills the database with the framework examples' orders, and a user."""

import json
from pathlib import Path

from django.contrib.auth.models import User

from shop.models import Order

ORDERS = json.loads(Path("../frameworks/orders.json").read_text("utf-8"))
Order.objects.bulk_create(
    Order(**{name: one[name] for name in ("day", "customer", "region", "revenue")}) for one in ORDERS
)
User.objects.create_superuser("clerk", password="for-this-example")
