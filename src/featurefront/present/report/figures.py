"""The report's figures, for notebooks and for print."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.present.report import columns, curves, expectations, progress, subsets, terms
from featurefront.present.report.drawing import draw
from featurefront.present.wording import agreement_of
from featurefront.results.result import Result
from featurefront.store.storage import result_of


class NothingToPlot(InputError):
    """The run is sound, but lacks what this figure shows."""


def plot_front(run: Any, against: str | None = None) -> Figure:
    """The search error of the front's subsets, with the pick and, if there is one, the error to expect.

    Parameters
    ----------
    run : a fitted selector, a Result, or the folder of a stored run
    against : str or None
        The horizontal axis: "n_features", "missing" or another objective. By default it is the first that
        differs between the subsets. The colour is the next that does.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featurefront import ParetoSelector
    >>> selector = ParetoSelector(random_state=0).fit(*load_iris(return_X_y=True))
    >>> plot_front(selector).axes[0].get_xlabel()
    'Number of features'
    """
    return draw([subsets.front_panel(result_of(run), against)])


def plot_performance(run: Any) -> Figure:
    """The performance to expect by size and by incomplete rows. `run` is a stored run with its estimate."""
    if not (panels := expectations.expectation_panels(result_of(run))):
        raise NothingToPlot("plot_performance needs a run that was stored with its estimate.")
    return draw(panels)


def plot_terms(run: Any) -> Figure:
    """What each feature adds, in its own units. `run` is as for `plot_front`."""
    if not (model := (result := result_of(run)).additive):
        raise NothingToPlot("plot_terms needs an additive or linear model.")
    return draw(terms.term_panels(model, result.label(result.target)))


def plot_subsets(run: Any) -> Figure:
    """The map of which features are in which subsets. `run` is as for `plot_front`."""
    return draw([subsets.subsets_grid(result_of(run))])


def plot_frequency(run: Any) -> Figure:
    """How often resamples chose each column, against its missingness. `run` is as for `plot_front`.

    A selector whose pick needed no resampling does it now.
    """
    result = result_of(run)
    if not agreement_of(result) and hasattr(run, "complete_result"):
        result = run.complete_result(data=False)
    if not agreement_of(result):
        raise NothingToPlot("plot_frequency needs the run's resampling, and this run has none.")
    scatter = [columns.frequency_panel(result)] if result.data["missing_cells"] else []
    return draw([columns.frequency_grid(result), *scatter])


def plot_gaps(run: Any) -> Figure:
    """The columns with most gaps, and the commonest combinations of gaps. `run` is as for `plot_front`."""
    result = result_of(run)
    if not result.data["missing_cells"]:
        raise NothingToPlot("plot_gaps has nothing to show: the table has no gaps.")
    return draw([columns.gappiest_grid(result), columns.patterns_grid(result)])


def plot_convergence(run: Any) -> Figure:
    """The lowest search error and the hypervolume against the evaluations. `run` is as for `plot_front`."""
    if not (panels := progress.convergence_panels(result_of(run))):
        raise NothingToPlot("plot_convergence has nothing to show: the search was stopped in its first step.")
    return draw(panels)


def plot_history(run: Any) -> Figure:
    """The genetic algorithm's fitness, size and diversity by generation. `run` is as for `plot_front`."""
    if not (panels := progress.history_panels(result_of(run))):
        raise NothingToPlot(
            "plot_history needs the generations of a GeneticSelector (--algorithm ga), and this run has "
            "none. plot_convergence shows the course of any search."
        )
    return draw(panels)


def _plot_curves(kind: str, run: Any) -> Figure:
    if hasattr(run, "curves"):
        panels = (
            curves.panels_of(run.curves, run.result)
            if hasattr(run, "result")
            else curves.panels(run.curves, run.to_json()["classes"] or ())
        )
    else:
        result = result_of(run)
        panels = curves.panels_of(result.held_out["curves"], result) if result.held_out else {}
    if not (panel := panels.get(kind)):
        raise NothingToPlot(
            f"plot_{kind} needs what assess or validate gave, or a run with its estimate, for a target that "
            "has this figure."
        )
    return draw([panel])


def plot_calibration(run: Any) -> Figure:
    """Observed against predicted: a smooth curve with the distribution of risks, or for numbers the rows.

    `run` is what `assess` or `validate` gave, or a stored run that has its estimate.
    """
    return _plot_curves("calibration", run)


def plot_roc(run: Any) -> Figure:
    """The ROC curve; for survival, at the horizon. `run` is as for `plot_calibration`."""
    return _plot_curves("roc", run)


def plot_net_benefit(run: Any) -> Figure:
    """The decision curve of Vickers and Elkin (2006). `run` is as for `plot_calibration`."""
    return _plot_curves("net_benefit", run)


def plot_risk_groups(run: Any) -> Figure:
    """Kaplan-Meier curves by thirds of the predicted risk. `run` is as for `plot_calibration`."""
    return _plot_curves("risk_groups", run)


_FIGURES: dict[str, Callable[[Result], Figure]] = {
    "front": plot_front,
    "performance": plot_performance,
    "terms": plot_terms,
    "calibration": plot_calibration,
    "roc": plot_roc,
    "net_benefit": plot_net_benefit,
    "risk_groups": plot_risk_groups,
    "subsets": plot_subsets,
    "frequency": plot_frequency,
    "gaps": plot_gaps,
    "convergence": plot_convergence,
    "history": plot_history,
}
_NO_GLYPH = "missing from font"  # Matplotlib warns once for each such character


def figure_files(result: Result, kind: str, dpi: int) -> dict[str, bytes]:
    """Each figure that the run has, as "png" or "svg", under the name of its file."""
    files = {}
    # In an SVG file the text stays text, for an editor to change.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(record=True) as raised:
        warnings.filterwarnings("always", f".*{_NO_GLYPH}")
        for name, plot in _FIGURES.items():
            try:
                plot(result).savefig(picture := io.BytesIO(), format=kind, dpi=dpi)
            except NothingToPlot:
                continue
            files[f"{name}.{kind}"] = picture.getvalue()
    others = [each.message for each in raised if _NO_GLYPH not in str(each.message)]
    for warning in others:
        warnings.warn(warning, stacklevel=2)
    if kind == "png" and len(others) < len(raised):
        notify(Finding("no_font"))
    return files
