"""The options with which every command reads a table."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from featurefront.cli.grouping import option_group
from featurefront.findings.finding import Finding
from featurefront.findings.notices import noticing, notify
from featurefront.messages import InputError

if TYPE_CHECKING:
    from featurefront.reading import Table

Reading = dict[str, Any]
TARGET_HELP = "The column to predict: a name, a position counted from 1, first or last."
Training = Annotated[
    Path | None,
    Option(metavar="FILE", help="Where the run's training file is now, if it is needed.", readable=False),
]


def reading_options(
    sheet: Annotated[
        str | None,
        Option(metavar="NAME", help="A workbook's sheet, or its position.  [default: the fullest]"),
    ] = None,
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether a row names the columns.  [default: detect]"),
    ] = None,
    delimiter: Annotated[
        str | None, Option(help="A character, or comma, semicolon, tab, pipe or space.  [default: detect]")
    ] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark, . or ,  [default: detect]")] = None,
    encoding: Annotated[str | None, Option(help="The text encoding.  [default: detect]")] = None,
    missing: Annotated[
        list[str] | None, Option(metavar="[COLUMN=]VALUE", help="One more spelling of a gap. Repeatable.")
    ] = None,
    not_missing: Annotated[
        list[str] | None,
        Option(metavar="[COLUMN=]VALUE", help="A default spelling of a gap to switch off. Repeatable."),
    ] = None,
    categorical: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Read a coded column as levels. Repeatable.")
    ] = None,
    skip_bad_lines: Annotated[
        bool, Option("--skip-bad-lines", help="Leave out lines that do not fit the table.")
    ] = False,
    transpose: Annotated[
        bool | None, Option("--transpose/--no-transpose", help="The file has its samples in columns.")
    ] = None,
    at_limits: Annotated[
        bool | None,
        Option("--at-limits/--no-at-limits", help="Read <5 and >9 as 5 and 9.  [default: on]"),
    ] = None,
) -> Reading:
    return {**locals(), "missing": _by_column(missing), "not_missing": _by_column(not_missing)}


def _by_column(declarations: list[str] | None) -> dict[str, list[str]]:
    """
    >>> _by_column(["-999", "Insulin=0", "a=b=unknown"])
    {'*': ['-999'], 'Insulin': ['0'], 'a=b': ['unknown']}
    """
    spellings = defaultdict(list)
    for declaration in declarations or []:
        column, _, spelling = declaration.rpartition("=")
        spellings[column or "*"].append(spelling)
    return dict(spellings)


def for_training(reading: Reading) -> Reading:
    """New rows follow their run instead."""
    return reading | {"at_limits": reading["at_limits"] is not False}


reads_tables = option_group("reading", reading_options)


def read(file: Path, reading: Reading, target: str | None = None) -> "Table":
    from featurefront.reading import ReadOptions, find_column
    from featurefront.reading.load import open_table, settle_table

    with noticing() as findings:
        contents = open_table(file, options := ReadOptions(**reading))
    if target is not None:
        try:
            find_column(contents.names, target)
        except InputError:
            if target.isdecimal() or not contents.names_a_row(target):
                raise
            remedy = "Leave out" if options.transpose else "If the samples are in columns, give"
            raise InputError(
                f"There is no column {target!r}, but a row has that name. {remedy} --transpose."
            ) from None
        looks_turned = any(each.code == "samples_in_columns" for each in findings)
        if looks_turned and target not in contents.names:
            notify(Finding("target_is_a_sample", (find_column(contents.names, target),)))
    return settle_table(contents, options)
