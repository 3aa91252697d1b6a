"""Marks a filter whose value navcheck cannot work out, so that it is reported as unverified and not as wrong."""

from collections.abc import Callable
from typing import Any

from navcheck.model.text import quote
from navcheck.products.base import LinkState


class Unmodelled(Exception):
    """Raised for a part of a link that may be valid, but that navcheck cannot interpret.

    The message completes "..., which".
    """


def mark_unknown(state: LinkState, name: str, held: Any, part: str) -> None:
    """Makes the link unverified for this variable, without calling any claim about it wrong."""
    state.values[name] = held
    state.unknown_values.add(name)
    state.unmodelled.append(part)


def read_key(state: LinkState, name: str, texts: list[str], decode: Callable[[str], Any]) -> None:
    """Store the value of a key that takes one text. An empty text clears the variable.

    `decode` raises Unmodelled for what navcheck cannot interpret, and ValueError for what the product would misread.
    """
    text = texts[-1]
    try:
        if len(set(texts)) > 1:
            raise Unmodelled("is one of several values for one key")
        state.values[name] = decode(text) if text else None
    except Unmodelled as doubt:
        mark_unknown(state, name, text, f"{name} = {quote(text)}, which {doubt}")
    except ValueError as error:
        state.values[name], state.faults[name] = text, str(error)
