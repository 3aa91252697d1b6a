"""The only importer of Playwright: sign in, open, settle, read, screenshot. It returns plain observations."""
