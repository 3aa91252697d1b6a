"""Reads a time filter that shows a name, such as "Last quarter", as the days that the name stands for."""

from dataclasses import replace

from navcheck.model.catalog import Variable
from navcheck.model.observation import Item, Reading
from navcheck.products.base import LinkContext
from navcheck.products.superset import times


def with_days_for_a_name(reading: Reading, variable: Variable, context: LinkContext) -> Reading:
    # The widget shows "start : end" only where the server could not read it.
    if variable.type != "daterange" or len(reading.items) != 1 or " : " in reading.items[0].text:
        return reading
    try:
        days = times.days(reading.items[0].text, context.today)
    except ValueError:
        return reading
    return replace(reading, items=tuple(Item(day or "") for day in days or ()))
