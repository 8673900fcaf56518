"""The kinds of finding about new rows, which are predicted or validated."""

from typing import Any

from featurefront.findings.kind import Kind, worded
from featurefront.messages import counted

_OF_ROWS = "{count:,} of {rows:count row}"


def _unseen_levels(column: str, count: int, rows: int, cells: str, trained: str, **_: Any) -> str:
    return (
        f"Column {column!r} has {'only levels' if count == rows else 'levels'} that were not seen in "
        f"training, in {count:,} of {counted(rows, 'row')}: {cells}, not {trained}. The model cannot "
        "tell them apart."
    )


def _out_of_range(**values: Any) -> str:
    words = "Column {column!r} lies far out of its usual range in " + _OF_ROWS + "."
    if "median" in values:  # dates have none
        words += " Its median is {median}, and training ran from {trained}. Check the values and their unit."
    return worded(words, values)


def _role_absent(argument: str, columns: list[str], **_: Any) -> str:
    named = f" ({columns[0]!r})" if columns else ""
    effect = (
        "The figures then describe this sample, and not the population that the model is for."
        if argument == "weights"
        else "If one person has several rows, the intervals are then too narrow."
    )
    return f"The model was developed with {argument}{named}, and the new rows have none. {effect}"


def _give_role(argument: str, **_: Any) -> str:
    return f"Add that column (in Python, give {'sample_weight' if argument == 'weights' else 'groups'}=)."


KINDS: dict[str, Kind] = {
    # New rows
    "more_gaps": Kind(
        "nothing",
        "Column {column!r} is blank in " + _OF_ROWS + ", against {share:.0%} in training.",
        when="A column has many more gaps in new rows than in training",
    ),
    "not_collected": Kind(
        "stop",
        "Column {column!r} is blank in " + _OF_ROWS + ", against {share:.0%} in training. There its absence "
        "said something of the outcome, so these gaps would move the predictions.",
        "If it is not collected here, give --absent {column:shell} (in Python, model.without({column!r})).",
        ["--absent"],
        when="A column has many more gaps in new rows, and its effect of absence would move the predictions",
    ),
    "other_type": Kind(
        "stop",
        "Column {column!r} holds {holds} in " + _OF_ROWS + ", but held {held} in training.",
        "Convert it, or declare a word that means a gap with --missing.",
        ["--missing"],
        when="A column holds timestamps or mostly words in new rows, and held other values in training",
    ),
    "other_unit": Kind(
        "stop",
        "Column {column!r} seems to be in another unit or coding: its median in {rows:count row} is "
        "{median}, and training ran from {trained}.",
        "Convert it, or declare a code that means a gap with --missing.",
        ["--missing"],
        when="A column of new rows is in another unit or coding",
    ),
    "other_levels": Kind(
        "stop",
        _unseen_levels,
        "Rename them as they were in training.",
        when="Nearly all new rows have levels that training did not",
    ),
    "unreadable_rows": Kind(
        "left_out",
        "Column {column!r} cannot be read as {held} in " + _OF_ROWS + ": {cells}. There is no prediction for "
        "such a row.",
        "If they mean a gap, declare them with --missing.",
        ["--missing"],
        when="A few cells of new rows are no number or date, and their rows get no prediction",
    ),
    "constant_in_new_rows": Kind(
        "nothing",
        "Column {column!r} is constant, {cell} in {rows:count row}, though it varied in training.",
        when="A column that varied in training is constant in new rows",
    ),
    "unseen_levels": Kind("nothing", _unseen_levels, when="Some new rows have levels that training did not"),
    "out_of_range": Kind("nothing", _out_of_range, when="New rows lie far outside a column's training range"),
    # A validation
    "outcome_reversed": Kind(
        "stop",
        "The model ranks the new rows' {column!r} clearly the wrong way round, so it may be coded in "
        "reverse there.",
        "Code it as in training.",
        when="For an update, the model does clearly worse than guessing",
    ),
    "validates_training_rows": Kind(
        "stop",
        "Most of these look like the training rows, so the figures flatter, and validate nothing.",
        "Leave those rows out. The run's own estimate says what to expect on new ones.",
        when="The rows to validate on are mostly the training rows",
    ),
    "outcome_in_other_unit": Kind(
        "stop",
        "{column!r} seems to be in another unit: its values are about {value:.3g} times those of training.",
        "Convert it to the unit of training.",
        when="The follow-up or the numbers to validate on are in another unit",
    ),
    "few_new_rows": Kind(
        "nothing",
        "There are too few {counted_as} ({count}), so these figures are very uncertain.",
        "Aim for at least 100.",
        when="The rows to validate on have few outcomes",
    ),
    "thin_subgroups": Kind(
        "nothing",
        "The figures of {subgroups:list} rest on under {least} {counted_as}, and say little.",
        when="A subgroup has few outcomes",
    ),
    "short_follow_up": Kind(
        "nothing",
        "Follow-up ends at {follow_up:g}, before the horizon {horizon:g}, so the risks cannot be judged.",
        when="Follow-up in the new rows ends before the horizon",
    ),
    "role_absent": Kind(
        "stop", _role_absent, _give_role, when="The rows to validate on lack the run's weights or groups"
    ),
    "role_found": Kind(
        "adjusted",
        "The {argument} are taken from {column!r}, as they were in training.",
        when="The rows to validate on have the run's column of weights or groups, which is used",
    ),
    "pages_superseded": Kind(
        "adjusted",
        "The model has changed, so {count:count validation page} of the earlier one moved to {folder}.",
        "Validate again for the present model.",
        when="A run's model changes, and its validation pages move to `superseded/`",
    ),
}
