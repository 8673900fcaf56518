"""The charts of a search's course."""

from collections.abc import Mapping, Sequence
from typing import Any

from featurefront.present.report.charts import Axis, Panel, Series, Style
from featurefront.results.result import Result

Steps = Sequence[Mapping[str, Any]]


def convergence_panels(result: Result) -> list[Panel]:
    """None for a search that was interrupted in its first step."""
    if not (steps := result.convergence):
        return []
    across = Axis.counting("Evaluations", [step["evaluations"] for step in steps])
    titles = {"error": f"Lowest {result.search_error_name}", "hypervolume": "Hypervolume of the front"}
    return [
        _panel(across, title, [_curve(steps, "evaluations", key, title)]) for key, title in titles.items()
    ]


def history_panels(result: Result) -> list[Panel]:
    """None but for the genetic algorithm."""
    if not (steps := result.genetic and result.genetic["history"]):
        return []
    across = Axis.counting("Generation", [step["generation"] for step in steps], may_be_log=False)
    fitness = [
        _curve(steps, "generation", "mean_fitness", "Mean fitness", "faint", is_named=True),
        _curve(steps, "generation", "best_fitness", "Best fitness", is_named=True),
    ]
    size = _curve(steps, "generation", "best_n_features", "Features of the best")
    distance = _curve(steps, "generation", "mean_hamming", "Mean Hamming distance")
    overlap = _curve(steps, "generation", "overlap", "Overlap")
    return [
        _panel(across, "Fitness (lower is better)", fitness),
        Panel(
            across, Axis.counting("Features of the best", [step["best_n_features"] for step in steps]), [size]
        ),
        _panel(across, "Mean Hamming distance", [distance]),
        Panel(across, Axis.around("Overlap with the previous", [0, 1], is_share=True), [overlap]),
    ]


def _curve(
    steps: Steps, along: str, key: str, title: str, style: Style = "line", is_named: bool = False
) -> Series:
    notes = [[f"{title}: {step[key]:.4g}", f"{along.capitalize()}: {step[along]:,}"] for step in steps]
    name = title if is_named else ""
    return Series(name, style, [step[along] for step in steps], [step[key] for step in steps], notes)


def _panel(across: Axis, title: str, series: list[Series]) -> Panel:
    return Panel(across, Axis.around(title, [value or 0 for each in series for value in each.y]), series)
