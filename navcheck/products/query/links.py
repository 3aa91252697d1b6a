"""The links of a team's own web app: one key for each variable, spelt as [site.links] says."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.settings import LinkGrammar
from navcheck.model.values import Unreadable, canonical
from navcheck.products.base import Inexpressible, LinkContext, LinkForm, LinkState
from navcheck.products.keyed import join_query, texts_by_key
from navcheck.products.query.grammar import REPEAT, list_form, read_value, write_value
from navcheck.products.routes import HASH
from navcheck.products.urls import Link, Path, matches_any

# A slug may hold slashes, but not this many.
_DEEPEST_SLUG = 16
_PLAIN = LinkGrammar()


def keys_of(variable: Variable, grammar: LinkGrammar) -> tuple[str, ...]:
    if isinstance(variable.url_key, tuple):
        return variable.url_key
    return (variable.url_key or grammar.key.replace("{name}", variable.name),)


class QueryLinks(LinkForm):
    has_routes_after_hash = True
    is_configurable = True

    def slugs(self, path: Path) -> Sequence[str]:
        path = path[path.index(HASH) + 1 :] if HASH in path else path
        return ["/".join(path[-depth:]) for depth in range(1, min(len(path), _DEEPEST_SLUG) + 1)]

    def default_route(self, slug: str) -> str:
        return f"/{slug}"

    def read(self, link: Link, context: LinkContext) -> LinkState:
        grammar, found, state = context.grammar or _PLAIN, texts_by_key(link.query), LinkState()
        known = {key: variable for variable in context.variables for key in keys_of(variable, grammar)}
        prefix, _, suffix = grammar.key.partition("{name}")
        for key, texts in found.items():
            if variable := known.get(key):
                name = variable.name
            elif matches_any(key, context.ignore_keys):
                continue
            elif not context.declared and key.startswith(prefix) and key.endswith(suffix):
                name = key.removeprefix(prefix).removesuffix(suffix)
            else:
                state.unknown_keys.append(key)
                continue
            try:
                if variable and isinstance(variable.url_key, tuple):
                    state.values[name] = _read_pair(found, variable, grammar, context)
                else:
                    kind = variable.kind if variable else None
                    state.values[name] = read_value(texts, kind, list_form(kind, grammar), grammar, context)
            except ValueError as error:
                state.values[name], state.faults[name] = texts[0] if len(texts) == 1 else texts, str(error)
        # An anchor such as #totals is no state. Keys after a route in the fragment were read above.
        if "=" in link.fragment and not link.fragment.endswith(f"?{link.query}"):
            in_fragment = texts_by_key(link.fragment.rpartition("?")[2])
            state.unknown_keys += (f"#{key}" for key in in_fragment if not matches_any(f"#{key}", context.ignore_keys))
        return state

    def query(self, bindings: Mapping[str, Any], context: LinkContext) -> str:
        return join_query(self._pairs(bindings, context))

    def _pairs(self, bindings: Mapping[str, Any], context: LinkContext) -> Iterator[tuple[str, str]]:
        grammar = context.grammar or _PLAIN
        for variable, value in context.with_variables(bindings):
            keys = keys_of(variable, grammar)
            form = REPEAT if len(keys) > 1 else list_form(variable.kind, grammar)
            texts = write_value(value, variable.kind, form, grammar)
            _check_reads_back(texts, value, variable, form, context)
            yield from zip(keys, [*texts, ""], strict=False) if len(keys) > 1 else ((keys[0], text) for text in texts)


def _read_pair(found: Mapping[str, list[str]], variable: Variable, grammar: LinkGrammar, context: LinkContext) -> Any:
    """A range with a key for each end. An end whose key is left out keeps its default."""
    keys = keys_of(variable, grammar)
    if twice := next((key for key in keys if len(set(found.get(key, ()))) > 1), None):
        raise ValueError(f"the key {twice} is repeated, with different values")
    ends = read_value([found.get(key, [""])[0] for key in keys], variable.kind, REPEAT, grammar, context) or [None] * 2
    defaults = variable.default or [None] * 2
    return [end if key in found else default for key, end, default in zip(keys, ends, defaults, strict=True)]


def _check_reads_back(texts: list[str], value: Any, variable: Variable, form: str, context: LinkContext) -> None:
    wanted = canonical(value, variable.kind)
    if context.grammar is None or isinstance(wanted, Unreadable):
        return
    try:
        read = canonical(read_value(texts, variable.kind, form, context.grammar, context), variable.kind)
    except ValueError as error:
        raise Inexpressible(str(error)) from None
    if read != wanted:
        raise Inexpressible("the site would read this as another value; one that holds the separator has no link")
