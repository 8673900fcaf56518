"""The kinds of finding about new rows, which are predicted or validated."""

from typing import Any

from featurefront.findings.kind import Kind, worded
from featurefront.messages import counted

_OF_ROWS = "{count:,} of {rows:count row}"


def _unseen_levels(column: str, count: int, rows: int, cells: str, trained: str, **_: Any) -> str:
    return (
        f"Column {column!r} has {'only levels' if count == rows else 'levels'} that were not seen in "
        f"training, in {count:,} of {counted(rows, 'row')}: {cells}, not {trained}. They tell the model "
        "nothing."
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
        "Column {column!r} is blank in " + _OF_ROWS + ", against {share:.0%} in training. Their predictions "
        "take those gaps to mean what they did then.",
    ),
    "other_type": Kind(
        "stop",
        "Column {column!r} holds {holds} in " + _OF_ROWS + ", but held {held} in training.",
        "Convert it, or declare a word that means a gap with --missing.",
        ["--missing"],
    ),
    "other_unit": Kind(
        "stop",
        "Column {column!r} seems to be in another unit or coding: its median in {rows:count row} is "
        "{median}, and training ran from {trained}.",
        "Convert it, or declare a code that means a gap with --missing.",
        ["--missing"],
    ),
    "other_levels": Kind("stop", _unseen_levels, "Rename them as they were in training."),
    "unreadable_rows": Kind(
        "left_out",
        "Column {column!r} cannot be read as {held} in " + _OF_ROWS + ": {cells}. There is no prediction for "
        "such a row.",
        "If they mean a gap, declare them with --missing.",
        ["--missing"],
    ),
    "constant_in_new_rows": Kind(
        "nothing", "Column {column!r} is constant, {cell} in {rows:count row}, though it varied in training."
    ),
    "unseen_levels": Kind("nothing", _unseen_levels),
    "out_of_range": Kind("nothing", _out_of_range),
    # A validation
    "validates_training_rows": Kind(
        "stop",
        "Most of these look like the training rows, so the figures flatter, and validate nothing.",
        "Leave those rows out. The run's own estimate says what to expect on new ones.",
    ),
    "outcome_in_other_unit": Kind(
        "stop",
        "{column!r} seems to be in another unit: its values are about {value:.3g} times those of training.",
        "Convert it to the unit of training.",
    ),
    "few_new_rows": Kind(
        "nothing",
        "There are too few {counted_as} ({count}), so these figures are very uncertain.",
        "Aim for at least 100.",
    ),
    "thin_subgroups": Kind(
        "nothing", "The figures of {subgroups:list} rest on under {least} {counted_as}, and say little."
    ),
    "short_follow_up": Kind(
        "nothing",
        "Follow-up ends at {follow_up:g}, before the horizon {horizon:g}, so the risks cannot be judged.",
    ),
    "role_absent": Kind("stop", _role_absent, _give_role),
    "role_found": Kind("adjusted", "The {argument} are taken from {column!r}, as they were in training."),
    "pages_superseded": Kind(
        "adjusted",
        "The model has changed, so {count:count validation page} of the earlier one moved to {folder}.",
        "Validate again for the present model.",
    ),
}
