import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GroupKFold, KFold, RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, RobustScaler, StandardScaler

from featurefront import InputError, NeighborsClassifier, Notice, ParetoSelector, SelectionProblem
from featurefront.data.samples import sample_rows
from featurefront.learners.neighbors.scorer import KernelScorer

from samples import all_masks, plainly_prepared, planted

OF_ANY_CLASSES = ["accuracy", "balanced_accuracy", "f1_macro", "f1_micro", "f1_weighted", "matthews_corrcoef"]
OF_ANY_CLASSES += ["roc_auc_ovr", "average_precision", "neg_brier_score"]


def oracle(estimator, matrix, y, problem, scoring=None):
    scores = cross_val_score(estimator, matrix, y, cv=problem.splits, scoring=scoring, error_score="raise")
    return (not str(scoring).startswith("neg_")) - scores.mean()


def whole(problem):
    return problem.evaluate(np.ones((1, len(problem.feature_names)), bool))[0, 0]


@pytest.mark.parametrize(
    ("scoring", "n_classes"),
    [("f1", 2), ("roc_auc", 2), *((name, n) for name in OF_ANY_CLASSES for n in (2, 3))],
)
@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.slow
def test_kernel_scores_equal_scikit_learns(scoring, n_classes, has_ties):
    X, y = planted(n_features=3, gaps=0)
    y = y + (n_classes - 2) * (X["f2"] > 0.5).to_numpy()
    X, estimator = (X.round(), NeighborsClassifier()) if has_ties else (X, KNeighborsClassifier())
    cv = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
    problem, masks = SelectionProblem(X, y, cv, scoring=scoring), all_masks(3)[[1, 6]]
    expected = [oracle(estimator, plainly_prepared(X)[:, mask], y, problem, scoring) for mask in masks]
    assert isinstance(problem.scorer, KernelScorer)
    assert problem.evaluate(masks)[:, 0] == pytest.approx(expected, abs=1e-10)
    assert problem.scorer.split_errors(masks).mean(axis=1) == pytest.approx(expected, abs=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize("scoring", ["f1", "recall", "average_precision", "neg_brier_score"])
@pytest.mark.parametrize("estimator", [None, "logistic_regression"])
def test_the_positive_class_is_1_or_else_the_last(scoring, estimator):
    X, y = planted()
    errors = [
        whole(SelectionProblem(X, labels, KFold(3), scoring=scoring, estimator=estimator))
        for labels in (y, np.where(y, "yes", "no"), 2 - y)
    ]
    assert errors == pytest.approx([errors[0]] * 3, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimator", "scoring"),
    [
        (None, "precision"),
        (None, make_scorer(fbeta_score, beta=2)),
        (LogisticRegression(), "neg_log_loss"),
        (make_pipeline(StandardScaler(), LogisticRegression()), None),
        (Ridge(), "neg_mean_absolute_error"),
    ],
)
def test_the_general_path_equals_cross_val_score(estimator, scoring):
    X, y = planted()
    y = X["f0"] * 100 + X["f1"] if isinstance(estimator, Ridge) else y
    X["level"] = np.array(["a", "b", "c", None])[np.arange(len(X)) % 4]
    problem = SelectionProblem(X, y, 3, estimator=estimator, scoring=scoring)
    expected = oracle(
        KNeighborsClassifier() if estimator is None else estimator, plainly_prepared(X), y, problem, scoring
    )
    assert whole(problem) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"imputer": "median"}, [MinMaxScaler(), SimpleImputer(strategy="median")]),
        ({"imputer": KNNImputer()}, [MinMaxScaler(), KNNImputer()]),
        ({"scaler": "standard"}, [StandardScaler(), SimpleImputer()]),
        ({"scaler": "robust"}, [RobustScaler(), SimpleImputer()]),
        ({"scaler": None}, [SimpleImputer()]),
    ],
)
def test_other_preparations(options, steps):
    X, y = planted(gaps=0.3)
    X = X**3 * np.arange(1, 7)
    problem, matrix = (
        SelectionProblem(X, y, 3, scoring="neg_brier_score", **options),
        make_pipeline(*steps).fit_transform(X),
    )
    assert whole(problem) == pytest.approx(
        oracle(NeighborsClassifier(), matrix, y, problem, "neg_brier_score")
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", [SimpleImputer, KNNImputer, pytest.param(IterativeImputer, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("estimator", [NeighborsClassifier(), LogisticRegression()])
@pytest.mark.filterwarnings("ignore::featurefront.Notice")
def test_an_indicator_of_gaps_belongs_to_its_feature(kind, estimator):
    X, y = planted(n_features=4, gaps=0.3)
    X["f3"] = X["f3"].fillna(0).mask(y == 1)  # its gaps alone tell the class
    filled = make_pipeline(MinMaxScaler(), kind(add_indicator=True)).fit_transform(X)
    X.insert(0, "empty", np.nan)
    X.insert(0, "ward", np.array(["a", "b"])[np.arange(len(X)) % 2])
    options = {"estimator": estimator, "scoring": "neg_brier_score", "imputer": kind(add_indicator=True)}
    problem = SelectionProblem(X, y, 3, **options)
    for names, places in {("f0",): [0], ("f0", "f2"): [0, 2, 4], ("f3",): [3, 5]}.items():
        expected = oracle(estimator, filled[:, places], y, problem, "neg_brier_score")
        assert problem.evaluate([X.columns.isin(names)])[0, 0] == pytest.approx(expected, abs=1e-6)
        peer = clone(estimator).fit(filled[:, places], y).predict_proba(filled[:, places])
        assert problem.trainer.model(names).predict_proba(X) == pytest.approx(peer, abs=1e-6)


def test_a_scaler_may_add_no_indicators():
    with pytest.raises(InputError, match="turned 6 columns into 10"):
        SelectionProblem(*planted(), scaler=SimpleImputer(add_indicator=True))


@pytest.mark.slow
def test_an_estimator_can_be_given_the_gaps():
    X, y = planted()
    X = pd.DataFrame({"told_by_its_gaps": np.where(y, np.nan, np.arange(len(y)) % 3 - 1)})
    booster = HistGradientBoostingClassifier(max_iter=10, min_samples_leaf=5)
    assert whole(SelectionProblem(X, y, 2, estimator=booster, imputer=None)) == 0
    with pytest.raises(InputError, match="cannot use gaps"):
        SelectionProblem(X, y, imputer=None)
    with pytest.raises(InputError, match="NaN"):
        whole(SelectionProblem(X, y, estimator="logistic_regression", imputer=None))


@pytest.mark.slow
def test_a_pipeline_with_a_column_transformer_gets_the_tables_own_columns():
    X, y = planted(n_features=2)
    X["level"] = np.array(["a", "b", "c"])[np.arange(len(X)) % 3]
    encoder = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    pipeline = make_pipeline(encoder, LogisticRegression())
    problem = SelectionProblem(X, y, 3, estimator=pipeline)
    assert whole(problem) == pytest.approx(oracle(pipeline, X, y, problem))


@pytest.mark.slow
def test_a_random_estimator_gives_one_front_on_any_number_of_jobs():
    X, y = planted(n_features=3)
    options = {"estimator": RandomForestClassifier(3), "cv": 2, "random_state": 0}
    one, two = (ParetoSelector(**options, n_jobs=n_jobs).fit(X, y).front_ for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two)


def test_a_score_that_a_fold_cannot_define():
    X, _ = planted()
    y = np.arange(len(X)) < 4
    with pytest.warns(Notice, match="4 rows of the class True.*4 folds are used instead of 10"):
        assert np.isfinite(whole(SelectionProblem(X, y, scoring="roc_auc")))
    three = np.where(y, 2, np.arange(len(X)) % 2)
    with pytest.warns(Notice, match="4 folds are used instead of 10"):
        assert np.isfinite(whole(SelectionProblem(X, three, scoring="average_precision")))
    with pytest.raises(InputError, match="not defined on split 2"):
        SelectionProblem(X, y, KFold(3), scoring="f1")
    with pytest.raises(InputError, match="only 1 row of the class"):
        SelectionProblem(X, np.arange(len(X)) < 1, scoring="roc_auc")
    with pytest.raises(InputError, match="the scorer gave nan"):
        whole(SelectionProblem(X, y, scoring=lambda estimator, X, y: np.nan))
    with pytest.raises(InputError, match="Use 'f1_macro'"):
        SelectionProblem(X, np.arange(len(X)) % 3, scoring="f1")


def test_accuracy_on_a_rare_class_names_the_baseline():
    X, _ = planted()
    with pytest.warns(Notice, match="majority baseline, always answering 0, has an error of 0.050"):
        ParetoSelector(pick="best").fit(X, (np.arange(len(X)) < 6).astype(int))


def patients(n_patients=60, n_visits=6):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(n_patients), n_visits)
    X = rng.normal(size=(n_patients, 5))[groups] + rng.normal(0, 0.01, (len(groups), 5))
    return X, rng.integers(2, size=n_patients)[groups], np.char.add("patient ", groups.astype(str))


