"""Lets several commands share a set of options, declared once as a dataclass."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees each field of a dataclass parameter as an option of its own."""
    groups, parameters = {}, []
    for parameter in inspect.signature(command).parameters.values():
        if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += [
                inspect.Parameter(field.name, parameter.KEYWORD_ONLY, default=field.default, annotation=field.type)
                for field in dataclasses.fields(parameter.annotation)
            ]
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in dataclasses.fields(group)})
        command(**values)

    regrouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return regrouped


def as_arguments(*groups: Any) -> list[str]:
    """The flags that would set these groups again. Each field must be named as its flag is."""
    arguments = []
    for group in groups:
        for field in dataclasses.fields(group):
            value, flag = getattr(group, field.name), "--" + field.name.rstrip("_").replace("_", "-")
            if value is True and field.default is not True:
                arguments.append(flag)
            elif value is False and field.default is not False:
                arguments.append(f"--no-{flag[2:]}")
            elif value != field.default:
                arguments += [
                    word for item in (value if isinstance(value, list) else [value]) for word in (flag, str(item))
                ]
    return arguments
