"""A study, in brief, for a terminal."""

from featurefront.study import tabulating
from featurefront.study.analysis import Comparison
from featurefront.study.grids import Bold, Grid
from featurefront.terminal import plain, say, show_rows

_SHOWN = ("train_hv", "test_hv", "exact_share", "picked_test_error")


def show_study(study: Comparison) -> None:
    for line in tabulating.conditions(study):
        say(line)
    say("")
    measured = set(study.summary["indicator"])
    for name in filter(measured.__contains__, _SHOWN):
        _show(tabulating.means_grid(study, name, with_sd=False))
    if len({tuple(each.objectives) for each in study.plan.algorithms.values()}) > 1:
        for name in ("picked_missing", "front_missing", "front_test_error"):
            _show(tabulating.means_grid(study, name, with_sd=False))
    say(tabulating.legend(study), "dim")


def _show(grid: Grid) -> None:
    say(grid.title, "bold")
    rows = ([plain(cell, "bold" if isinstance(cell, Bold) else "") for cell in row] for row in grid.rows)
    show_rows(grid.header, rows)
