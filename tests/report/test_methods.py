"""The methods paragraph says what was done, and nothing that was not."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from featurefront import NeighborsClassifier
from featurefront.picking.agreement import _far_better
from featurefront.picking.rules import RULES, PickLimits, choose
from featurefront.present.report.methods import methods_paragraph
from featurefront.search.catalog import ALGORITHMS

QUICK = {"max_evaluations": 3, "pick": "best"}


@pytest.mark.slow
def test_the_default_run(result):
    text = methods_paragraph(result)
    for phrase in [
        "6 columns of 120 rows, with 102 missing cells",
        "scaled to [0, 1]; missing numbers were filled with the column's mean.",
        "1 minus the accuracy of k-nearest neighbours (k = 5,",
        "stratified 10-fold",
        "63 subsets scored",
        "is exact",
        "top of a ranking",
        "2 outer folds",
        f"was {result.estimate['error']:.3f} (SD",
        f"numpy {np.__version__}",
        "random seed 0.",
    ]:
        assert phrase in text
    for phrase in ["stand-in", "one-hot", "The folds chose", "Here the front", "Subsets had to"]:
        assert phrase not in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (
            {"scaler": None, "imputer": "median"},
            "not scaled; missing numbers were filled with the column's median",
            "[0, 1]",
        ),
        (
            {"imputer": SimpleImputer(strategy="constant")},
            "filled by SimpleImputer(strategy='constant')",
            "mean",
        ),
        ({"estimator": NeighborsClassifier(3)}, "(k = 3,", "k = 5"),
        (
            {"estimator": DecisionTreeClassifier(), "imputer": None, "cv": 2},
            "left to the estimator",
            "nearest",
        ),
        ({"scoring": "neg_brier_score"}, "error was the Brier score", "1 minus"),
        ({"cv": ShuffleSplit(3, random_state=0)}, "3 splits given by ShuffleSplit(", "stratified"),
        ({"groups": np.arange(120) // 30}, "grouped 4-fold", "10-fold"),
        (
            {"keep": ["a"], "max_features": 3},
            "had to have at most 3 features and contain 'a'.",
            "No subset could",
        ),
        ({"exclude": ["b"]}, "No subset could contain 'b'.", "Subsets had to"),
        ({"objectives": ["error", "incomplete_rows"]}, "and the share of rows with", "number of features"),
        ({"estimator": "logistic_regression", "cv": 2}, "scikit-learn's logistic regression", "nearest"),
    ],
)
def test_it_follows_the_settings(fit, options, said, unsaid):
    text = methods_paragraph(fit(**QUICK, **options).result_)
    assert said in text
    assert unsaid not in text


def test_a_sample_that_is_enumerated_gives_no_exact_front(fit):
    text = methods_paragraph(fit(max_rows=60, algorithm="exhaustive", pick="best").result_)
    for phrase in ["63 subsets scored", "The search saw a sample of 60 rows", "is not proven"]:
        assert phrase in text


@pytest.mark.slow
def test_a_pipeline_that_prepares_the_columns_itself(fit):
    steps = make_column_transformer((SimpleImputer(), ["a", "b"])), DecisionTreeClassifier()
    text = methods_paragraph(fit(estimator=make_pipeline(*steps), cv=2, keep=["a", "b"], **QUICK).result_)
    assert "own pipeline" in text
    assert "[0, 1]" not in text


@pytest.mark.slow
def test_with_a_regressor_knn_is_a_stand_in_and_auto_is_one_se(fit, table):
    fitted = fit(
        table[0].drop(columns="a"), table[0]["a"], estimator="linear_regression", cv=2, max_evaluations=3
    )
    text = methods_paragraph(fitted.complete_result())
    for phrase in ["1 minus the R²", "over 2-fold", "stand-in", "fifths", "'auto' takes the smallest subset"]:
        assert phrase in text


def test_a_pick_that_the_front_overruled(result, selector):
    poor = result.picked | {"error": 0.9}
    subset, reason = _far_better(poor, result.front, selector._run.problem)
    resampling = result.resampling | {"subsets": {"auto": subset}, "reasons": {"auto": reason}}
    resampling["is_overruled"] = True
    assert "Here the front was far better" in methods_paragraph(
        choose(replace(result, resampling=resampling), "auto")
    )


def test_limits_that_the_resampled_pick_exceeds(result):
    text = methods_paragraph(choose(result, "auto", PickLimits(max_missing=0)))
    assert "with missing at most 0, takes the subset of the front with the lowest error" in text
    assert "was not estimated" in text


def test_every_rule_and_algorithm_has_its_own_words(result, genetic):
    texts = [
        methods_paragraph(choose(result, rule)) for rule in RULES if rule not in ("fitness", "named")
    ] + [methods_paragraph(genetic)]
    assert len({text.split(" takes ")[1].split(". It gave")[0] for text in texts}) == len(RULES) - 1
    assert "population 6," in texts[-1]
    for name in ALGORITHMS:
        assert f"searched by {name}." not in methods_paragraph(replace(result, algorithm=name))
