"""The methods paragraph says what was done, and nothing else. The records are fixed: a release froze them."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from featurefront import NeighborsClassifier, load_result
from featurefront.learners.catalog import resolve_learner
from featurefront.picking.rules import RULES, PickLimits, choose
from featurefront.present.report.methods import methods_paragraph
from featurefront.search.catalog import ALGORITHMS

FROZEN = Path(__file__).parents[1] / "released/5462c52/finished"
KNN = load_result(FROZEN / "select-knn")


def sentences(result):
    return re.split(r"(?<=\.) (?=[A-Z])", methods_paragraph(result))


def changes(result):
    """The sentences that the k-NN run does not have."""
    return [each for each in sentences(result) if each not in sentences(KNN)]


def with_settings(**settings):
    return replace(KNN, settings=KNN.settings | settings)


def with_learner(estimator):
    learner = resolve_learner(estimator, 5)
    own = {"description": learner.description, "own_preparation": learner.own_preparation}
    return replace(KNN, learner=KNN.learner | own)


PIPELINE = make_pipeline(make_column_transformer((SimpleImputer(), ["a"])), DecisionTreeClassifier())
NEIGHBOURS = "k-nearest neighbours (k = 5, Euclidean distance, tied neighbours sharing their votes)"


def test_a_whole_paragraph():
    assert sentences(KNN)[:8] == [
        "Features for predicting 'outcome' (2 classes) were selected from 14 candidate columns of 90 "
        "rows, with 26 missing cells.",
        "The analyst excluded 'seen', 'smoker', 'patient', 'weight', 'site', 'grade', 'days', 'months' "
        "and 1 more.",
        "Subsets had to have at most 4 features.",
        "Once before each search, numeric columns were scaled to [0, 1]; categorical columns were one-hot "
        "encoded, each counting as one feature; missing numbers were filled with the column's mean; missing "
        "categories took the mean of the encoding.",
        f"A subset's error was 1 minus the accuracy of {NEIGHBOURS}, averaged over stratified 3-fold "
        "cross-validation.",
        "Subsets were searched by enumeration.",
        "The Pareto front over the cross-validated error, the number of features and the subset's share of "
        "the table's gaps was taken from the 30 subsets scored in 30 evaluations; it has 6 points and is "
        "exact.",
        "Forward selection on the Brier score of k-nearest neighbours was repeated in 20 subsamples of the "
        "rows; its stability index (Nogueira et al. 2018) was 0.31.",
    ]
    rule, gave, _, nested, _, metrics, error, software = sentences(KNN)[8:]
    assert rule == f"The choice was {RULES['auto'].method}."
    assert gave == "That gave 3 features: 'age', 'bmi', 'glucose'."
    assert nested.endswith("was repeated in 5 outer folds of a nested cross-validation.")
    assert metrics.startswith("The estimates were: AUC 0.884 (0.792 to 0.951); Brier score 0.151 (0.101 to")
    assert error.endswith("against 0.189 for all columns and 0.489 for the majority class.")
    assert software.endswith("numba 0.68.1, moocore 0.3.2) with the random seed 0.")


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (with_settings(scaler=None), "numeric columns were not scaled; categorical"),
        (with_settings(imputer="median"), "filled with the column's median; missing categories"),
        (with_settings(imputer="SimpleImputer()"), "numbers were filled by SimpleImputer(); missing"),
        (with_settings(imputer=None), "one feature; missing values were left to the estimator."),
        (with_settings(cv="ShuffleSplit()"), "averaged over 3 splits given by ShuffleSplit()."),
        (with_settings(keep=["age"]), "Subsets had to have at most 4 features and contain 'age'."),
        (with_settings(min_features=2), "have at least 2 features and have at most 4 features."),
        (with_learner(NeighborsClassifier(3)), "accuracy of k-nearest neighbours (k = 3,"),
        (with_learner("logistic_regression"), "accuracy of scikit-learn's logistic regression, averaged"),
        (replace(KNN, scoring="neg_brier_score"), "A subset's error was the Brier score of k-nearest"),
        (replace(KNN, objectives=["error", "incomplete_rows"]), "error and the share of rows with a missing"),
        (replace(KNN, exact=False), "it has 6 points and is not proven to be complete."),
        (replace(KNN, sample={"search_rows": 60}), "The search saw a sample of 60 rows, and the figures"),
        (replace(KNN, resampling=KNN.resampling | {"is_own_learner": False}), "as a stand-in for the"),
    ],
)
def test_one_setting_changes_one_sentence(result, words):
    (changed,) = changes(result)
    assert words in changed


def test_a_pipeline_that_prepares_the_columns_itself():
    own = "The columns were prepared by the estimator's own pipeline, within each fold."
    assert sentences(with_learner(PIPELINE))[3] == own
    assert len(sentences(with_learner(PIPELINE))) == len(sentences(KNN))


def test_groups():
    text = methods_paragraph(load_result(FROZEN / "select-groups"))
    for words in ("90 rows in 30 groups", "over grouped 3-fold", "with no group on both sides of a split"):
        assert words in text


def test_with_a_regressor_knn_is_a_stand_in_and_auto_is_one_se():
    text = methods_paragraph(load_result(FROZEN / "select-numbers"))
    for words in ("1 minus the R²", "with the target cut into fifths", "choice was the smallest subset"):
        assert words in text


def test_limits_that_the_resampled_pick_exceeds():
    assert changes(choose(KNN, "auto", PickLimits(max_missing=0))) == [
        "Among subsets with no missing values, the choice was the subset of the front with the lowest error.",
        "That gave 1 feature: 'glucose'.",
        "The performance on new rows was not estimated.",
    ]


def test_every_rule_and_algorithm_has_its_own_words():
    results = [choose(KNN, rule) for rule in RULES if rule not in ("fitness", "named", "priced")]
    results.append(choose(replace(KNN, default_rules=KNN.default_rules | {"auto": "priced"}), "auto"))
    texts = [*map(methods_paragraph, results), methods_paragraph(load_result(FROZEN / "select-ga"))]
    assert len({text.split(" choice was ")[1].split(". That gave")[0] for text in texts}) == len(RULES) - 1
    named = {name: sentences(replace(KNN, algorithm=name))[5] for name in ALGORITHMS}
    assert len(set(named.values())) == len(ALGORITHMS)
    assert [name for name, text in named.items() if text == f"Subsets were searched by {name}."] == []
