"""A finding, and what a kind of finding must say."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    """Its `code` names its kind. It is a stored format."""

    code: str
    columns: tuple[str, ...] = ()
    facts: dict[str, Any] = {}  # counts and figures, and codes or levels that many rows share


class Words(NamedTuple):
    statement: str  # what was found, and what was done about it
    remedy: str = ""  # for a reader who can run the product again


Wording = Callable[[Finding], Words]
