"""The kinds of finding about a search, a model, an estimate or a study."""

from typing import Any

from featurefront.findings.kind import Kind
from featurefront.messages import counted, listed

# The rare class need not be the positive one, and then a lower cutoff alone would do harm.
_LOWER_CUTOFF = (
    "To flag the likeliest rows, give fit --positive {class:shell} and a lower --cutoff (positive=, "
    "cutoff=). The report shows what each gives."
)


def _search_starts_again(subsets: int, **_: Any) -> str:
    words = "The stored work was scored under other rules than this release's, so it starts again."
    if subsets:
        words += f" Its front, of {counted(subsets, 'subset')}, is scored anew and competes too."
    return words


def _finds_few_cases(found: int, rows: int, **facts: Any) -> str:
    return f"On held-out rows it finds {found or 'none'} of the {rows:,} of class {facts['class']!r}."


def _predicts_by_absence(columns: list[str], **_: Any) -> str:
    return (
        f"{listed(columns)} {'predicts' if len(columns) == 1 else 'predict'} mainly by being absent. That "
        "will not carry over if gaps arise otherwise in use."
    )


def _not_proportional(columns: list[str], horizon: float, scope: str, **_: Any) -> str:
    done = (
        "the model is of the risk by the horizon {} alone"
        if scope == "at_horizon"
        else "follow-up was ended at the horizon {}"
    )
    return f"The effect of {listed(columns, 4)} changes over time, so {done.format(f'{horizon:,.10g}')}."


def _trees_do_better(metric: str, value: float, lead: float, all_columns_do_too: bool, **_: Any) -> str:
    words = (
        f"A flexible model (trees on all columns) does clearly better: {metric} {value:.3f}, which is "
        f"{lead:.3f} more."
    )
    if all_columns_do_too:
        return f"{words} So does this model with all columns."
    return f"{words} Columns may act together in ways that its curves and pairs miss."


def _match_trees(all_columns_do_too: bool, estimator: str = "", **_: Any) -> str:
    if all_columns_do_too:
        return "Try a larger one, with the pick 'best'."
    return f"Try --estimator {estimator}." if estimator else "Try adding their products as columns."


def _other_software(folder: str, versions: dict[str, list[str | None]], **_: Any) -> str:
    changes = "; ".join(f"{name} was {old!r} and is now {new!r}" for name, (old, new) in versions.items())
    return f"The study in {folder} was started with other software: {changes}."


KINDS: dict[str, Kind] = {
    # The search
    "fewer_folds": Kind(
        "adjusted",
        "With only {cause}, {folds} folds are used instead of {wanted}.",
        when="The rows, the groups or a class are too few for the folds",
    ),
    "searches_a_sample": Kind(
        "adjusted",
        "The search uses a sample of {sampled:,} of the {rows:,} rows, and its finalists are scored again on "
        "the whole table.",
        "--max-rows all (max_rows=None) searches all.",
        ["--max-rows"],
        when="The table is tall, so the search uses a sample",
    ),
    "long_search": Kind(
        "nothing",
        "{evaluations:count evaluation} on {rows:,} rows may take {minutes:,} minutes of one core.",
        "A smaller budget, max_rows or max_time shortens that.",
        when="The search may take many minutes",
    ),
    "search_starts_again": Kind(
        "adjusted", _search_starts_again, when="Stored work was scored under other rules"
    ),
    "not_proven": Kind(
        "nothing",
        "branch_and_bound reached its limit of work or time after {subsets:,} subsets, so its subset is the "
        "best found, not proven the best.",
        "Exclude columns to make the tree smaller.",
        when="Branch and bound reached its limit",
    ),
    # The model
    "nothing_predicts": Kind(
        "nothing",
        "Nothing predicts {column!r}: no column does clearly better than chance on its own terms. Do not "
        "rely on this model.",
        when="No column does clearly better than chance",
    ),
    "flags_nobody": Kind(
        "nothing",
        "The model flags nobody: it predicts the class {class!r} for none of its training rows.",
        _LOWER_CUTOFF,
        ["--positive", "--cutoff"],
        when="The model predicts a rare class for none of its training rows",
    ),
    "finds_few_cases": Kind(
        "nothing",
        _finds_few_cases,
        _LOWER_CUTOFF,
        ["--positive", "--cutoff"],
        when="The model finds at most a tenth of a rare class in held-out rows",
    ),
    "predicts_by_absence": Kind(
        "nothing",
        _predicts_by_absence,
        "--gaps fill (gaps='fill') ignores the fact of a gap.",
        ["--gaps"],
        when="A column predicts mainly by being absent",
    ),
    "effect_changes": Kind(
        "nothing",
        "The effect of {columns:list} {change} over time, so hazards are not proportional. The model has the "
        "average effect: risks over a short or a long span may be off.",
        when="An effect changes over time, and the model could not allow for it",
    ),
    "hazards_not_proportional": Kind(
        "adjusted",
        _not_proportional,
        "For another horizon, fit again with that --horizon.",
        ["--horizon"],
        when="An effect changes over time, so the model is fitted for its horizon",
    ),
    "trees_do_better": Kind(
        "nothing",
        _trees_do_better,
        _match_trees,
        ["--estimator"],
        when="Trees on all columns do clearly better than the model",
    ),
    "class_order_matters": Kind(
        "nothing",
        "Equal votes go to the class whose name sorts first, so the names of the classes move the figures: "
        "in the reverse order this subset's {score} would be {reversed:.3f}, not {error:.3f}.",
        when="Tied votes make the figures depend on the names of the classes",
    ),
    # The estimate
    "unused_labels": Kind(
        "nothing",
        "The labels of {columns:list} are not used, since the table has no such column.",
        when="A label is given for a name that is no column",
    ),
    "named_features": Kind(
        "nothing",
        "You named these features. If you did so after seeing these rows, the estimate cannot account for "
        "that choice, and flatters. Only new rows can: see validate.",
        when="The features were named, and the estimate cannot account for that choice",
    ),
    "halves_too_small": Kind(
        "left_out",
        "{unfit:,} of the {halves:,} halves were too small to be fitted.",
        when="Some resampled halves are too small to be fitted",
    ),
    "no_estimate": Kind(
        "nothing",
        "The performance on new rows could not be estimated. {cause}",
        when="The table is too small for the outer folds",
    ),
    # A study, and the machine
    "runs_not_asked_for": Kind(
        "left_out",
        "The outputs leave out {count:count stored run} not asked for here.",
        "To compare all, give only --out (in Python, load_study).",
        ["--out"],
        when="A study's folder has runs that were not asked for",
    ),
    "unpaired_runs": Kind(
        "left_out",
        "Left out {count:count run} on splits that some algorithm has not finished.",
        when="Some algorithm has not finished a split",
    ),
    "other_software": Kind(
        "nothing", _other_software, when="A study goes on with other versions of its libraries"
    ),
    "no_workers": Kind(
        "nothing",
        "The scheduler at {address} has no workers yet. Work starts when one joins.",
        when="The Dask scheduler has no workers yet",
    ),
    "no_font": Kind(
        "nothing",
        "Matplotlib has no font for some characters of the names.",
        "--figures svg keeps them as text.",
        ["--figures"],
        when="Matplotlib has no font for some characters of the names",
    ),
}
