"""The options that say what is searched, as a selector's parameters."""

import csv
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

from typer import Option

from featurefront.messages import InputError

Options = dict[str, Any]


def scoring_options(
    estimator: Annotated[
        str,
        Option(
            metavar="NAME",
            help="knn, additive, linear, logistic_regression, random_forest or gradient_boosting; for a "
            "number, linear_regression, random_forest_regressor or gradient_boosting_regressor.",
        ),
    ] = "knn",
    scoring: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="accuracy, balanced_accuracy, f1, matthews_corrcoef, roc_auc, neg_brier_score or another "
            "scorer of scikit-learn.  [default: accuracy; for a number, r2]",
        ),
    ] = None,
    cv: Annotated[int, Option(help="The number of folds.")] = 10,
    n_neighbors: Annotated[int, Option(help="The k of k-NN.")] = 5,
    scaler: Annotated[str, Option(metavar="NAME", help="minmax, standard, robust or none.")] = "minmax",
    imputer: Annotated[
        str,
        Option(
            metavar="NAME",
            help="mean or median; none gives the gaps to the estimator, and auto all that it takes.",
        ),
    ] = "mean",
) -> Options:
    steps = {
        "scaler": None if scaler == "none" else scaler,
        "imputer": None if imputer == "none" else imputer,
    }
    return {"estimator": estimator, "scoring": scoring, "cv": cv, "n_neighbors": n_neighbors, **steps}


def subset_options(
    exclude: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column for no subset. Repeatable.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column for every subset. Repeatable.")
    ] = None,
    allow: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A column that would be set aside, as a candidate. Repeatable."),
    ] = None,
    code: Annotated[
        list[str] | None,
        Option(
            metavar="[COLUMN=]VALUE",
            help="A special code, such as -7: a gap with a value of its own. none says that there is none. "
            "Repeatable.",
        ),
    ] = None,
    min_features: Annotated[int, Option(help="The least size of a subset.")] = 1,
    max_features: Annotated[int | None, Option(help="The greatest size of a subset.")] = None,
    feature_group: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]COLUMN,...", help="Columns that are taken together. Repeatable."),
    ] = None,
    cost: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN=COST", help="Of a column, a named feature group, or * for the rest. Repeatable."
        ),
    ] = None,
    objective: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="error, n_features, missing, cost or incomplete_rows. Repeatable.  "
            "[default: the first three, in fit with incomplete_rows for missing; and cost, given costs]",
        ),
    ] = None,
) -> Options:
    return locals()


def subset_parameters(
    options: Options, columns: Sequence[str], target: str, roles: Iterable[str | None]
) -> Options:
    """With each column found among those of the file. A column with another role is never a feature."""
    from featurefront.problem.objectives import DEFAULT_OBJECTIVES
    from featurefront.reading import find_column

    def feature(reference: str) -> str:
        if (name := find_column(columns, reference)) == target:
            raise InputError(
                f"{name!r} is the target, so it cannot be used as a feature or be excluded as one."
            )
        return name

    panels: dict[str, list[str]] = {}
    for number, text in enumerate(options["feature_group"] or [], start=1):
        name, is_named, members = text.partition("=")
        if not is_named or all(each in columns for each in _fields(text)):
            name, members = f"group {number}", text
        panels.setdefault(name, []).extend(feature(each) for each in _fields(members))
    costs = {}
    for name, _, amount in (text.rpartition("=") for text in options["cost"] or []):
        if not name:
            raise InputError(f"--cost takes COLUMN=NUMBER; got {amount!r}.")
        costs[name if name == "*" or name in panels else feature(name)] = _cost(name, amount)
    named = [name.strip() for text in options["objective"] or [] for name in text.split(",")]
    return {
        "exclude": [feature(each) for each in [*(options["exclude"] or []), *filter(None, roles)]] or None,
        "keep": [feature(each) for each in options["keep"] or []] or None,
        "allow": [feature(each) for each in options["allow"] or []] or None,
        "codes": _codes(options["code"] or [], feature),
        "min_features": options["min_features"],
        "max_features": options["max_features"],
        "feature_groups": panels or None,
        "costs": costs or None,
        "objectives": tuple(named) or (*DEFAULT_OBJECTIVES, *(["cost"] if costs else [])),
    }


def _codes(texts: Sequence[str], feature: Callable[[str], str]) -> Any:
    """
    >>> _codes(["-7", "months=99", "age=none"], str), _codes(["none"], str)
    ({'*': [-7.0], 'months': [99.0], 'age': []}, [])
    """
    codes: dict[str, list[float]] = {}
    for name, _, value in (text.rpartition("=") for text in texts):
        own = codes.setdefault(feature(name) if name else "*", [])
        try:
            own += [] if value.strip().casefold() == "none" else [float(value)]
        except ValueError:
            raise InputError(
                f"--code takes a number, or none; got {value!r}. For a word, use --missing."
            ) from None
    return codes["*"] if list(codes) == ["*"] else codes or None


def _fields(text: str) -> list[str]:
    """
    >>> _fields('a, "b,c"')
    ['a', 'b,c']
    """
    return next(csv.reader([text], skipinitialspace=True), [])


def _cost(name: str, amount: str) -> float:
    try:
        return float(amount)
    except ValueError:
        raise InputError(f"--cost takes COLUMN=NUMBER; got {amount!r} for {name!r}.") from None
