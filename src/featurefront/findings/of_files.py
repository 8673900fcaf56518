"""The kinds of finding that reading a file gives."""

from typing import Any

from featurefront.findings.kind import Kind
from featurefront.messages import counted, option

_WHY_LEFT_OUT = {
    "above": "above the table",
    "below": "below the table",
    "headings": "of headings below the header",
    "header": "repeating the header",
    "totals": "of totals, which sums the other rows",
    "malformed": "with the wrong number of fields or an unclosed quote",
}
_OTHER_CELLS = "Column {column!r} holds {holds} and {count:count other cell}: {cells} (first on {place})."
_LISTS = "Column {column!r} has cells such as {cell!r}, which were read as"


def _lines_left_out(count: int, unit: str, why: str, place: str, line: str, **_: Any) -> str:
    return f"Left out {counted(count, unit)} {_WHY_LEFT_OUT[why]} ({place}): {line}."


def _at_limits(limit: str, number: str) -> str:
    return f"To read {limit!r} as {number}, and so on, use {option('at_limits', True)}. " if limit else ""


def _keep_strays(column: str, holds: str, limit: str = "", number: str = "", **_: Any) -> str:
    if holds == "dates":
        return ""
    return f"{_at_limits(limit, number)}To read the column as levels, use {option('categorical', column)}."


def _declare_strays(cell: str, limit: str = "", number: str = "", **_: Any) -> str:
    return f"{_at_limits(limit, number)}If those cells are gaps, use {option('missing', cell)}."


def _mixed_percents(column: str, is_divided: bool, **_: Any) -> str:
    done = "those were divided by 100" if is_divided else "the sign was ignored"
    return f"Only some numbers in column {column!r} have a percent sign; {done}."


def _records(column: str, rows: int, is_even: bool, **_: Any) -> str:
    return f"Each {column!r} spans {'' if is_even else 'up to '}{rows:,} rows, of which one has the label."


