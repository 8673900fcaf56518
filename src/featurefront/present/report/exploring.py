"""What the page's script needs to let a reader explore the front, and the commands that lead on from it."""

import shlex
from typing import Any

from featurefront.model.formula import features_of
from featurefront.present import performance
from featurefront.results.result import Result


def offers(result: Result) -> list[dict[str, Any]]:
    """For each row of the front's table: its figures, whether `pick` can take it, and its performance."""
    stored = {features_of(each) for each in (*filter(None, [result.formula]), *result.other_formulas)}
    lowest, expected = (
        result.front.groupby("n_features")["error"].min().cummin(),
        performance.expected(result, "max_features"),
    )
    rows = []
    for subset in result.subsets():
        is_best = subset["error"] <= lowest.get(subset["n_features"], -1)
        is_picked = subset["features"] == result.picked["features"]
        own = (
            performance.main_metric(result)
            if is_picked and result.command == "fit"
            else expected.get(subset["n_features"])
            if is_best
            else None
        )
        rows.append(
            {
                "features": subset["features"],
                "incomplete": performance.incomplete_share(result, subset),
                "cost": dict(subset).get("cost", 0),
                "isPicked": is_picked,
                "canPick": bool(result.training_rows) or not stored or subset["features"] in stored,
                "expected": performance.with_span(own) if own else "",
            }
        )
    return rows


def next_steps(result: Result, folder: str) -> list[tuple[str, str, list[str]]]:
    """What each does, its command where no script runs, and its words with DIR and FILE left open."""
    can_predict = bool(result.formula or result.training_rows)
    steps = {
        "Take another subset, with no new search": ["pick", "DIR", "knee"],
        "Estimate this pick, from the training file": ["assess", "DIR", "FILE"] * (not result.estimate),
        "Measure the model on new rows": ["validate", "DIR", "FILE"] * can_predict,
        "Take it away as a calculator; .xlsx, .sql and .json work too": [
            "export",
            "DIR",
            "--out",
            "DIR/model.html",
            "--overwrite",
        ]
        * bool(result.formula),
        "Predict new rows" if can_predict else "Cut new rows to these columns": [
            "apply",
            "DIR",
            "FILE",
            *["--predict"] * can_predict,
            "--out",
            "DIR/predicted.csv",
        ],
        "Save the figures for print": ["report", "DIR", "--figures", "png"],
    }
    return [
        (
            title,
            shlex.join(
                [
                    "featurefront",
                    *(
                        [words[0], "--help"]
                        if "FILE" in words
                        else (each.replace("DIR", folder, 1) for each in words)
                    ),
                ]
            ),
            words,
        )
        for title, words in steps.items()
        if words
    ]
