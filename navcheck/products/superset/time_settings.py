"""Time-grain and time-column filters, which remove no rows but set how a chart treats time.

A variable for one has `"column": false` and the rule SETS, or else Superset's own stand-in name as its `column`.
"""

from navcheck.model.catalog import Variable

GRAIN = "__time_grain"
TIME_COLUMN = "__time_col"
COLUMNS_BY_FILTER_TYPE = {"filter_timegrain": GRAIN, "filter_timecolumn": TIME_COLUMN}
# The key that each sets in an `extraFormData`. A dataset lists its choices under the same key.
KEYS = {GRAIN: "time_grain_sqla", TIME_COLUMN: "granularity_sqla"}
# In a variable's `link_rules`: one of those keys.
SETS = "sets"


def setting_key(variable: Variable) -> str | None:
    named = variable.link_rules.get(SETS)
    return named if named in KEYS.values() else KEYS.get(variable.column or "")
