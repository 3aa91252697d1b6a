"""Field types that several models share."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from navcheck.model import expressions

# Schemas are built on first use, so a command pays only for the models that it reads.
CLOSED = ConfigDict(extra="forbid", defer_build=True)
OPEN = ConfigDict(extra="ignore", defer_build=True)


def as_list(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else [value]


def _id_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


Status = Literal["ready", "unsupported", "needs_clarification"]
Text = Annotated[str, AfterValidator(_not_blank)]
Name = Annotated[Text, BeforeValidator(_id_as_text, json_schema_input_type=str | int)]
# Only the first fault is reported, since a record of millions would fill the memory.
Names = Annotated[
    tuple[Name, ...],
    Field(fail_fast=True),
    BeforeValidator(as_list, json_schema_input_type=str | int | list[str | int]),
]
Expression = Annotated[str, AfterValidator(expressions.checked)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
