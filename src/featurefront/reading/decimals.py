"""Which decimal mark each column uses."""

from collections import Counter

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, option
from featurefront.reading.answers import may_hold_answers
from featurefront.reading.contents import Column, Contents, Plain
from featurefront.reading.declarations import Declaration
from featurefront.reading.numerals import (
    OTHER_MARK,
    is_ambiguous,
    is_number,
    parse_number,
    proven_marks,
)


def decimal_marks(
    contents: Contents,
    given: str | None,
    names: list[str],
    plain: dict[str, Plain],
    declared: dict[str, Declaration],
) -> dict[str, str]:
    """A column's own cells decide; failing that, the other columns; failing that, the user must."""
    proofs = {
        name: plain[name].proofs if name in plain else _proofs(_written(contents, name), declared[name])
        for name in names
    }
    unproven = [name for name in names if not proofs[name] and name not in plain]
    if len(names) < len(contents.names) and any(
        any(map(is_ambiguous, set(_written(contents, name).cells))) for name in unproven
    ):
        proofs |= {
            name: _proofs(_written(contents, name), declared[name])
            for name in contents.names
            if name not in proofs
        }
    if given:
        _report_contradiction(proofs, given)
        return dict.fromkeys(proofs, given)
    votes = Counter(mark for marks in proofs.values() for mark in marks)
    usual = max(".,", key=votes.__getitem__)
    # Where decimal commas are the custom, spreadsheets delimit with semicolons or tabs.
    favours_points = contents.how.get("delimiter") not in (";", "\t")
    for name in [name for name in names if name not in plain]:
        marks = set(proofs[name] or votes)
        if len(marks) != 1 or (favours_points and not proofs[name] and marks == {","}):
            _refuse_ambiguous(_written(contents, name), trust_points=favours_points and "," not in marks)
    if len(votes) == 2:
        rare = min(",.", key=votes.__getitem__)
        names = [name for name, own in proofs.items() if rare in own]
        notify(Finding("two_decimal_marks", tuple(names), quoted={"cell": proofs[names[0]][rare]}))
    return {name: next(iter(own), usual) for name, own in proofs.items()}


def _written(contents: Contents, name: str) -> Column:
    column = contents.column(name)
    return column.typed_by_hand() if isinstance(column, Column) else Column(name, [], str)


def _proofs(column: Column, said: Declaration) -> dict[str, str]:
    marks = proven_marks(column.cells)
    if "," in marks and may_hold_answers(column, said):
        return {}
    return marks if marks and _has_mostly_numbers(column.cells) else {}


def _report_contradiction(proofs: dict[str, dict[str, str]], given: str) -> None:
    other = OTHER_MARK[given]
    if names := [name for name, own in proofs.items() if other in own]:
        quoted = {"cell": proofs[names[0]][other]}
        notify(Finding("other_decimal_mark", tuple(names), {"given": given, "other": other}, quoted))


def _has_mostly_numbers(cells: list[str]) -> bool:
    distinct = list(dict.fromkeys(cells[:200]))
    return len(distinct) <= 3 or sum(map(is_number, distinct)) * 2 >= len(distinct)


def _refuse_ambiguous(column: Column, trust_points: bool) -> None:
    cells = column.cells
    doubtful = (cell for cell in cells if ("," in cell or not trust_points) and is_ambiguous(cell))
    if (cell := next(doubtful, None)) and _has_mostly_numbers(cells):
        raise InputError(
            f"{column.place(cells.index(cell)).capitalize()}, column {column.name!r}: {cell!r} may be "
            f"{parse_number(cell, '.'):g} or {parse_number(cell, ','):g}. Name the decimal mark: "
            f"{option('decimal', '.')} or {option('decimal', ',')}."
        )
