"""Marks a filter whose value navcheck cannot work out, so that it is reported as unverified and not as wrong."""

from typing import Any

from navcheck.products.base import LinkState


class Unmodelled(Exception):
    """Raised for a part of a link that may be valid, but that navcheck cannot interpret.

    The message completes "..., which".
    """


class _AnyClaim:
    def __eq__(self, other: object) -> bool:
        return True

    def __hash__(self) -> int:
        return 0


def leave_open(state: LinkState, name: str, held: Any, part: str) -> None:
    """Makes the link unverified for this variable, without calling any claim about it wrong."""
    state.values[name] = held
    state.synonyms[name] = [_AnyClaim()]
    state.unmodelled.append(part)
