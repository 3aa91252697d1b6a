"""Whether a Superset chart groups by time, which a time grain needs, judged by its saved settings."""

from typing import Any

from navcheck.products.json_parts import as_list, part
from navcheck.products.superset.time_settings import KEYS, TIME_COLUMN

_WITH_AN_X_AXIS = ("echarts_timeseries", "echarts_area", "mixed_timeseries", "big_number", "waterfall", "heatmap_v2")
# Each kind of table's settings that list the columns it groups by.
_GROUPINGS = {"table": ("groupby",), "pivot_table_v2": ("groupbyRows", "groupbyColumns")}
_TIMELESS = {
    *("big_number_total", "pop_kpi", "gauge_chart", "pie", "funnel", "radar", "word_cloud", "histogram_v2"),
    *("bubble_v2", "graph_chart", "sankey_v2", "sunburst_v2", "tree_chart", "treemap_v2"),
    *("world_map", "country_map", "chord", "para"),
}


def time_columns(dataset: Any) -> set[str]:
    return {name for name, _ in dataset.get(KEYS[TIME_COLUMN]) or ()}


def has_a_time_axis(form: dict[str, Any], dataset: Any) -> bool | None:
    """None where the settings do not tell: for a column written in SQL, or another kind of chart."""
    kind = str(form.get("viz_type"))
    if kind in _TIMELESS or (kind == "table" and form.get("query_mode") == "raw"):
        return False
    if KEYS[TIME_COLUMN] not in dataset:
        return None
    times = time_columns(dataset)
    if kind.startswith(_WITH_AN_X_AXIS):
        axis = form.get("x_axis")
        return axis in times if axis and isinstance(axis, str) else None
    if kind not in _GROUPINGS:
        return None
    grouped = [column for key in _GROUPINGS[kind] for column in as_list(form.get(key) or None)]
    if not all(isinstance(column, str) for column in grouped):
        return None
    if times.isdisjoint(grouped):
        return False
    # A table applies the grain only to a column that it has noted as a time.
    return any(part(form, "temporal_columns_lookup").get(column) for column in grouped) or None
