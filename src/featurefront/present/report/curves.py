"""The charts of held-out predictions."""

from collections.abc import Callable, Sequence
from functools import partial

from featurefront.metrics.curves import Curves
from featurefront.present.report.charts import Axis, Panel, Series, abridged
from featurefront.results.result import Result

GUIDES = {
    "calibration": "Where the curve follows the diagonal, predictions can be taken at face value.",
    "roc": "The further the curve bows above the diagonal, the better the model tells cases from the rest.",
    "net_benefit": "Where the model lies above both other lines, acting on it is the best of the three.",
    "risk_groups": "The further apart the curves, the better the model separates the rows.",
}


def panels(curves: Curves, classes: Sequence[str] = (), time: str = "Time") -> dict[str, Panel]:
    """By the names of `GUIDES`: those that the kind of target has. A class's place is its colour."""
    hues = {
        name: classes.index(name) if name in classes else place
        for place, name in enumerate(curves.get("roc", {}))
    }
    hues = hues if len(hues) > 1 else {}
    makers: dict[str, Callable[[Curves], Panel]] = {
        "calibration": _numbers if "cloud" in curves else partial(_calibration, hues=hues),
        "roc": partial(_roc, hues=hues),
        "net_benefit": _net_benefit,
        "risk_groups": partial(_risk_groups, time=time),
    }
    return {name: make(curves) for name, make in makers.items() if curves.get(name)}


def panels_of(curves: Curves, result: Result) -> dict[str, Panel]:
    return panels(
        curves, result.additive.classes if result.additive else (), result.labels.get(result.target, "Time")
    )


def _titled(title: str, curves: Curves) -> str:
    return f"{title}, at time {curves['horizon']:,.10g}" if "horizon" in curves else title


def _diagonal(axis: Axis, name: str) -> Series:
    return Series(name, "faint", axis.limits, axis.limits)


def _shares(title: str, top: float = 1) -> Axis:
    return Axis(title, (-0.02 * top, 1.02 * top), is_share=True)


def _calibration(curves: Curves, hues: dict[str, int]) -> Panel:
    bands = curves["calibration"]
    top = min(1, 1.1 * max(max(band["x"] + band["y"]) for band in bands.values()))
    across, up = _shares("Predicted risk", top), _shares("Observed share", top)
    series = [_diagonal(across, "Ideal")]
    if "risks" in curves:
        series.append(Series.rug(curves["risks"]["x"], curves["risks"]["y"], up, "Rows at each risk"))
    for name, band in bands.items():
        spans = list(zip(band["low"], band["high"], strict=True)) if len(bands) == 1 else None
        title = abridged(name) if len(bands) > 1 else "Model, with 95% band"
        series.append(Series(title, "band", band["x"], band["y"], spans=spans, hue=hues.get(name, 0)))
    return Panel(across, up, series, title=_titled("Calibration", curves))


def _numbers(curves: Curves) -> Panel:
    cloud, band = curves["cloud"], curves["calibration"][""]
    shown = cloud["x"] + cloud["y"] + band["x"] + band["y"]
    across, up = (Axis.around(title, shown) for title in ("Predicted", "Observed"))
    spans = list(zip(band["low"], band["high"], strict=True))
    series = [
        _diagonal(across, "Ideal"),
        Series("Rows", "cloud", cloud["x"], cloud["y"], depth=cloud["shares"]),
        Series("Mean of each tenth", "line", band["x"], band["y"], spans=spans, hue=1),
    ]
    return Panel(across, up, series, title="Predicted against observed")


def _roc(curves: Curves, hues: dict[str, int]) -> Panel:
    across, is_one = _shares("1 - specificity"), len(curves["roc"]) == 1
    lines = [
        Series("Model" if is_one else abridged(name), "line", each["x"], each["y"], hue=hues.get(name, 0))
        for name, each in curves["roc"].items()
    ]
    return Panel(
        across,
        _shares("Sensitivity"),
        [_diagonal(across, "Guessing"), *lines],
        title=_titled("ROC curve", curves),
    )


def _net_benefit(curves: Curves) -> Panel:
    model, everyone = curves["net_benefit"], curves["net_benefit_of_all"]
    across = _shares("Risk from which one would act", max(model["x"]))
    top = max(*model["y"], *everyone["y"], 1e-3)
    series = [
        Series("Act on none", "faint", across.limits, [0, 0]),
        Series("Act on all", "level", everyone["x"], everyone["y"]),
        Series("Model", "line", model["x"], model["y"]),
    ]
    return Panel(
        across, Axis("Net benefit", (-0.2 * top, 1.08 * top)), series, title=_titled("Decision curve", curves)
    )


def _risk_groups(curves: Curves, time: str) -> Panel:
    groups = curves["risk_groups"]
    series = [
        Series(name, "steps", each["x"], [1 - free for free in each["y"]], hue=hue)
        for (name, each), hue in zip(groups.items(), (2, 0, 1), strict=False)
    ]
    across = Axis.around(
        abridged(time, 36), [end for each in groups.values() for end in (each["x"][0], each["x"][-1])]
    )
    top = min(1.0, 1.1 * (1 - min(each["y"][-1] for each in groups.values()))) or 1.0
    return Panel(
        across, _shares("Have had the event", top), series, title="Cumulative incidence by predicted risk"
    )
