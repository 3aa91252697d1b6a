"""Ad hoc filters. A value is `key|operator|value`; in a link, a comma starts a label and a hash starts an origin."""

import re

_IN_LINK = re.compile(r"[^|]+\|(!?=(__gfp__)?|[=!]~|[<>]=?)(,[^|]*)?\|")
_AS_VALUE = re.compile(r"([^|]+)\|(!?=\||!?=|[=!]~|[<>]=?)\|(.*)", re.DOTALL)
_ESCAPES = {"|": "__gfp__", ",": "__gfc__", "#": "__gfh__"}
_ONE_OF = ("=|", "!=|")


def read_filter(text: str) -> str:
    """Any other text is returned as it is."""
    if not _IN_LINK.match(text):
        return text
    parts = [part.partition(",")[0] for part in text.partition("#")[0].split("|")]
    key, operator, *values = [*map(_unescape, parts), *[""] * (3 - len(parts))]
    if operator in _ONE_OF:
        # Here a pipe separates values, so one inside a value stays escaped.
        return "|".join([key, operator, *(value.replace("|", _ESCAPES["|"]) for value in values)])
    return f"{key}|{operator}|{values[0]}"


def write_filter(text: str) -> str:
    match = _AS_VALUE.fullmatch(text)
    if not match:
        return text
    key, operator, value = match.groups()
    parts = [key, operator, *(value.split("|") if operator in _ONE_OF else [value])]
    return "|".join(part.translate(str.maketrans(_ESCAPES)) for part in parts)


def _unescape(text: str) -> str:
    for mark, escape in _ESCAPES.items():
        text = text.replace(escape, mark)
    return text
