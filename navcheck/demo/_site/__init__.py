"""The dashboards. A page is made in three steps: read the state, filter the rows, render."""
