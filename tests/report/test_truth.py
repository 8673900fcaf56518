"""Sentences and figures that once contradicted each other."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report.test_page import text_of

from featurefront import ParetoSelector, assess, load_result, validate
from featurefront.picking.limits import PickLimits
from featurefront.picking.rules import choose
from featurefront.present import performance, wording
from featurefront.present.report import curves, terms
from featurefront.present.report.methods import methods_paragraph

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def assessed(task, X, y, **options):
    model = samples.fitted(task, X, y, **options)
    return model.complete_result(estimate=assess(model, X, y))


@pytest.fixture(scope="module")
def prices():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"area": rng.uniform(1e6, 5e6, 2000), "town": rng.integers(0, 25, 2000).astype(str)})
    X.loc[:7, "town"] = "palace"
    y = (
        X["area"] / 10
        + 3000 * pd.to_numeric(X["town"], errors="coerce").fillna(900)
        + 9000 * rng.normal(size=2000)
    )
    return assessed("numbers", X.assign(town="the " + X["town"]), y, link="identity", max_pairs=0)


def test_a_capped_r2_is_not_called_the_models_and_no_figure_has_an_exponent(prices):
    assert prices.estimate["metrics"]["r2"]["value"] > 0.9
    text = text_of(prices).partition("All settings")[0]
    assert "R² of 0.85" not in text
    assert not re.search(r"\de\+\d", text)


def test_a_rare_level_is_shown_and_flattens_no_other_chart(prices):
    panels = {panel.title.split(":")[0]: panel for panel in terms.term_panels(prices.additive, "y")}
    assert panels["town"].y.names[0].startswith("the palace")
    assert np.ptp(panels["area"].series[1].y) > np.ptp(panels["area"].y.limits) / 2


def test_the_stability_is_never_that_of_another_rule(prices):
    assert "5 outer folds" in wording.stability_sentence(prices)
    for again in (choose(prices, "knee"), choose(prices, "auto", PickLimits(max_features=1))):
        assert "outer folds" not in wording.stability_sentence(again)
        assert "How often each column is chosen" not in text_of(again)


def test_the_methods_count_no_event_column_and_put_limits_in_words(run, tmp_path):
    X, y = samples.cohort()
    X.join(y.astype({"event": int})).to_csv(file := tmp_path / "table.csv", index=False)
    run(
        "fit",
        file,
        "--target=time",
        "--event=event",
        "--max-incomplete-rows=0",
        "--horizon=5",
        "--out",
        tmp_path / "run",
    )
    methods = methods_paragraph(result := load_result(tmp_path / "run"))
    for words in ("3 candidate columns", "with no missing value in any row", "Cox-Snell R²"):
        assert words in methods
    assert not re.search("xcluded|incomplete_rows|cost", methods)
    assert "Excluded on request" not in text_of(result)
    titles = [panel.title for panel in curves.panels_of(result.estimate["curves"], result).values()]
    assert titles[:3] == [f"{name}, at time 5" for name in ("Calibration", "ROC curve", "Decision curve")]


def test_a_class_has_one_colour_and_gap_lines_have_a_legend():
    result = assessed("more", *samples.correlated(600, "more", gaps=0.1), keep=["b"])
    panels = [
        *terms.term_panels(result.additive, "y"),
        *curves.panels_of(result.estimate["curves"], result).values(),
    ]
    colours = {
        (each.name, each.color) for panel in panels for each in panel.series if each.name in set("pqr")
    }
    assert len(colours) == len(dict(colours)) == len({colour for _, colour in colours}) == 3
    assert "Dashed: not recorded" in [each.name for panel in panels for each in panel.series]


def test_the_first_screen_has_no_command_and_no_word_of_a_cutoff_that_nobody_chose():
    X, y = samples.graded(600, "numbers")
    is_case = (y + 14 * np.random.default_rng(0).normal(size=600) > 15).astype(int)
    result = assessed("two", X.assign(id=np.arange(600)), is_case)
    answer, _, rest = text_of(replace(result, unflagged="1")).partition("The front:")
    assert not re.search("--|flags nobody|it finds", answer)
    assert "--cutoff" in rest
    assert "the log odds that y is 1" in rest


def test_a_validation_compares_the_outcome_and_shows_shares_in_one_order():
    (X, y), (new, outcomes) = samples.cohort(400), samples.cohort(300, seed=1)
    model = samples.fitted("survival", X.assign(flag=(X.index % 4 > 0) * 1), y, keep=["flag"])
    page = validate(
        model, new.assign(flag=(new.index % 3 == 0) * 1, site=new.index % 2), outcomes, by="site"
    ).page()
    text = " ".join(re.sub("<[^>]*>", " ", page.partition("<main>")[2].partition("</main>")[0]).split())
    assert "flag 0 100 (25%) 200 (67%) 1 300 (75%) 100 (33%)" in text
    assert f"event {y['event'].sum()} ({y['event'].mean():.0%}) {outcomes['event'].sum()} (" in text
    assert "By site" in text
    for low, value, high in ((0.6, 0.8, 1.01), (1.01, 1.02, 1.03)):  # unclear, and too small to matter
        assert not performance.miscalibration(
            {"observed_expected": {"low": low, "value": value, "high": high}}
        )
    early = validate(model, new.assign(flag=1), outcomes.assign(time=outcomes["time"] * 1.9))
    assert "The predictions are too high here" in early.page()
    assert "Follow-up" in text


def test_a_notebook_shows_the_model_and_no_repr_is_long(prices, vast):
    X, y = samples.graded()
    model = samples.fitted("two", X := X.rename(columns={"a": "<a>"}), y)
    estimate, selector = assess(model, X, y), ParetoSelector(max_evaluations=20, random_state=0).fit(X, y)
    for shown in (model, selector):
        html = shown._repr_mimebundle_()["text/html"]
        assert html == shown._repr_html_()
        assert ("&lt;a&gt;" in html, "<a>" in html, "★" in html, "max_time" in html) == (
            True,
            False,
            True,
            False,
        )
    assert "east: " in model._repr_html_()
    assert "max_time" in samples.predictor("two")._repr_html_()
    assert "Brier score</td>" in estimate._repr_html_()
    every = (model, selector, estimate, model.model_, model.model_.additive, model.result_, prices, vast)
    assert max(len(repr(each)) for each in every) < 800


def test_the_terminal_prints_a_small_model_whole_and_the_help_hides_nothing(run, tmp_path):
    X, y = samples.graded()
    X.assign(y=y).to_csv(file := tmp_path / "table.csv", index=False)
    out = run("fit", file, "--target=y", "--no-estimate", "--out", tmp_path / "run").out
    for term in load_result(tmp_path / "run").additive.terms:
        assert all(f" {name}: " in out for name in term.cell_names)
    text = run("fit", "--help").out
    assert text.index("Common options") < text.index("--missing") < text.index("The outcome:")
    assert all(f"--{name}" in text for name in ("jobs", "resume", "overwrite", "cv", "sheet", "cost"))
