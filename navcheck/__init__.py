"""Check the handoff from a dashboard search to the page that it opens."""
