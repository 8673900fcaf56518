"""The kinds of finding that the audit gives about a table."""

import shlex
from typing import Any

from featurefront.findings.kind import Kind, worded
from featurefront.messages import counted, listed, option

_SURVIVAL = "(in Python, ParetoSurvival)"
_AS_A_FEATURE = "--keep has it used as a feature."
_TO_NUMERIC = "convert it with pandas.to_numeric(column, errors='coerce')"
_TEXTS = {  # what a column of text holds, and what makes numbers of it
    "limits": ("numbers and limits such as {cells}", "give read_table at_limits=True"),
    "units": ("quantities such as {cells}", "remove the units and signs"),
    "numbers": ("numbers as text", _TO_NUMERIC),
    "strays": (
        "mostly numbers, but also {cells}",
        f"correct those cells, or {_TO_NUMERIC}, which makes them gaps",
    ),
}


def _set_aside(noun: str, can_be_kept: bool = True) -> Kind:
    statement = "Set aside {columns:count " + noun + "}: {columns:list}."
    return Kind("set_aside", statement, _keep, ["--keep"]) if can_be_kept else Kind("set_aside", statement)


def _keep(columns: list[str], **_: Any) -> str:
    which = "it" if len(columns) == 1 else "one"
    return f"To have {which} used, in every subset, give {option('keep', columns)}."


def _only_unlabelled(columns: list[str], **_: Any) -> str:
    verb = "has" if len(columns) == 1 else "have"
    return f"{listed(columns)} {verb} values only in rows with no label, and so cannot be used."


def _group_people(column: str, has_groups: bool, **_: Any) -> str:
    if has_groups:
        return _AS_A_FEATURE
    return (
        "Unless each person's rows stay together, the estimate flatters: give "
        f"--group {shlex.quote(column)} (in Python, groups=). {_AS_A_FEATURE}"
    )


def _repeats(count: int) -> str:
    rows = counted(count, "row repeats", "rows repeat")
    return f"{rows} an earlier one exactly, which is more than chance explains."


def _leak(columns: list[str], by_gaps: bool, **_: Any) -> str:
    several = f"Each of {len(columns):,} columns ({listed(columns)})"
    subject = f"Column {columns[0]!r}" if len(columns) == 1 else several
    return f"{subject} alone gives the target away{', by which rows have a gap' if by_gaps else ''}."


def _missing(column: str, value: object) -> str:
    return f"--missing {shlex.quote(f'{column}={value}')}"


def _declare_gap(column: str, value: object, **_: Any) -> str:
    return (
        f"If so, declare it for each column, as in {_missing(column, value)} (in Python, read_table's "
        f"missing={ {column: [value]} }, or replace it with NaN)."
    )


def _gaps_in_target(column: str, values: list[Any], **_: Any) -> str:
    return f"In the target {column!r}, {' and '.join(map(repr, values))} may stand for a gap."


def _declare_target_gaps(column: str, values: list[Any], rows_left: int, classes_left: int, **_: Any) -> str:
    flags = " ".join(_missing(column, value) for value in values)
    classes = f" in {classes_left:,} classes" if classes_left else ""
    return (
        f"If so, give {flags} (in Python, leave those rows out), which leaves "
        f"{counted(rows_left, 'row')}{classes}."
    )


def _numbers_as_text(**values: Any) -> str:
    holds = _TEXTS[values["holds"]][0]
    return worded("Column {column!r} holds " + holds + ", so it is used as categories.", values)


def _far_cell(columns: list[str], cell: str, **_: Any) -> str:
    others = f" So it is with {listed(columns[1:], 3)}." if columns[1:] else ""
    return (
        f"In {columns[0]!r} the value {cell} lies so far out that scaling flattens the rest, and the column "
        f"may be dropped for that alone.{others}"
    )