@pytest.mark.parametrize("cv", [10, GroupKFold(4)])
def test_labels_that_are_random_for_each_group_score_as_chance(cv):
    X, y, groups = patients()
    problem = SelectionProblem(X, y, cv, groups=groups)
    assert not any(set(groups[train]) & set(groups[test]) for train, test in problem.splits)
    assert 0.35 < whole(problem) < 0.65
    assert whole(SelectionProblem(X, y)) < 0.05


def test_grouped_folds_are_stratified_and_even():
    X, y, groups = patients()
    positives = [y[test].sum() / 6 for _, test in SelectionProblem(X, y, 5, groups=groups).splits]
    assert np.ptp(positives) <= 1


def test_bad_groups():
    X, y, groups = patients()
    with pytest.raises(InputError, match="one group on both sides"):
        SelectionProblem(X, y, KFold(3, shuffle=True), groups=groups)
    with pytest.raises(InputError, match="missing in 1 row"):
        SelectionProblem(X, y, groups=[None, *groups[1:]])
    with pytest.warns(Notice, match="3 groups, 3 folds"):
        SelectionProblem(X, y, groups=np.arange(len(y)) % 3)


def test_a_sample_keeps_the_shares_of_classes_and_the_rare_ones():
    strata = np.repeat([0, 1, 2], [700, 299, 1])
    assert np.bincount(strata[sample_rows(strata, 101, np.random.default_rng(0))]).tolist() == [70, 30, 1]


def test_held_out_errors_use_the_preparation_of_the_training_rows():
    X, y = planted(200)
    training, test = X[:120], X[120:] * 1.5
    peer = KNeighborsClassifier().fit(plainly_prepared(training), y[:120])
    error = SelectionProblem(training, y[:120]).held_out_errors(test.iloc[:, ::-1], y[120:], [[True] * 6])
    assert error == pytest.approx(1 - peer.score(plainly_prepared(test, training), y[120:]))
