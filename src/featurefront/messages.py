"""One error type for bad input, one warning type for notices, and the parts of their sentences."""

import shlex
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """A table, file or option that cannot be used. The message names the cause."""

    finding: Any = None  # if it is a stop, which `accept` can pass


class Notice(UserWarning):
    """Something that was done to the input, or that the user should know about it.

    Attributes
    ----------
    finding : Finding
        The same as data: its `code`, `columns` and `facts`, the `action` taken, and the options that are
        its `remedy`.
    """

    finding: Any = None


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "row"), counted(1200, "class", "classes")
    ('1 row', '1,200 classes')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items, which also escapes any control characters in them.

    >>> listed("abc", most=2)
    "'a', 'b' and 1 more"
    """
    texts = [str(item) for item in items]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def option(name: str, value: object) -> str:
    """An option as both kinds of user type it. Of a list, the first item is the example.

    >>> option("decimal", ","), option("header", False)
    ("--decimal ',' (in Python, decimal=',')", '--no-header (in Python, header=False)')
    >>> option("exclude", ["seen on", "ward"])
    "--exclude 'seen on' (in Python, exclude=['seen on'])"
    """
    flag = name.replace("_", "-")
    if isinstance(value, list):
        typed, value = f"--{flag} {shlex.quote(value[0])}", value[:1]
    elif isinstance(value, bool):
        typed = f"--{flag}" if value else f"--no-{flag}"
    else:
        typed = f"--{flag} {_for_a_shell(value)}"
    return f"{typed} (in Python, {name}={value!r})"


def _for_a_shell(value: object) -> str:
    """Python's own spelling, wherever a shell reads that alike."""
    return shlex.quote(value) if isinstance(value, str) and "'" in value else repr(value)


def suggestion(typed: object, known: Iterable[str]) -> str:
    """A closing sentence with the nearest known name, or nothing."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(str(typed).casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""


def as_list(items: Any) -> list[Any]:
    """A lone value counts as a list of one."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    known = list(choices)
    if not isinstance(value, str) or value not in known:
        allowed = listed(known, most=len(known))
        raise InputError(f"{name} must be one of {allowed}; got {value!r}.{suggestion(value, known)}")


def check_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}; got {value!r}.")
