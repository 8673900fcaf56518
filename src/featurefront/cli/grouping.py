"""Options that belong together, declared once as the parameters of a function."""

import inspect
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Annotated, Any, get_args

Command = Callable[..., None]

_TITLES = {
    "run": "The run",
    "subsets": "Constraints and costs",
    "search": "The search",
    "genetic": "The genetic algorithm",
    "scoring": "Scoring",
    "reading": "Reading the file",
}


def option_group(keyword: str, options: Callable[..., Any]) -> Callable[[Command], Command]:
    """A decorator that gives a command these options. It receives the function's result as `keyword`."""
    shared = dict(inspect.signature(options).parameters)
    for name, parameter in shared.items():
        kind, option = get_args(parameter.annotation)
        option = copy(option)
        option.rich_help_panel = _TITLES[keyword]
        shared[name] = parameter.replace(annotation=Annotated[kind, option])

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**arguments: Any) -> None:
            group = options(**{name: arguments.pop(name) for name in shared})
            command(**arguments, **{keyword: group})

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for parameter in (shared.values() if own.name == keyword else [own])
        ]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return decorate
