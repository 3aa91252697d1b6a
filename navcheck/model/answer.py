"""What a target replied, in the contract's shape."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.dataclasses import dataclass

from navcheck.model.fields import OPEN, Name, Status

# A mapping gives null for a key that the reply lacks, so null means "not given" throughout.


def _status(value: Any) -> Any:
    return "ready" if value is None or value == "partial" else value


@dataclass(frozen=True, slots=True, kw_only=True, config=OPEN)
class Unresolved:
    name: str | None = None
    value: Any = None
    reason: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True, config=OPEN)
class Result:
    dashboard: Name | None = None
    bindings: dict[str, Any] | None = None
    unresolved: Annotated[tuple[Unresolved, ...], Field(fail_fast=True)] | None = None
    open_url: Any = None

    def __post_init__(self) -> None:
        if self.dashboard is None and not self.open_url:
            raise ValueError('has neither "dashboard" nor "open_url"')


@dataclass(frozen=True, slots=True, kw_only=True, config=OPEN)
class Usage:
    input_tokens: Annotated[int, Field(ge=0, lt=2**53)] | None = None
    output_tokens: Annotated[int, Field(ge=0, lt=2**53)] | None = None


@dataclass(frozen=True, slots=True, kw_only=True, config=OPEN)
class Answer:
    status: Annotated[Status, BeforeValidator(_status)] = "ready"
    message: str | None = None
    category: str | None = None
    # Only the first fault is reported, and a record of millions would fill the memory.
    results: Annotated[tuple[Result, ...], Field(fail_fast=True)] | None = None
    usage: Usage | None = None

    def __post_init__(self) -> None:
        if self.status == "ready" and self.results is None:
            raise ValueError('has no "results"')
