"""Lets several commands share a set of options, declared once as a dataclass."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any

Command = Callable[..., None]


def with_groups(command: Command, unread: Collection[str] = ()) -> Command:
    """Have Typer see each field of a dataclass parameter as an option of its own."""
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
    parameters = [parameter for parameter in parameters if parameter.name not in unread]

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            given = [field.name for field in dataclasses.fields(group) if field.name not in unread]
            values[name] = group(**{option: values.pop(option) for option in given})
        command(**values)

    regrouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return regrouped


def with_groups_less(*unread: str) -> Callable[[Command], Command]:
    """`with_groups` for a command that has no use for these options of its groups, and so does not take them."""
    return functools.partial(with_groups, unread=unread)


def flags_given(*groups: Any) -> dict[str, Any]:
    """The options of these groups that are not at their defaults."""
    return {
        field.name: getattr(group, field.name)
        for group in groups
        for field in dataclasses.fields(group)
        if getattr(group, field.name) != field.default
    }
