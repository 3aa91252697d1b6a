"""Open: starts the dashboard product, calls its API, and opens its pages in a browser."""
