"""Column names: making them unique, and finding the one that a user means."""

from collections.abc import Iterable, Sequence

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, counted, listed, suggestion


def find_column(names: Iterable[str], reference: str | int) -> str:
    """The column meant by a name, a position counted from 1, `first` or `last`. A name wins.

    >>> [find_column(["age", "1", "class"], reference) for reference in ("1", 3, "first")]
    ['1', 'class', 'age']
    """
    known = list(names)
    typed = str(reference)
    tidy = " ".join(typed.split())
    for name in (typed, tidy):
        if name in known:
            return name
    if known and tidy.lower() in ("first", "last"):
        return known[0 if tidy.lower() == "first" else -1]
    if tidy.removeprefix("-").isdecimal():
        if 1 <= int(tidy) <= len(known):
            return known[int(tidy) - 1]
        raise InputError(
            f"There is no column {tidy}: the table has {counted(len(known), 'column')}, counted from 1."
        )
    raise InputError(
        f"There is no column {typed!r}.{suggestion(tidy, known)} The columns are {listed(known)}."
    )


def unique_names(header: Sequence[str]) -> list[str]:
    """Name an unnamed column by its position, and number the repeats of a name."""
    written = [" ".join(cell.split()) for cell in header]
    taken = set(written)
    seen = {""}
    copies: dict[str, int] = {}
    names, renamed = [], []
    for position, cell in enumerate(written, start=1):
        name = stem = cell or str(position)
        if cell in seen:
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}_{copies[stem]}"
            taken.add(name)
            renamed.append(name)
        seen.add(cell)
        names.append(name)
    if renamed and any(written):
        notify(Finding("renamed_columns", tuple(renamed)))
    return names
