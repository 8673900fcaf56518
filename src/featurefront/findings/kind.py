"""What all the findings of one code share: what was done, what would change that, and the words."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any, Literal, NamedTuple

from featurefront.messages import counted, listed, option

# The product notes a finding ("nothing"), stops at it, or acts on it in one of the other ways.
Action = Literal["nothing", "stop", "read_as", "left_out", "set_aside", "grouped", "adjusted"]
Wording = str | Callable[..., str]


class Kind(NamedTuple):
    """A wording is a template or, where the sentence varies, a function of keyword arguments.

    Both are given a finding's facts, its quotations, its `columns` and the first of them as `column`.
    """

    action: Action
    statement: Wording  # what was found, and what was done about it
    remedy: Wording = ""  # for a reader who can run the product again
    options: Sequence[str] = ()  # those that the remedy may name
    when: str = ""  # for the manual: what is found, and then what is done


def worded(wording: Wording, values: Mapping[str, Any]) -> str:
    """Beside Python's own formats, a template has these four.

    >>> worded("{x:list}; {x:count row}; {y:shell}; {x:--keep}", {"x": ["a", "b"], "y": "c d"})
    "'a', 'b'; 2 rows; 'c d'; --keep a (in Python, keep=['a'])"
    """
    return _Template().vformat(wording, (), values) if isinstance(wording, str) else wording(**values)


class _Template(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "list":
            return listed(value)
        if format_spec == "shell":
            return shlex.quote(value)
        if format_spec.startswith("count "):
            return counted(
                value if isinstance(value, int) else len(value), format_spec.removeprefix("count ")
            )
        if format_spec.startswith("--"):
            return option(format_spec.removeprefix("--").replace("-", "_"), value)
        # A figure that was not finite is held as text.
        return value if isinstance(value, str) else format(value, format_spec)
