"""Imports a product's dashboards into the catalog, and checks the catalog against them."""