KINDS: dict[str, Kind] = {
    # The file
    "option_ignored": Kind(
        "nothing",
        "The option {option} was ignored: it does not apply to the format of {file} ({format}).",
        when="A reading option does not apply to the file's format",
    ),
    "guessed_encoding": Kind(
        "read_as",
        "The file was read as Windows-1252.",
        f"If letters look wrong, name its encoding, such as {option('encoding', 'cp1250')}.",
        ["--encoding"],
        when="The text is not Unicode, and is taken for Windows-1252",
    ),
    "guessed_sheet": Kind(
        "read_as",
        "Read the sheet {sheet!r}, which is the fullest, and not {others:list}.",
        "To read another, use {others[0]:--sheet}.",
        ["--sheet"],
        when="A workbook has several sheets, and the fullest is taken",
    ),
    "merged_cells": Kind(
        "read_as",
        "Repeated the value of {count:count merged cell} in each of the rows that it spans.",
        when="A cell is merged down a column, and holds for each of its rows",
    ),
    "uncalculated_formulas": Kind(
        "stop",
        "The workbook never calculated {count:count formula} in {columns:list}, so their values are lost.",
        "Open the file in Excel and save it, or leave each such column out with --exclude.",
        ["--exclude"],
        when="Formulas in the table have no stored result",
    ),
    "matlab_transposed": Kind(
        "read_as",
        "X has a column for each value of Y, so its columns were read as rows.",
        when="A MATLAB `X` has a column for each label",
    ),
    "matlab_objects": Kind(
        "left_out",
        "No Y was found. The file's strings, tables and other MATLAB objects cannot be read.",
        "If Y is one, save it as cellstr(Y).",
        when="A MATLAB file has no `Y`, but objects that cannot be read",
    ),
    "row_weights": Kind(
        "read_as",
        "The rows' weights were read as the column {column!r}, before the last attribute.",
        when="An ARFF file weights its rows, which gives a column",
    ),
    # Its layout
    "one_column": Kind(
        "nothing",
        "Only one column was found.",
        f"If there are more, use an option like {option('delimiter', ':')}.",
        ["--delimiter"],
        when="The file has a single column",
    ),
    "fixed_width": Kind(
        "read_as",
        "The file was read as fixed-width text.",
        f"To split it at every blank, use {option('delimiter', 'space')}.",
        ["--delimiter"],
        when="The text is aligned, and splitting it at blanks gives uneven rows",
    ),
    "quoted_lines": Kind(
        "read_as",
        "A quoted cell runs over lines that look like rows (from {place}). They were read as one cell.",
        "If they are rows, remove the quotes.",
        when="A quoted cell runs over lines that look like rows",
    ),
    "lines_left_out": Kind(
        "left_out",
        _lines_left_out,
        when="Titles, notes, totals or repeated headers surround the table, or bad lines are skipped",
    ),
    "guessed_header": Kind(
        "read_as",
        "{place} ({line}) was taken for {taken_for}.",
        lambda taken_for, **_: f"If that is wrong, use {option('header', taken_for == 'data')}.",
        ["--header", "--no-header"],
        when="The first row may be names or data, and the likelier is taken",
    ),
    "row_labels": Kind(
        "read_as",
        "The header is one field short, as R writes it: the first column was taken for row labels.",
        when="The header is one field short, as R writes it",
    ),
    "row_numbers": Kind(
        "left_out",
        "The first column has no name and holds row numbers, so it was left out.",
        when="The first column has no name and numbers the rows",
    ),
    "renamed_columns": Kind(
        "read_as",
        "Columns with an empty or repeated name were named {columns:list}.",
        when="Column names are empty or repeated, and get new ones",
    ),
    "samples_in_columns": Kind(
        "nothing",
        "The table may have its samples in columns, and a row for each feature, such as {cell!r}.",
        f"If so, use {option('transpose', True)}.",
        ["--transpose"],
        when="The table looks as if it had its samples in columns",
    ),
    "target_is_a_sample": Kind(
        "stop",
        "The target {column!r} was given by its position, and may be one sample of a turned table.",
        "Give --transpose, or else --no-transpose.",
        ["--transpose", "--no-transpose"],
        when="The table seems to have its samples in columns, and its target is given by position",
    ),
    "target_absent": Kind(
        "read_as",
        "With no header and one column fewer than in training, the target ({column}) was taken as absent.",
        when="New rows have no header and one column fewer than in training",
    ),
    # Its cells
    "two_decimal_marks": Kind(
        "read_as",
        "The table has both decimal points and decimal commas, such as {cell!r} (in {columns:list}). Both "
        "were read as decimal marks.",
        when="The table has decimal points and decimal commas",
    ),
    "other_decimal_mark": Kind(
        "read_as",
        "The decimal mark was given as {given!r}, but some numbers have the other one, such as {cell!r} (in "
        "{columns:list}). Those were read as decimals, but any like '1{other}234' as thousands.",
        when="Some numbers have the other decimal mark than the given one",
    ),
    "strays_as_gaps": Kind(
        "read_as",
        _OTHER_CELLS + " Those were read as gaps.",
        _keep_strays,
        ["--at-limits", "--categorical"],
        when="A few cells among numbers or dates are neither, and become gaps",
    ),
    "strays_as_levels": Kind(
        "read_as",
        _OTHER_CELLS + " It was read as levels.",
        _declare_strays,
        ["--at-limits", "--missing"],
        when="A column of numbers has so many words that it becomes levels",
    ),
    "at_limits": Kind(
        "read_as",
        "Column {column!r} has {count:count cell} beyond a limit ({cells}), read as the limit itself.",
        f"To switch that off, use {option('at_limits', False)}.",
        ["--no-at-limits"],
        when="Cells such as `<5` stand among numbers, and become the limit",
    ),
    "labelled_gaps": Kind(
        "read_as",
        "In column {column!r}, codes labelled {labels:list} were read as gaps.",
        "To keep them, use {labels[0]:--not-missing}.",
        ["--not-missing"],
        when="A code's label says that it is a gap",
    ),
    "lists_of_answers": Kind(
        "read_as",
        _LISTS + " lists of answers, with a level for each combination.",
        lambda is_open, **_: f"If they are decimals, use {option('decimal', ',')}." if is_open else "",
        ["--decimal"],
        when="Cells such as `1,3` list codes, and each combination becomes a level",
    ),
    "answers_as_decimals": Kind(
        "read_as",
        _LISTS + " decimals.",
        "If they list answers, use {column:--categorical}.",
        ["--categorical"],
        when="Cells such as `1,3` stand beside decimal commas, and become decimals",
    ),
    "mixed_currencies": Kind(
        "stop",
        "Column {column!r} mixes the currencies {signs:list}, whose amounts cannot be compared.",
        "Convert them to one, or leave the column out with --exclude {column:shell}.",
        ["--exclude"],
        when="A column has amounts in several currencies",
    ),
    "mixed_percents": Kind(
        "read_as", _mixed_percents, when="Only some numbers have a percent sign, and all are put on one scale"
    ),
    "mixed_dates": Kind(
        "read_as",
        "Column {column!r} holds dates in two spellings, such as {date!r} and the number {number!r}. It was "
        "read as text.",
        "To use it, write them all one way.",
        when="A column has dates as text and as day numbers, and stays text",
    ),
    "unknown_date_format": Kind(
        "read_as",
        "The date format {pattern!r} is not known, so column {column!r} was read as levels.",
        when="An ARFF date format is not known, and the column becomes levels",
    ),
    "merged_spellings": Kind(
        "read_as",
        "In column {column!r}, spellings that differ only in letter case, spacing or a final period were "
        "read as one level: {cells}.",
        when="Levels differ only in case, spacing or a final period, and become one",
    ),
    "undeclared_levels": Kind(
        "read_as",
        "Column {column!r} holds {count:count value} that its @attribute line lacks: {cells}. Each was read "
        "as a level.",
        "If one is a gap, declare it with --missing.",
        ["--missing"],
        when="An ARFF value is not among those that its attribute declares",
    ),
    # Its outcome
    "ticked_outcome": Kind(
        "read_as",
        "{column!r} holds only {tick!r} and blanks, so a blank was taken for unticked.",
        when="The target or the event is a tick or a blank",
    ),
    "unlabelled_rows": Kind(
        "left_out",
        "Left out {count:count row} with no label in the target {column!r}.",
        when="Rows have no value in the target",
    ),
    "unknown_events": Kind(
        "left_out",
        "Left out {count:count row} with no value in the event {column!r}.",
        when="Rows have no value in the event",
    ),
    "records_span_rows": Kind(
        "nothing",
        _records,
        "Join them into one row, or repeat the label in each and give --group {column:shell}.",
        ["--group"],
        when="Each record spans several rows, and only the one with the label is used",
    ),
    "event_values": Kind(
        "read_as",
        "Took the values of {column!r} so: {cells}.",
        "--censored VALUE makes another value censoring.",
        ["--censored"],
        when="The event column has values besides the event and one for censoring",
    ),
    "no_censoring": Kind(
        "stop",
        "It is not plain which values of {column!r} mark a censored row: it has {cells}.",
        "Name them with --censored VALUE (in Python, code the causes as numbers, with 0 for censoring). Any "
        "other than the event then competes with it.",
        ["--censored"],
        when="No value of the event column is plainly censoring, or one may or may not be",
    ),
}
