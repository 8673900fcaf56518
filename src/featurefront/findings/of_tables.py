"""The kinds of finding that the audit gives about a table."""

import shlex
from typing import Any

from featurefront.findings.kind import Kind, worded
from featurefront.messages import counted, listed, option

_SURVIVAL = "(in Python, ParetoSurvival)"
_AS_A_FEATURE = "If it is an ordinary predictor, give {columns:--allow}."
_TO_NUMERIC = "convert it with pandas.to_numeric(column, errors='coerce')"
_TEXTS = {  # what a column of text holds, and what makes numbers of it
    "limits": (
        "numbers and limits such as {cells}",
        "read the file with read_table, which takes the limits as numbers",
    ),
    "units": ("quantities such as {cells}", "remove the units and signs"),
    "numbers": ("numbers as text", _TO_NUMERIC),
    "strays": (
        "mostly numbers, but also {cells}",
        f"correct those cells, or {_TO_NUMERIC}, which makes them gaps",
    ),
}


def _set_aside(noun: str, when: str, can_be_used: bool = True) -> Kind:
    statement = "Set aside {columns:count " + noun + "}: {columns:list}."
    return Kind(
        "set_aside", statement, _allow if can_be_used else "", ["--allow"] if can_be_used else [], when
    )


def _allow(columns: list[str], **_: Any) -> str:
    return f"To make {'it' if len(columns) == 1 else 'one'} a candidate, give {option('allow', columns)}."


def _only_unlabelled(columns: list[str], **_: Any) -> str:
    verb = "has" if len(columns) == 1 else "have"
    return f"{listed(columns)} {verb} values only in rows with no label, and so cannot be used."


def _repeats(count: int) -> str:
    rows = counted(count, "row repeats", "rows repeat")
    return f"{rows} an earlier one exactly, which is more than chance explains."


def _leak(columns: list[str], **_: Any) -> str:
    several = f"Each of {len(columns):,} columns ({listed(columns)})"
    subject = f"Column {columns[0]!r}" if len(columns) == 1 else several
    return f"{subject} alone gives the target away. The figures hold only if it is known before the outcome."


def _missing(column: str, value: object) -> str:
    return f"--missing {shlex.quote(f'{column}={value}')}"


def _special_codes(codes: dict[str, list[float]], columns: list[str], count: int, **_: Any) -> str:
    values = ", ".join(
        f"{code:.11g}" for code in sorted({code for own in codes.values() for code in own})[:8]
    )
    if not count:
        return f"No cell has the special codes ({values}). In new rows they count as gaps."
    return (
        f"Special codes ({values}) fill {counted(count, 'cell')} of {listed(columns)}. They count as gaps, "
        "and an additive model gives each a value of its own."
    )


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


def _times_elsewhere(column: str, count: int, event: str, others: list[str], **_: Any) -> str:
    where = f"another column, {listed(others)}" if others else "another column, if anywhere"
    return (
        f"{column!r} is blank in {counted(count, 'row')}, and which those are follows {event!r}. Their times "
        f"are in {where}. Without those rows, every risk is biased."
    )


def _numbers_as_text(**values: Any) -> str:
    holds = _TEXTS[values["holds"]][0]
    others = f" So it is with {listed(values['columns'][1:])}." if values["columns"][1:] else ""
    words = "Column {column!r} holds " + holds + ", so each value is a category of its own."
    return worded(words, values) + others


def _settle_text(columns: list[str], holds: str, **_: Any) -> str:
    return (
        f"To use it as numbers, {_TEXTS[holds][1]}. For categories, give {option('allow', columns)}; to "
        "leave it out, --exclude."
    )


def _far_cell(columns: list[str], cell: str, **_: Any) -> str:
    others = f" So it is with {listed(columns[1:], 3)}." if columns[1:] else ""
    return (
        f"In {columns[0]!r} the value {cell} lies so far out that scaling flattens the rest, and the column "
        f"may be dropped for that alone.{others}"
    )


