"""Lets several commands share a set of options, declared once as a dataclass."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, get_args

from navcheck.reports.terminal import say

Command = Callable[..., None]


def _hidden(parameter: inspect.Parameter) -> inspect.Parameter:
    value_type, option = get_args(parameter.annotation)
    option = copy.copy(option)
    option.hidden = True
    return parameter.replace(annotation=Annotated[value_type, option])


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
    defaults = {parameter.name: parameter.default for parameter in parameters}
    parameters = [_hidden(parameter) if parameter.name in unread else parameter for parameter in parameters]

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        for name in unread:
            if values[name] != defaults[name]:
                flag = name.rstrip("_").replace("_", "-")
                say(f"Warning: --{flag} has no effect on {command.__name__}, and was ignored.", err=True)
                values[name] = defaults[name]
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in dataclasses.fields(group)})
        command(**values)

    regrouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return regrouped


def with_groups_less(*unread: str) -> Callable[[Command], Command]:
    """`with_groups` for a command that never reads these options: they leave its help, and warn when given."""
    return functools.partial(with_groups, unread=unread)


def flags_given(*groups: Any) -> dict[str, Any]:
    """The options of these groups that are not at their defaults."""
    return {
        field.name: getattr(group, field.name)
        for group in groups
        for field in dataclasses.fields(group)
        if getattr(group, field.name) != field.default
    }
