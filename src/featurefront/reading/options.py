"""What a user can say about a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from featurefront.messages import InputError, as_list, check_choice
from featurefront.reading.names import find_column

Spellings = Iterable[str | float] | Mapping[Any, Iterable[str | float] | float] | float | None
Columns = Iterable[str | int] | int | None

DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of `read_table`. Whatever is None is worked out from the file."""

    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: Spellings = None
    not_missing: Spellings = None
    categorical: Columns = None
    skip_bad_lines: bool = False
    sheet: str | int | None = None
    transpose: bool | None = None
    at_limits: bool | None = None
    inherited: Mapping[str, Mapping[str, Any]] | None = None  # an earlier table's `declarations()`
    expects_header: bool = False  # as that table had, unless `header` says otherwise

    def __post_init__(self) -> None:
        # pandas' header=0 means that there is a header, so a number must not pass for False.
        if not isinstance(self.header, bool | None):
            raise InputError(f"header must be True, False or None; got {self.header!r}.")
        if self.decimal is not None:
            check_choice("decimal", self.decimal, ".,")
        character = self.delimiter_character
        if character is not None and (len(character) != 1 or character in '"\r\n'):
            raise InputError(
                "delimiter must be one character, or comma, semicolon, tab, pipe or space; "
                f"got {self.delimiter!r}."
            )

    @property
    def delimiter_character(self) -> str | None:
        if self.delimiter is None:
            return None
        return DELIMITER_NAMES.get(str(self.delimiter).lower(), str(self.delimiter))


def spellings_by_column(spellings: Spellings, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """
    >>> spellings_by_column({"*": ["x"], "last": 0}, ["a", "b"])
    {'a': ('x',), 'b': ('x', '0')}
    """
    given = spellings if isinstance(spellings, Mapping) else {"*": spellings}
    texts = {key: tuple(str(item).strip() for item in as_list(items)) for key, items in given.items()}
    by_column = dict.fromkeys(names, texts.pop("*", ()))
    for reference, own in texts.items():
        by_column[find_column(names, reference)] += own
    return by_column
