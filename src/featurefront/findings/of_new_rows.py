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
        words += " Its median is {median}, and training ran from {trained}. Has the unit changed?"
    return worded(words, values)


KINDS: dict[str, Kind] = {
    # New rows
    "more_gaps": Kind(
        "nothing",
        "Column {column!r} is blank in " + _OF_ROWS + ", against {share:.0%} in training. Their predictions "
        "take those gaps to mean what they did then.",
    ),
    "other_type": Kind(
        "nothing", "Column {column!r} holds {holds} in " + _OF_ROWS + ", but held {held} in training."
    ),
    "constant_in_new_rows": Kind(
        "nothing", "Column {column!r} is constant, {cell} in {rows:count row}, though it varied in training."
    ),
    "unseen_levels": Kind("nothing", _unseen_levels),
    "out_of_range": Kind("nothing", _out_of_range),
    # A validation
    "validates_training_rows": Kind(
        "nothing",
        "These look like the training rows. If they are, the figures flatter, and validate nothing.",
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
    "role_absent": Kind(
        "adjusted",
        "The new rows have no {columns:list}, so they are taken as independent and of equal weight.",
    ),
}
