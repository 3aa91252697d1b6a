"""Pydantic's errors as sentences that name the field, the cause and the nearest spelling."""

import dataclasses
import re
import typing
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from navcheck.model import limits
from navcheck.model.errors import InputError
from navcheck.model.text import quote, suggest

T = TypeVar("T")

# Pydantic gives all of its errors or none, at a kilobyte each.
_MOST_FAULTS_EXPLAINED = 200_000
_EXPECTED = {
    "string": "text",
    "dict": "an object",
    "model": "an object",
    "dataclass": "an object",
    "tuple": "a list",
    "list": "a list",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
}


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def adapter(model: type[T]) -> TypeAdapter[T]:
    return _adapter(typing.cast(Any, model))


def validate(model: type[T], data: Any, place: str, *, show_values: bool = True) -> T:
    """`data` as `model`, or an InputError with every fault. Without `show_values`, what may be secret is left out."""
    try:
        return adapter(model).validate_python(data)
    except ValidationError as error:
        raise InputError([f"{place}: {problem}" for problem in explain(error, model, data, show_values)]) from None


def explain(error: ValidationError, model: type, data: Any, show_values: bool = True) -> list[str]:
    if error.error_count() > _MOST_FAULTS_EXPLAINED:
        return [f"it has {error.error_count():,} faults, too many to list; try a small part of it"]
    details = error.errors(include_url=False)[: limits.PROBLEMS_LISTED]
    # A list whose items are all refused is also "too short", which adds nothing.
    details = [detail for detail in details if detail["type"] != "too_short" or not detail["input"]] or details
    return list(dict.fromkeys(_sentence(detail, model, data, show_values) for detail in details))


def _sentence(detail: ErrorDetails, model: type, data: Any, show_values: bool) -> str:
    kind, location, given = detail["type"], detail["loc"], detail["input"]
    if kind in ("extra_forbidden", "unexpected_keyword_argument"):
        name, location = str(location[-1]), location[:-1]
        cause = f"unknown field {quote(name)}. {suggest(name, _fields_at(model, location))}"
    elif kind == "missing":
        cause, location = f"the field {quote(location[-1])} is missing", location[:-1]
    elif kind == "value_error":
        cause = str(detail["ctx"]["error"])
    elif kind == "literal_error" and isinstance(given, str) and "'" in detail["ctx"]["expected"]:
        cause = f"unknown value {quote(given)}. {suggest(given, re.findall(r'[a-z_]{3,}', detail['ctx']['expected']))}"
    else:
        wanted = _EXPECTED.get(kind.removesuffix("_type").removesuffix("_parsing"))
        cause = f"must be {wanted}" if wanted else detail["msg"].replace("Input should", "must")
        if show_values:
            cause += f", not {quote(given)}"
    path = _path(location, data)
    return f"{path}: {cause}" if path else cause


def _path(location: tuple[int | str, ...], data: Any) -> str:
    """Format an error's location as a path such as `dashboards[sales].route`, naming list items where possible."""
    path = ""
    for step in location:
        if isinstance(step, str):
            data = data.get(step) if isinstance(data, dict) else None
            path += f".{step}"
        elif isinstance(data, list) and step < len(data):
            data = data[step]
            name = (data.get("slug") or data.get("name")) if isinstance(data, dict) else None
            path += f"[{name if isinstance(name, str) else step}]"
    return path.lstrip(".")


def _fields_of(annotation: Any) -> dict[str, Any]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
    if dataclasses.is_dataclass(annotation):
        return {field.name: field.type for field in dataclasses.fields(annotation)}
    return next(filter(None, map(_fields_of, typing.get_args(annotation))), {})


def _fields_at(model: Any, location: tuple[int | str, ...]) -> list[str]:
    for step in location:
        # A dictionary's key or a list's index is no field: it leads into the container's item type.
        if typing.get_origin(model) in (dict, tuple, list):
            model = next(filter(_fields_of, typing.get_args(model)), None)
        else:
            model = _fields_of(model).get(str(step))
    return [*_fields_of(model), *getattr(model, "INPUT_ONLY", ())]
