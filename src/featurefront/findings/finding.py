"""One thing that was found out about a table or a run."""

import json
from typing import Any

import msgspec
from msgspec.structs import force_setattr, replace

from featurefront.findings.catalog import KINDS

WITHHELD = "[withheld]"


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    """Its `code` names its kind, which supplies `action` and `remedy`. It is a stored format.

    >>> msgspec.to_builtins(Finding("constant_column", ("site",)))
    {'code': 'constant_column', 'columns': ('site',), 'action': 'set_aside'}
    """

    code: str
    columns: tuple[str, ...] = ()
    facts: dict[str, Any] = {}  # counts and figures, and codes or levels that many rows share
    quoted: dict[str, str] = {}  # text from single cells or whole lines, which may be one person's
    action: str = ""  # what was done
    remedy: tuple[str, ...] = ()  # the options that would change that
    source: str = ""  # which table, where a command has several

    def __post_init__(self) -> None:
        force_setattr(self, "columns", tuple(map(str, self.columns)))
        # As JSON holds them, so that a finding equals the one that is read back.
        text = json.dumps(self.facts, default=_plain)
        force_setattr(self, "facts", json.loads(text, parse_constant=str))
        if not self.action and (kind := KINDS.get(self.code)):
            force_setattr(self, "action", kind.action)
            force_setattr(self, "remedy", tuple(kind.options))

    def unquoted(self) -> "Finding":
        """As a file may hold it. Only the terminal and Python's warnings quote a cell."""
        return replace(self, quoted={name: text and WITHHELD for name, text in self.quoted.items()})


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's; a class that JSON cannot hold, such as a date, as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