KINDS: dict[str, Kind] = {
    # Columns that are set aside
    "empty_column": _set_aside("empty column", can_be_kept=False),
    "constant_column": _set_aside("constant column", can_be_kept=False),
    "identifier": _set_aside("identifier"),
    "free_text": _set_aside("free-text column"),
    "date_column": _set_aside("date column"),
    "form_status": _set_aside("form status column"),
    "only_in_unlabelled_rows": Kind("set_aside", _only_unlabelled),
    "repeated_identifier": Kind(
        "set_aside",
        "Set aside {column!r}, which looks like the identifier of a person on several rows.",
        _group_people,
        ["--group", "--keep"],
    ),
    "sampling_weight": Kind(
        "set_aside",
        "Set aside {column!r}, which looks like a sampling weight.",
        "If so, give fit --weight {column:shell} (in Python, sample_weight=). " + _AS_A_FEATURE,
        ["--weight", "--keep"],
    ),
    "follow_up_time": Kind(
        "set_aside",
        "Set aside {column!r}, which looks like follow-up time, which is known only with the outcome.",
        "To model the time to the event, give fit --target {column:shell} --event {target:shell} "
        f"{_SURVIVAL}. {_AS_A_FEATURE}",
        ["--event", "--keep"],
    ),
    "event_column": Kind(
        "set_aside",
        "Set aside {column!r}, which looks like the event that ends the time {target:shell}, which is then "
        "censored.",
        "To model that, give fit --target {target:shell} --event {column:shell} "
        f"{_SURVIVAL}. {_AS_A_FEATURE}",
        ["--event", "--keep"],
    ),
    # Columns that stay in use
    "tick_boxes": Kind(
        "read_as",
        "Took a blank for unticked in {columns:count column} of one value or none: {columns:list}.",
        "If those blanks are gaps, leave such a column out with {columns:--exclude}.",
        ["--exclude"],
    ),
    "unopened_form": Kind(
        "nothing",
        "No box of {columns:list} is ticked in the {count:count row} where {status!r} marks the form as "
        "incomplete, so those zeros may be gaps.",
        "If so, empty those cells, or leave each box out, as with {columns:--exclude}.",
        ["--exclude"],
    ),
    "leak": Kind(
        "nothing",
        _leak,
        "If such a column is derived from the outcome or recorded after it, that is a leak: leave it out "
        "with {columns:--exclude}.",
        ["--exclude"],
    ),
    "disguised_gap": Kind(
        "nothing",
        "{value!r} may be a disguised gap in {count:count cell} of {columns:list}.",
        _declare_gap,
        ["--missing"],
    ),
    "more_disguised_gaps": Kind(
        "nothing",
        "The values {values:list} may be disguised gaps too, in {columns:list}.",
        "See --missing.",
        ["--missing"],
    ),
    "numbers_as_text": Kind(
        "nothing", _numbers_as_text, lambda holds, **_: f"To use it as numbers, {_TEXTS[holds][1]}."
    ),
    "more_numbers_as_text": Kind(
        "nothing", "{columns:count more column} of mostly numbers, used as categories: {columns:list}."
    ),
    "spread_like_codes": Kind(
        "nothing",
        "The numbers in {columns:list} are spread like identifiers, and not like measurements.",
        "If they name the rows, give {columns:--exclude}.",
        ["--exclude"],
    ),
    "far_cell": Kind(
        "nothing", _far_cell, f"Correct it, or give {option('scaler', 'robust')}.", ["--scaler"]
    ),
    "infinite_values": Kind(
        "nothing",
        "A search will refuse the infinite values in {columns:list}.",
        "To read them as gaps, use --missing inf and --missing -inf.",
        ["--missing"],
    ),
    # Rows
    "repeated_rows": Kind(
        "grouped",
        lambda count, **_: f"{_repeats(count)} Each is kept with its copies, on one side of every split.",
    ),
    "repeats_across_splits": Kind(
        "nothing",
        lambda count, **_: f"{_repeats(count)} Unless cv keeps them together, every score flatters.",
    ),
    "row_of_totals": Kind(
        "nothing", "The {which} row is the sum of the others, so it looks like totals.", "If so, remove it."
    ),
    "index_in_other_order": Kind(
        "nothing",
        "X and {argument} have the same index in another order, but rows are paired by position.",
        "To pair them by index, pass {argument}.loc[X.index]; if position is right, {argument}.to_numpy().",
    ),
    # The target
    "gap_in_target": Kind("nothing", _gaps_in_target, _declare_target_gaps, ["--missing"]),
    "numbers_as_classes": Kind(
        "read_as",
        "The target {column!r} has {count:,} different numbers, and each was taken as a class.",
        "If it is a count or a measurement, use fit (in Python, ParetoRegressor), or a regressor as the "
        "estimator. If not, declare it categorical.",
    ),
    "rare_class": Kind(
        "nothing",
        "The class {rarest!r} is rare, with {count:count row}, and accuracy hardly sees it. The majority "
        "baseline, always answering {commonest!r}, has an error of {baseline_error:.3f}.",
        "The scoring 'balanced_accuracy' weighs all classes equally.",
    ),
    "wild_target": Kind(
        "adjusted",
        "The target {column!r} has {cells}, far from all other values. The model takes them as the nearest "
        "of those ({range}).",
        "Check them: the metrics count them in full.",
    ),
    "unusable_target": Kind("nothing", "A search will refuse this target. {refusal}"),
}
