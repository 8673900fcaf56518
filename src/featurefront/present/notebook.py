"""Short HTML for a notebook, which needs no script."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from featurefront.messages import capitalised, counted, listed
from featurefront.metrics.intervals import Interval
from featurefront.model.model import Model
from featurefront.picking.pricing import incomplete_share
from featurefront.present import performance
from featurefront.present.report.charts import percent
from featurefront.present.report.subsets import is_pick
from featurefront.present.terminal_terms import points_rows, term_rows
from featurefront.results.result import Result

_MOST_ROWS = 12


class ShownInNotebooks:
    """It replaces scikit-learn's box of parameters, once there is more to show."""

    def _as_html(self) -> str | None:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return self._as_html() or super()._repr_html_()  # type: ignore[misc]

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if html := self._as_html():
            return {"text/plain": repr(self), "text/html": html}
        return super()._repr_mimebundle_(**options)  # type: ignore[misc]


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        text = "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{text}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', titles)}</thead><tbody>{body}</tbody></table>"


def metrics_table(metrics: Mapping[str, Interval]) -> str:
    return table(["Metric", "Value", "95% interval", "What it is"], performance.metric_rows(metrics))


def terms_table(model: Model, target: str) -> str:
    if model.per_point:
        return table(["Feature", "Points"], _joined(points_rows(model)))
    lead, rows, rest = term_rows(model, target)
    return paragraph(f"{lead} {rest}") + table(["Term", "Values"], _joined(rows))


def _joined(rows: list[tuple[str, list[str]]]) -> list[tuple[str, str]]:
    return [(title, " · ".join(cells)) for title, cells in rows]


def run_summary(name: str, result: Result) -> str:
    """The chosen columns, their terms, and the front near the pick."""
    features = [*map(result.label, result.picked["features"])]
    parts = [
        paragraph(
            f"{name} uses {len(features):,} of {counted(result.n_candidates, 'column')}: "
            f"{listed(features, 25)}."
        )
    ]
    if result.additive:
        parts.append(terms_table(result.additive, result.label(result.target)))
    if result.updates:
        update = result.updates[-1]
        parts.append(paragraph(performance.update_sentence(update, result.task)))
        return "".join([*parts, metrics_table(update["metrics"])])
    if result.pick["decided_by"] == "named":  # such as a model without a column, which no search scored
        return "".join([*parts, paragraph(result.pick["reason"])])
    subsets = sorted(result.subsets(), key=lambda each: (each["n_features"], each["error"]))
    place = [each["features"] for each in subsets].index(result.picked["features"])
    start = max(0, min(place - _MOST_ROWS // 2, len(subsets) - _MOST_ROWS))
    rows = [
        (
            "★" if is_pick(result, each) else "",
            f"{each['n_features']:,}",
            percent(incomplete_share(each, result)),
            f"{each['error']:,.3f}",
            listed(each["features"], 6),
        )
        for each in subsets[start : start + _MOST_ROWS]
    ]
    lead = f"{result.pick['reason']} Here are {len(rows)} of the {len(subsets):,} on the front:"
    titles = ["", "Features", "Incomplete rows", capitalised(result.search_error_name), "Columns"]
    return "".join([*parts, paragraph(lead), table(titles, rows)])
