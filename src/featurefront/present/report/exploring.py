"""What the page's script needs to let a reader explore the front, and the commands that lead on from it."""

import shlex
from typing import Any

from featurefront.picking.pricing import incomplete_share
from featurefront.present import performance
from featurefront.present.report.subsets import is_pick
from featurefront.results.result import Result


def offers(result: Result) -> list[dict[str, Any]]:
    """For each row of the front's table: its figures, whether `pick` can take it, and its performance."""
    stored = result.formulas()
    subsets, rows = result.subsets(), []
    expected = result.expected([subset["error"] for subset in subsets])
    for place, subset in enumerate(subsets):
        rows.append(
            {
                "features": subset["features"],
                "incomplete": incomplete_share(subset, result),
                "cost": dict(subset).get("cost", 0),
                "isPicked": is_pick(result, subset),
                "canPick": result.can_refit or not stored or subset["features"] in stored,
                "expected": performance.number(expected[place]) if expected else "",
            }
        )
    return rows


def next_steps(result: Result, folder: str) -> list[tuple[str, str, list[str]]]:
    """What each does, its command where no script runs, and its words with DIR and FILE left open."""
    steps = {} if result.updates else {"Take another subset, with no new search": "pick DIR knee"}
    if not result.held_out:
        steps["Estimate this pick, from the training file"] = (
            "assess DIR" if result.training_path else "assess DIR FILE"
        )
    if can_predict := bool(result.formula or result.can_refit):
        steps["Measure the model on new rows"] = "validate DIR FILE"
    if result.formula:
        steps["Recalibrate it for a new site"] = "update DIR FILE --out DIR/updated"
        title = "Take it away as a calculator; .xlsx, .sql and .json work too"
        steps[title] = "export DIR --out DIR/model.html --overwrite"
    if can_predict:
        steps["Predict new rows"] = "apply DIR FILE --predict --out DIR/predicted.csv"
    else:
        steps["Cut new rows to these columns"] = "apply DIR FILE --out DIR/predicted.csv"
    steps["Save the figures for print"] = "report DIR --figures png"
    return [(title, _command(step.split(), folder), step.split()) for title, step in steps.items()]


def _command(words: list[str], folder: str) -> str:
    """One that reads a file, whose name is not known, shows its help."""
    filled = [words[0], "--help"] if "FILE" in words else [each.replace("DIR", folder, 1) for each in words]
    return shlex.join(["featurefront", *filled])
