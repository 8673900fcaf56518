"""The charts of the performance to expect along the front, as the outer folds measured it."""

from featurefront.metrics.intervals import Interval
from featurefront.picking.pricing import incomplete_share
from featurefront.present import performance
from featurefront.present.report.charts import Axis, Panel, Series, Style, percent
from featurefront.results.result import Result


def expectation_panels(result: Result) -> list[Panel]:
    """By size, and by the share of incomplete rows. None for a run without an estimate."""
    estimate = result.any_estimate
    if not estimate or not (sizes := performance.expected(result, "max_features")):
        return []
    largest = result.front["n_features"].max()
    sizes = {size: each for size, each in sizes.items() if size <= largest} or sizes
    shares = performance.expected(result, "max_incomplete_rows")
    title, own = performance.main_title(estimate), performance.main_metric(result)
    every = [*sizes.values(), *shares.values(), *filter(None, [own])]
    ends = [end for each in every for end in (each["low"], each["high"])]
    up = Axis.around(f"{title} to expect", ends)

    def panel(across: Axis, name: str, points: dict[float, Interval], picked: float) -> Panel:
        series = [_series(name, "line", points, across, title)]
        if own:
            series.append(_series(performance.pick_title(result), "star", {picked: own}, across, title))
        return Panel(across, up, series)

    size, share = result.picked["n_features"], incomplete_share(result.picked, result)
    panels = [panel(Axis.counting("Features, at most", [*sizes, size]), "Best of its size", sizes, size)]
    if shares:
        across = Axis.around("Incomplete rows, at most", [*shares, share], is_share=True)
        panels.append(panel(across, "Within the limit", shares, share))
    return panels


def _series(name: str, style: Style, points: dict[float, Interval], across: Axis, title: str) -> Series:
    notes = [
        [
            f"{across.title}: {percent(x) if across.is_share else int(x)}",
            f"{title} {performance.with_span(each)}",
        ]
        for x, each in points.items()
    ]
    spans = [(each["low"], each["high"]) for each in points.values()]
    return Series(name, style, list(points), [each["value"] for each in points.values()], notes, spans=spans)