KINDS: dict[str, Kind] = {
    # Columns that are set aside
    "empty_column": _set_aside("empty column", can_be_used=False, when="A column has no values"),
    "constant_column": _set_aside("constant column", can_be_used=False, when="A column has one value"),
    "identifier": _set_aside("identifier", when="A column names the rows"),
    "free_text": _set_aside("free-text column", when="A column holds free text"),
    "date_column": _set_aside("date column", when="A column holds dates"),
    "form_status": _set_aside("form status column", when="A column is a form's status in a REDCap export"),
    "only_in_unlabelled_rows": Kind(
        "set_aside", _only_unlabelled, when="A column has values only in rows with no label"
    ),
    "repeated_identifier": _set_aside(
        "repeated identifier", when="A column names people, and the groups come from elsewhere"
    ),
    "weight_column": _set_aside(
        "weight column", when="A column looks like a sampling weight, and weights were given"
    ),
    "follow_up_time": Kind(
        "set_aside",
        "Set aside {column!r}, which looks like follow-up time, which is known only with the outcome.",
        "To model the time to the event, give fit --target {column:shell} --event {target:shell} "
        f"{_SURVIVAL}. {_AS_A_FEATURE}",
        ["--event", "--allow"],
        when="The target is an event, and a column is the time of follow-up",
    ),
    "restates_outcome": Kind(
        "set_aside",
        "Set aside {columns:count column} whose values or gaps restate the {what}: {columns:list}.",
        "If one is known before the outcome, give {columns:--allow}.",
        ["--allow"],
        when="A column's levels or gaps restate the outcome, the event or its time",
    ),
    # Columns that describe the rows
    "grouped_by_person": Kind(
        "grouped",
        "{column!r} names {count:,} people or other units, some on several rows. Each one's rows stay on one "
        "side of every split, and the column is no feature.",
        "To group by another column, give --group (in Python, groups=). " + _AS_A_FEATURE,
        ["--group", "--allow"],
        when="A column names people who have several rows",
    ),
    "people_across_splits": Kind(
        "stop",
        "{column!r} names {count:,} people or other units, and the given cv or order puts one's rows on both "
        "sides of a split. The scores then hold for these people only, not for new ones.",
        "Give cv a number of folds or a splitter such as GroupKFold, or leave out the order. "
        + _AS_A_FEATURE,
        ["--cv", "--order", "--allow"],
        when="The given `cv` or order cannot keep each person's rows together",
    ),
    "sampling_weight": Kind(
        "stop",
        "{column!r} looks like a sampling weight. Unweighted, the predictions are those of the sample, "
        "not of its population.",
        "To use it, give fit --weight {column:shell} (in Python, sample_weight=); to ignore it, "
        "{columns:--exclude}. " + _AS_A_FEATURE,
        ["--weight", "--exclude", "--allow"],
        when="A column looks like a sampling weight, and no weights were given",
    ),
    "weights_used": Kind(
        "read_as",
        "The rows are weighted by {column!r}.",
        "To ignore the weights, give {columns:--exclude}.",
        ["--exclude"],
        when="An ARFF file weights its rows, or `sample_weight` has a few values; `fit` uses them",
    ),
    "censored_time": Kind(
        "stop",
        "{column!r} looks like the event that ends the time {target!r}. Taken as a plain number, the time of "
        "a censored row is too short.",
        f"To model the time to the event, give fit --event {{column:shell}} {_SURVIVAL}. {_AS_A_FEATURE}",
        ["--event", "--allow"],
        when="The target is a time, a column is its event, and `--event` was not given",
    ),
    "late_entry": Kind(
        "stop",
        "{column!r} looks like the time at which a row came under observation: it never lies after "
        "{target!r}. Without that, a row counts as having been at risk from the time 0.",
        "Give fit --entry {column:shell} (in Python, a column 'entry' of y). If it grows during "
        "follow-up, give {columns:--exclude}; if it is known at the time 0, {columns:--allow}.",
        ["--entry", "--exclude", "--allow"],
        when="A column behaves like an entry time, and `--entry` was not given",
    ),
    "entry_column": Kind(
        "set_aside",
        "Set aside {columns:list}, which is the entry time.",
        when="A column of X is the entry time of y",
    ),
    # Columns that stay in use
    "tick_boxes": Kind(
        "read_as",
        "Took a blank for unticked in {columns:count column} of one value or none: {columns:list}.",
        "If those blanks are gaps, leave such a column out with {columns:--exclude}.",
        ["--exclude"],
        when="A column is one value or a blank, and the blank means unticked",
    ),
    "text_dates": Kind(
        "read_as",
        "The text in {column!r} was read as dates.",
        when="A column that was kept or allowed holds dates as text",
    ),
    "unclear_dates": Kind(
        "stop",
        "The order of day and month in {column!r} is not clear, so each date is a category of its own.",
        "Write them as 2024-01-31 (in Python, convert them with pandas.to_datetime).",
        when="Text dates that were kept or allowed fit both orders of day and month, or neither",
    ),
    "unopened_form": Kind(
        "nothing",
        "No box of {columns:list} is ticked in the {count:count row} where {status!r} marks the form as "
        "incomplete, so those zeros may be gaps.",
        "If so, empty those cells, or leave each box out, as with {columns:--exclude}.",
        ["--exclude"],
        when="No box of a form is ticked in the rows where it is incomplete",
    ),
    "leak": Kind(
        "nothing",
        _leak,
        "If such a column is derived from the outcome or recorded after it, that is a leak: leave it out "
        "with {columns:--exclude}.",
        ["--exclude"],
        when="One column alone decides the target. A model that uses it carries a caution",
    ),
    "special_codes": Kind(
        "read_as",
        _special_codes,
        "If they are measurements, give --code COLUMN=none (in Python, codes={{COLUMN: []}}).",
        ["--code"],
        when="Numbers such as -7 or 998 stand apart from a column's values, and are read as special codes",
    ),
    "disguised_gap": Kind(
        "nothing",
        "{value!r} may be a disguised gap in {count:count cell} of {columns:list}.",
        _declare_gap,
        ["--missing"],
        when="A value of a feature looks like a code for a gap",
    ),
    "more_disguised_gaps": Kind(
        "nothing",
        "The values {values:list} may be disguised gaps too, in {columns:list}.",
        "See --missing.",
        ["--missing"],
        when="More than three values look like codes for gaps",
    ),
    "numbers_as_text": Kind(
        "stop",
        _numbers_as_text,
        _settle_text,
        ["--allow", "--exclude", "--categorical"],
        when="A column of text is mostly numbers or quantities, with over 20 values",
    ),
    "numbers_as_levels": Kind(
        "nothing",
        "Used as categories, though mostly numbers: {columns:list}.",
        when="A column of text is mostly numbers, but has few values or was kept or allowed",
    ),
    "spread_like_codes": Kind(
        "nothing",
        "The numbers in {columns:list} are spread like identifiers, and not like measurements.",
        "If they name the rows, give {columns:--exclude}.",
        ["--exclude"],
        when="A column's numbers are spread like identifiers. A model that uses it carries a caution",
    ),
    "far_cell": Kind(
        "nothing",
        _far_cell,
        f"Correct it, or give {option('scaler', 'robust')}.",
        ["--scaler"],
        when="A few cells stretch a column's range a hundredfold, and it is scaled by range or variance",
    ),
    "infinite_values": Kind(
        "nothing",
        "A search will refuse the infinite values in {columns:list}.",
        "To read them as gaps, use --missing inf and --missing -inf.",
        ["--missing"],
        when="`inspect` finds infinity, which a search refuses",
    ),
    # Rows
    "repeated_rows": Kind(
        "grouped",
        lambda count, **_: f"{_repeats(count)} Each is kept with its copies, on one side of every split.",
        when="Rows repeat exactly, more than chance explains",
    ),
    "repeats_across_splits": Kind(
        "stop",
        lambda count, **_: (
            f"{_repeats(count)} The given cv or order puts copies on both sides of a split, "
            "so every score flatters."
        ),
        "Remove the copies, or give cv a number of folds.",
        ["--cv"],
        when="The given `cv` or order cannot keep a row and its copies together",
    ),
    "row_of_totals": Kind(
        "left_out",
        "Left out the {which} row, which is the sum of the others.",
        when="The first or last row sums the others",
    ),
    "index_in_other_order": Kind(
        "stop",
        "X and {argument} have the same index in another order, but rows are paired by position.",
        "To pair them by index, pass {argument}.loc[X.index]; if position is right, {argument}.to_numpy().",
        when="`y`, the groups, the weights or the order have the index of `X` in another order",
    ),
    # The target
    "gap_in_target": Kind(
        "stop",
        _gaps_in_target,
        _declare_target_gaps,
        ["--missing"],
        when="The target has a code such as -999, or a word such as `unknown`",
    ),
    "times_elsewhere": Kind(
        "stop",
        _times_elsewhere,
        "Join the times into one column, with the last contact for a censored row.",
        when="The time is blank mainly in the censored rows, or mainly in those with the event",
    ),
    "positive_class": Kind(
        "read_as",
        "By the names of the classes, {class!r} is the positive one.",
        "To change that, give fit {other:--positive}.",
        ["--positive"],
        when="The names of two classes show which is the case, and it sorts first",
    ),
    "stray_labels": Kind(
        "left_out",
        "Left out {count:count row} whose label in {column!r} is neither of its two classes: {cells}.",
        "If they are mistyped, correct them to have those rows used.",
        when="Beside two classes, a few labels have at most four rows each, or one in a thousand. In "
        "`validate`, that many rows in all have an unknown label",
    ),
    "tiny_classes": Kind(
        "nothing",
        "In the target {column!r}, {cells} can hardly be learned from {count:count row} in all.",
        "If they are mistyped, correct them.",
        when="Beside three or more classes, a few labels have at most four rows each, or one in a thousand",
    ),
    "numbers_as_classes": Kind(
        "read_as",
        "The target {column!r} has {count:,} different numbers, and each was taken as a class.",
        "If it is a count or a measurement, use fit (in Python, ParetoRegressor), or a regressor as the "
        "estimator. If not, declare it categorical.",
        when="A target of many numbers is given to a classifier",
    ),
    "rare_class": Kind(
        "nothing",
        "The class {rarest!r} is rare, with {count:count row}, and accuracy hardly sees it. The majority "
        "baseline, always answering {commonest!r}, has an error of {baseline_error:.3f}.",
        "The scoring 'balanced_accuracy' weighs all classes equally.",
        when="A class is rare, and the search goes by accuracy",
    ),
    "wild_target": Kind(
        "adjusted",
        "The target {column!r} has {cells}, far from all other values. The model takes them as the nearest "
        "of those ({range}), and the metrics count them in full.",
        when="A few values of the target lie far out, and the model takes the nearest others. "
        "It carries a caution",
    ),
    "unusable_target": Kind(
        "nothing",
        "A search will refuse this target. {refusal}",
        when="`inspect` finds a target that a search refuses",
    ),
}
