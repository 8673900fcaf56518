"""The report: one HTML file that needs no other, and no network."""

import json
import math
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from featurefront.findings.catalog import KINDS
from featurefront.findings.finding import Finding
from featurefront.findings.registry import in_words
from featurefront.messages import capitalised, counted, listed
from featurefront.metrics.curves import Curves
from featurefront.metrics.registry import METRICS, error_name
from featurefront.picking.pricing import incomplete_share
from featurefront.present import performance, reading_a_model, samples, wording
from featurefront.present.report import (
    columns,
    curves,
    expectations,
    exploring,
    interactive,
    progress,
    subsets,
    terms,
)
from featurefront.present.report.charts import abridged, percent, printable
from featurefront.present.report.methods import methods_paragraph
from featurefront.results.cautions import cautions, readers_cautions
from featurefront.results.records import ValidationRecord
from featurefront.results.result import Result

_HELPERS = {
    "wording": wording,
    "performance": performance,
    "number": performance.number,
    "guides": curves.GUIDES,
    "samples": samples,
    "digits": performance.digits,
    "effects_sheet": reading_a_model.effects_sheet,
    "effects_guide": reading_a_model.effects_guide,
    "points_by_feature": reading_a_model.points_by_feature,
    "risk_by_total": reading_a_model.risk_by_total,
    "meanings": METRICS,
    "link_sentence": terms.link_sentence,
    "exp": math.exp,
    "counted": counted,
    "error_name": error_name,
    "capitalised": capitalised,
    "abridged": abridged,
    "percent": percent,
    "incomplete_share": incomplete_share,
    "title_of": subsets.title_of,
    "figure_text": subsets.figure_text,
}


def render_page(result: Result, folder: str = ".") -> str:
    """`folder` is the run's, for the commands that the page shows."""
    figures = ["error", *subsets.trade_offs(result)]
    if "incomplete_rows" not in figures:
        figures.append("complete_rows")
    warned = cautions(result)
    grids = {"subsets": subsets.subsets_grid(result)}
    if wording.agreement_of(result):
        grids["frequency"] = columns.frequency_grid(result)
    if result.data["missing_cells"]:
        grids |= {"gappiest": columns.gappiest_grid(result), "patterns": columns.patterns_grid(result)}
    return (
        _environment()
        .get_template("report.html")
        .render(
            result=result,
            cautions=[in_words(each, with_remedy=False) for each in readers_cautions(result)],
            notices=[in_words(each, with_remedy=False) for each in result.findings if each not in warned],
            remedies=list(filter(None, map(_remedy, (*result.findings, *warned)))),
            grids=grids,
            plots=_plots(result)
            | {
                "offers": exploring.offers(result),
                "inUse": result.columns_in_use(),
                "folder": folder,
                "hasRows": result.can_refit,
            },
            next_steps=exploring.next_steps(result, folder),
            titles=[subsets.title_of(result, name) for name in figures],
            views=subsets.varying_trade_offs(result),
            figures=figures,
            is_off_front=subsets.is_off_front(result),
            missing=columns.missing_shares(result),
            methods=methods_paragraph(result),
        )
    )


def _remedy(finding: Finding) -> str:
    remedy = in_words(finding).removeprefix(in_words(finding, with_remedy=False)).strip()
    columns = f" ({listed(finding.columns, 3)})" if finding.columns else ""
    return remedy and f"{KINDS[finding.code].when.replace('`', '')}{columns}. {remedy}"


def render_validation(record: ValidationRecord, result: Result) -> str:
    plots = {"curves": _curve_plots(record["curves"], result)}
    return _environment().get_template("validation.html").render(record=record, result=result, plots=plots)


def _curve_plots(own: Curves, result: Result) -> dict[str, Any]:
    return {name: interactive.flat(panel) for name, panel in curves.panels_of(own, result).items()}


def _plots(result: Result) -> dict[str, Any]:
    """What the page's script draws."""
    fronts = [subsets.front_panel(result, against) for against in subsets.varying_trade_offs(result)]
    course = progress.convergence_panels(result) if len(result.convergence) > 1 and result.n_splits else []
    has_scatter = wording.agreement_of(result) and result.data["missing_cells"]
    return {
        "fronts": [interactive.flat(panel) for panel in fronts],
        "performance": [interactive.flat(panel) for panel in expectations.expectation_panels(result)],
        "terms": [
            interactive.flat(panel)
            for panel in terms.term_panels(result.additive, result.label(result.target))
        ]
        if result.additive
        else [],
        "curves": _curve_plots(result.held_out["curves"], result) if result.held_out else {},
        "solid": interactive.solid(fronts[0]) if result.n_splits and not result.updates else None,
        "frequency": [interactive.flat(columns.frequency_panel(result))] if has_scatter else [],
        "convergence": [interactive.flat(panel) for panel in course],
        "history": [interactive.flat(panel) for panel in progress.history_panels(result)],
    }


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("featurefront.present.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= _HELPERS
    environment.filters["setting"] = _setting
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals["plotly"] = Markup(
        (files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8")
    )
    return environment


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _setting(value: object) -> str:
    is_plain = isinstance(value, str) and value.isprintable() and len(value) > 1
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)
