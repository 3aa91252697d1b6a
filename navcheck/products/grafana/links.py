from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.values import Kind, as_text, canonical, members
from navcheck.products.base import Inexpressible, LinkContext, LinkState
from navcheck.products.grafana import times
from navcheck.products.grafana.adhoc import read_filter, write_filter
from navcheck.products.keyed import KeyedLinks, repeated, texts_by_key
from navcheck.products.urls import Link, Path

PREFIX = "var-"
ALL = "$__all"
ALL_SPELLINGS = (ALL, "All")


class GrafanaLinks(KeyedLinks):
    """The uid is the dashboard. Only `var-` keys and the time range are state."""

    def route(self, path: Path) -> Path:
        # Whatever comes before /d/ is a sub-path, and the name after the uid is ignored.
        return next((tail[:2] for tail in (path[-3:], path[-2:]) if len(tail) > 1 and tail[0] == "d"), path)

    def slugs(self, path: Path) -> Sequence[str]:
        route = self.route(path)
        return route[1:] if len(route) == 2 and route[0] == "d" else ()

    def default_route(self, slug: str) -> str:
        return f"/d/{slug}"

    def is_short(self, link: Link) -> bool:
        return link.path[-2:-1] == ("goto",) and not self.slugs(link.path)

    def read(self, link: Link, context: LinkContext) -> LinkState:
        found = texts_by_key(link.query)
        clock = _time_variable(context)
        keys = {_key(variable): variable.key for variable in context.variables if variable is not clock}
        state = self.read_keys({keys[key]: texts for key, texts in found.items() if key in keys}, context)
        for variable in context.variables:
            if found.get(_key(variable), [""])[0] in ALL_SPELLINGS:
                state.synonyms[variable.name] = [*ALL_SPELLINGS, *([spelling] for spelling in ALL_SPELLINGS)]
        for key, texts in found.items():
            if key.startswith(PREFIX) and key not in keys:
                name, value = key.removeprefix(PREFIX), self.decode(texts, None, context)
                if any(variable.name == name for variable in context.variables):
                    # Under its bare name it would pass for the variable that has another key.
                    name = key
                (state.undeclared if context.declared else state.values)[name] = value
        if times.has_window(found) and (clock or not context.declared):
            name = clock.name if clock else time_name([*state.values, *(one.name for one in context.variables)])
            try:
                state.values[name] = times.read_days(found, context)
            except ValueError as error:
                state.values[name] = "/".join("&".join(found.get(key, ["?"])) for key in ("from", "to"))
                state.faults[name] = str(error)
        return state

    def decode(self, texts: list[str], kind: Kind | None, context: LinkContext) -> Any:
        # With no catalog, a claimed variable may be claimed as "All", so it is compared as it is spelt.
        if texts[0] in ALL_SPELLINGS and (context.declared or kind is None):
            return None
        return repeated([read_filter(text) for text in texts], kind)

    def decode_variable(self, texts: list[str], variable: Variable, context: LinkContext) -> Any:
        named = _name_for_all(variable)
        if named is not None and texts[0] in (*ALL_SPELLINGS, named):
            return [named] if variable.multi else named
        return self.decode(texts, variable.kind, context)

    def encode_variable(self, value: Any, variable: Variable, context: LinkContext) -> list[str]:
        wanted = canonical(value, variable.kind)
        if wanted is None and context.declared and variable.options and _name_for_all(variable) is None:
            return [ALL]
        texts = [write_filter(text) for text in self.encode(value, variable.kind, context)]
        if canonical(self.decode_variable(texts, variable, context), variable.kind) != wanted:
            raise Inexpressible("Grafana would read this as All, or as an ad hoc filter")
        return texts

    def pairs(self, bindings: Mapping[str, Any], context: LinkContext) -> Iterable[tuple[str, str]]:
        clock = _time_variable(context)
        others = {name: value for name, value in bindings.items() if not clock or name != clock.name}
        keyed = [variable.model_copy(update={"url_key": _key(variable)}) for variable in context.variables]
        known = {variable.url_key for variable in keyed}
        for key, text in super().pairs(others, replace(context, variables=keyed)):
            yield key if key in known else PREFIX + key, text
        if clock and clock.name in bindings:
            yield from times.write_days(bindings[clock.name], context.timezone).items()


def time_name(taken: Sequence[str]) -> str:
    """The time range's name where nothing else gives it one."""
    return "time range" if "time" in taken else "time"


def _time_variable(context: LinkContext) -> Variable | None:
    return next((variable for variable in context.variables if variable.type == "daterange"), None)


def _key(variable: Variable) -> str:
    return PREFIX + (variable.key.removeprefix(PREFIX) if variable.url_key else variable.name)


def _name_for_all(variable: Variable) -> str | None:
    """The value that the catalog gives to All, if it gives one."""
    for option in variable.options:
        if option.value in ALL_SPELLINGS or option.label == "All":
            return as_text(option.value)
    return next((value for value in members(variable.default) if value in ALL_SPELLINGS), None)
