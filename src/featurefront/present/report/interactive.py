"""Panels as Plotly's script takes them. Plain dicts: its Python classes would take a second to build them."""

import math
from html import escape
from typing import Any

from featurefront.present.report.charts import GRAY, INK, SHADES, Axis, Label, Panel, Series

Spec = dict[str, Any]

_LAYOUT = {
    "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
    "hovermode": "closest",
    "hoverlabel": {
        "align": "left",
        "bgcolor": "white",
        "bordercolor": INK,
        "font": {"size": 12, "color": INK},
    },
    "legend": {"x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 12}},
}
_CROWD = 150  # points, from which the dots are smaller


def flat(panel: Panel) -> Spec:
    # The legend has a fixed room. One that wraps is left over the points when Plotly resizes the plot.
    n_named = sum(bool(series.name) for series in panel.series)
    layout = _LAYOUT | {
        "xaxis": _axis(panel.x),
        "yaxis": _axis(panel.y) | {"ticksuffix": " "},
        "annotations": [_annotation(label) for label in panel.labels],
        "margin": {"l": 66, "r": 12, "t": 14 + 20 * n_named + 22 * bool(panel.title), "b": 45},
    }
    if panel.title:
        text = f"<b>{_literal(panel.title)}</b>"
        layout["title"] = {
            "text": text,
            "x": 0.01,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 6},
            "font": {"size": 14},
        }
    bands = [_band(series) for series in panel.series if series.spans and series.style == "band"]
    return {"data": bands + [_trace(series, panel.depth) for series in panel.series], "layout": layout}


def _band(series: Series) -> Spec:
    low, high = zip(*series.spans or [], strict=True)
    outline = {"type": "scatter", "mode": "none", "x": [*series.x, *series.x[::-1]], "y": [*low, *high[::-1]]}
    return outline | {
        "fill": "toself",
        "fillcolor": f"{series.color}26",
        "hoverinfo": "skip",
        "showlegend": False,
    }


def solid(panel: Panel) -> Spec | None:
    """The panel's points with their depth as a third axis, and y upwards."""
    if panel.depth is None:
        return None
    points = [series for series in panel.series if series.depth]
    scene = {
        name: _axis(axis)
        | {"tickfont": {"size": 11}, "nticks": 6, "showspikes": False, "gridcolor": "#CDD3DA"}
        for name, axis in {"xaxis": panel.x, "yaxis": panel.depth, "zaxis": panel.y}.items()
    }
    scene["camera"] = {"eye": {"x": 1.55, "y": -1.75, "z": 0.8}, "center": {"z": -0.17}}
    layout = _LAYOUT | {
        "scene": scene | {"aspectmode": "cube"},
        "showlegend": False,
        "margin": dict.fromkeys("lrtb", 0),
    }
    stems = [_stems(series, panel.y.limits[0]) for series in points if len(series.x) < _CROWD]
    return {"data": stems + [_solid_trace(series, panel.depth) for series in points], "layout": layout}


def _literal(text: str) -> str:
    """Plotly reads some HTML in its text. It fills in %{...} only in templates, and none is used here."""
    return escape(text, quote=False)


def _axis(axis: Axis) -> Spec:
    spec = {
        "title": {"text": _literal(axis.title), "font": {"size": 13}},
        "type": "log" if axis.is_log else "linear",
        "range": [math.log10(limit) if axis.is_log else limit for limit in axis.limits],
        "tickformat": "~%" if axis.is_share else "",
        "exponentformat": "none" if 1e-4 < max(map(abs, axis.limits)) < 1e10 else "e",
        "gridcolor": "#E8ECF0",
        "zeroline": False,
        "automargin": True,
    }
    if axis.names:
        return spec | {"tickvals": axis.ticks, "ticktext": list(map(_literal, axis.names))}
    return spec | ({"tickvals": axis.ticks, "tickformat": ",d"} if axis.ticks else {})


def _trace(series: Series, depth: Axis | None) -> Spec:
    color, style = series.color, series.style
    trace: Spec = {"type": "scatter", "x": series.x, "y": series.y, "name": _literal(series.name)}
    trace |= {"showlegend": bool(series.name), "hoverinfo": "text" if series.notes else "skip"}
    if series.notes:
        trace["hovertext"] = ["<br>".join(map(_literal, lines)) for lines in series.notes]
    if style == "cloud":
        sizes = [round(1.3 * area**0.5, 1) for area in series.areas]
        return trace | {
            "mode": "markers",
            "marker": {"color": color, "size": sizes, "opacity": 0.4, "line": {"width": 0}},
        }
    if series.spans and style != "band":
        above, below = (
            [abs(span[end] - (y or 0)) for span, y in zip(series.spans, series.y, strict=True)]
            for end in (1, 0)
        )
        trace["error_y"] = {"array": above, "arrayminus": below, "color": color, "thickness": 1, "width": 0}
    if style in ("dots", "star"):
        return trace | {"mode": "markers", "marker": _marker(series, depth)}
    line = {
        "color": color,
        "width": 5 if style == "rug" else 1.8,
        "shape": "hv" if style == "steps" else "linear",
    }
    return trace | {
        "mode": "lines+markers" if series.notes and len(series.x) < 60 else "lines",
        "line": line | {"dash": "dash" if style == "level" else "solid"},
        "marker": {"size": 5},
    }


def _marker(series: Series, depth: Axis | None) -> Spec:
    marker: Spec = {"color": series.color, "line": {"color": INK, "width": 0.6}}
    if series.style == "star":
        return marker | {"symbol": "star", "size": 16}
    marker["size"] = 10 if len(series.x) < _CROWD else 6
    if depth is None or not series.depth:
        return marker
    bar = {key: value for key, value in _axis(depth).items() if key.startswith("tick")}
    bar |= {
        "title": {"text": _literal(depth.title), "side": "right", "font": {"size": 13}},
        "thickness": 10,
        "outlinewidth": 0,
    }
    return marker | {"color": series.depth, "colorscale": SHADES, "colorbar": bar}


def _solid_trace(series: Series, depth: Axis) -> Spec:
    trace: Spec = _trace(series, depth) | {"type": "scatter3d", "y": series.depth, "z": series.y}
    marker = trace["marker"]
    marker |= {"symbol": "diamond" if series.style == "star" else "circle", "showscale": False}
    marker["size"] /= 2
    return trace


def _stems(series: Series, floor: float) -> Spec:
    """A line from each point down to the floor, which shows where it stands. None parts one from the next."""
    return {
        "type": "scatter3d",
        "mode": "lines",
        "x": [end for x in series.x for end in (x, x, None)],
        "y": [end for depth in series.depth or [] for end in (depth, depth, None)],
        "z": [end for y in series.y for end in (y, floor, None)],
        "line": {"color": GRAY, "width": 1.5},
        "hoverinfo": "skip",
    }


def _annotation(label: Label) -> Spec:
    anchor, shift = ("left", 10) if label.side == "right" else ("right", -10)
    place = {"x": label.x, "y": label.y, "xanchor": anchor, "xshift": shift}
    return place | {"text": _literal(label.text), "showarrow": False, "font": {"size": 11}}
