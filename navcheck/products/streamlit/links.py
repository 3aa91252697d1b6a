"""Reads and writes the query parameters that a Streamlit app binds to its widgets."""

from collections.abc import Sequence
from typing import Any

from navcheck.model.catalog import Option, Variable
from navcheck.model.text import quote
from navcheck.model.values import Kind, Unreadable, as_text, canonical, members
from navcheck.products.base import Inexpressible, LinkContext
from navcheck.products.keyed import KeyedLinks, repeated
from navcheck.products.urls import Path

# The main page has no name in a link. Under any other slug it needs the route "/" in the catalog.
_MAIN_PAGE = ("main", "app", "streamlit_app")


class StreamlitLinks(KeyedLinks):
    """Streamlit's links, in which an option is written as its label.

    Streamlit silently drops a value that the widget cannot take, so such a value is reported as a fault.
    """

    display_keys = ("embed", "embed_options")

    def slugs(self, path: Path) -> Sequence[str]:
        return ["/".join(path)] if path else _MAIN_PAGE

    def default_route(self, slug: str) -> str:
        return "/" if slug in _MAIN_PAGE else f"/{slug}"

    def decode(self, texts: list[str], kind: Kind | None, context: LinkContext) -> Any:
        if kind is None:
            return repeated(texts, kind)
        if not any(texts):
            return None
        if kind.scalar_type == "date":
            texts = [text.replace("/", "-") for text in texts]
        value: Any
        if kind.is_list:
            value = [text for text in texts if text]
        elif kind.type in ("number", "date") and len(texts) > 1:
            raise ValueError("the link repeats a single value, which a slider answers with its default")
        else:
            value = texts[-1].lower() if kind.type == "boolean" else texts[-1]
        if isinstance(canonical(value, kind), Unreadable):
            raise ValueError(f"{quote(value)} is not {kind}, so Streamlit falls back to the default")
        return value

    def decode_variable(self, texts: list[str], variable: Variable, context: LinkContext) -> Any:
        if not any(texts):
            if not _can_be_cleared(variable):
                raise ValueError("this widget cannot be cleared, so Streamlit falls back to the default")
            return None
        values = {_spelling(option): option.value for option in variable.options}
        if not _is_choice(variable) and texts[-1] not in values:
            return self.decode(texts, variable.kind, context)
        chosen = [text for text in texts if text] if variable.multi else texts[-1:]
        for text in chosen:
            if text not in values:
                raise ValueError(f"{quote(text)} is not the label of an option, so Streamlit silently drops it")
        return [values[text] for text in chosen] if variable.multi else values[chosen[0]]

    def encode(self, value: Any, kind: Kind, context: LinkContext) -> list[str]:
        if kind.is_range and len(members(value)) == 1:
            raise Inexpressible("a Streamlit range has no open end")
        return super().encode(value, kind, context)

    def encode_variable(self, value: Any, variable: Variable, context: LinkContext) -> list[str]:
        if canonical(value, variable.kind) is None:
            if not _can_be_cleared(variable):
                raise Inexpressible("this widget cannot be cleared")
            return [""]
        kind = variable.kind.item
        spellings = {
            canonical(option.value, kind): _spelling(option)
            for option in variable.options
            if option.label or _is_choice(variable)
        }
        chosen = [canonical(item, kind) for item in (members(value) if variable.multi else [value])]
        if all(item in spellings for item in chosen):
            return [spellings[item] for item in chosen]
        if _is_choice(variable):
            raise Inexpressible("the widget has no such option")
        return self.encode(value, variable.kind, context)


def _spelling(option: Option) -> str:
    return option.label or as_text(option.value)


def _is_choice(variable: Variable) -> bool:
    """Whether the variable's widget picks from a list of options.

    A checkbox or a range takes any value of its type, so it counts as a choice only if all its options have labels.
    """
    if variable.type == "boolean" or variable.kind.is_range:
        return bool(variable.options) and all(option.label for option in variable.options)
    return bool(variable.options)


def _can_be_cleared(variable: Variable) -> bool:
    is_text_box = variable.type == "string" and not variable.options
    return variable.default_value is None or variable.multi or is_text_box
