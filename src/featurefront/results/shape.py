"""What a stored result must hold, so that a damaged one is refused when it is opened."""

from typing import Any, NamedTuple


class Maybe(NamedTuple):
    """This shape, or null."""

    shape: Any


_NUMBER = int | float
_SUBSET = {"features": [str], "n_features": int, "complete_rows": int, "n_equivalent": int} | dict.fromkeys(
    ("error", "error_se", "missing"), _NUMBER
)
_ERRORS = dict.fromkeys(("error", "majority_error", "all_features_error"), _NUMBER)
_ESTIMATE = _ERRORS | {
    "error_sd": _NUMBER,
    "beats_majority": bool,
    "beats_all_features": bool,
    "features": [str],
    "folds": [_ERRORS | {"features": [str]}],
    "classes": Maybe([str]),
    "confusion": Maybe([[int]]),
    "recall": Maybe([Maybe(_NUMBER)]),
}
_RESAMPLING = {
    "n_resamples": int,
    "frequency": dict,
    "stability": Maybe(_NUMBER),
    "stand_ins": [{"features": [str], "association": _NUMBER, "frequency": _NUMBER}],
    "subsets": {"stable": _SUBSET},
    "reasons": {"stable": str},
}
_GENETIC = {
    "subset": _SUBSET,
    "fitness": str,
    "best_fitness": _NUMBER,
    "generations": int,
    "bound": int | str,
    "visited_share": _NUMBER,
}
RESULT_SHAPE = {
    "data": {"rows": int, "features": int, "missing_cells": int, "classes": Maybe(int)},
    "picked": _SUBSET,
    "pick": {"rule": str, "limits": dict, "reason": str},
    "front": [_SUBSET],
    "estimate": Maybe(_ESTIMATE),
    "outdated_estimate": Maybe(_ESTIMATE),
    "sample": Maybe({"search_rows": int}),
    "resampling": Maybe(_RESAMPLING),
    "genetic": Maybe(_GENETIC),
    "convergence": [{"evaluations": int, "error": _NUMBER, "hypervolume": _NUMBER}],
    "gaps": {
        "counts": [int],
        "complete_rows": int,
        "pattern_columns": [str],
        "patterns": [{"columns": [str], "rows": int}],
    },
    "n_groups": Maybe(int),
    "reading": Maybe({"how": dict}),
    "settings": dict.fromkeys(("estimator", "scaler", "imputer", "n_neighbors", "cv"), object),
    **dict.fromkeys(("exact", "partial"), bool),
    **dict.fromkeys(("n_evaluations", "n_subsets", "n_splits", "seed"), int),
    **dict.fromkeys(("target", "scoring", "algorithm", "stopped_by", "data_hash"), str),
    **dict.fromkeys(("set_aside", "versions"), dict),
    **{name: [str] for name in ("objectives", "feature_names", "categorical", "excluded", "notices")},
}


def first_misfit(value: Any, shape: Any, place: str = "") -> str | None:
    """The place of the first part that is missing or of another type.

    >>> first_misfit({"a": [{"b": 1}, {"b": "x"}]}, {"a": [{"b": int}]})
    'a[1].b'
    """
    if isinstance(shape, Maybe):
        return None if value is None else first_misfit(value, shape.shape, place)
    if isinstance(shape, dict) and isinstance(value, dict):
        places = {key: f"{place}.{key}".lstrip(".") for key in shape}
        found = (
            first_misfit(value[key], shape[key], places[key]) if key in value else places[key]
            for key in shape
        )
    elif isinstance(shape, list) and isinstance(value, list):
        found = (first_misfit(item, shape[0], f"{place}[{at}]") for at, item in enumerate(value))
    else:
        return place if isinstance(shape, dict | list) or not isinstance(value, shape) else None
    return next(filter(None, found), None)
