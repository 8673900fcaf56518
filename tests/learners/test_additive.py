"""The additive model against plain twins, and on hostile tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score

from featurefront import ParetoClassifier, ParetoRegressor, load_result
from featurefront.gaps import Gaps
from featurefront.learners.additive.fitting import fit_terms
from featurefront.learners.additive.reference import Reference
from featurefront.learners.additive.scoring import WIDTH, Quadratic
from featurefront.learners.fitted import FittedModel
from featurefront.model.formula import is_coherent
from featurefront.store.upgrades import _formula_2
from featurefront.targets.classes import Classes
from featurefront.targets.numbers import Numbers

import samples

every_kind = pytest.mark.parametrize("kind", [ParetoClassifier, ParetoRegressor])


def plain_design(X, design):
    """Each shape, interpolated or looked up by pandas and NumPy."""
    columns = []
    for name, cells, basis in zip(X, *design[:2], strict=True):
        for shape in basis:
            if cells.levels:
                values = X[name].map(dict(zip(cells.levels, shape, strict=False)))
            else:
                values = np.interp(X[name], cells.knots, shape[:-1])
            columns.append(np.where(X[name].isna(), shape[-1], values))
    return np.column_stack(columns)


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [None, 2, 4])
@pytest.mark.parametrize(
    ("n_rows", "is_weighted"),
    [(30, False), (300, False), (300, True), (8000, True)],
    ids=["wide", "plain", "weighted", "sampled"],
)
def test_the_final_fit_is_that_of_scikit_learn(n_classes, n_rows, is_weighted, monkeypatch):
    monkeypatch.setattr("featurefront.learners.additive.fitting._CELLS_OF_A_SAMPLE", 0)
    X, y = samples.graded(n_rows, "numbers")
    y = pd.qcut(y, n_classes, labels=False) if n_classes else (y - y.mean()) / y.std(ddof=0)
    target = (Classes if n_classes else Numbers).read(y, n_rows)
    weights = 1.0 + np.arange(n_rows) % 5 * is_weighted
    target = replace(target, weights=weights if is_weighted else None)
    design = Reference(X, target, np.arange(6), 1.0, True, 0, 0, 1).design(range(6))
    matrix, likelihood = plain_design(X, design), target.likelihood()
    fit = fit_terms(design, target, likelihood, penalty=3.0)
    twin = LogisticRegression(C=1 / 3, tol=1e-10, solver="newton-cg") if n_classes else Ridge(3.0)
    squares = (
        ((np.eye(n_classes)[y] - np.bincount(y, weights) / weights.sum()) ** 2).sum(axis=1)
        if n_classes
        else 1
    )
    twin.fit(matrix, y, weights * (weights * squares).sum() / (weights**2 * squares).sum())
    scores = likelihood.origin + likelihood.unit * (matrix @ fit.coefficients.T + fit.intercept)
    own = target.link().apply(scores.T).T
    expected = twin.predict_proba(matrix)[:, -own.shape[1] :] if n_classes else twin.predict(matrix)[:, None]
    # On a tall table the solver stops well within the standard errors.
    np.testing.assert_allclose(own, expected, atol=1e-5 if n_rows < 1000 else 4e-3)


@pytest.mark.slow
@pytest.mark.parametrize("n_outputs", [1, 3])
def test_the_score_is_that_of_a_plain_solve(n_outputs):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(200, 36 * WIDTH)) + rng.normal(size=(200, 1))
    responses = rng.normal(size=(200, n_outputs))
    gram, products = matrix.T @ matrix + np.eye(36 * WIDTH), responses.T @ matrix / np.linalg.norm(responses)
    sizes = rng.permutation([*range(37), *[3] * 20])  # with full and part vectors, and past the largest
    masks = np.array([rng.permutation(36) < size for size in sizes])
    expected = [
        1 - np.trace(products[:, own] @ np.linalg.solve(gram[own][:, own], products[:, own].T))
        for own in masks.repeat(WIDTH, axis=1)
    ]
    errors = Quadratic(gram, products).errors(masks)
    np.testing.assert_allclose(errors, expected, atol=6e-7)
    assert errors.tolist() == [Quadratic(gram, products).errors(mask[None])[0] for mask in masks]


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [None, 2, 3])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"costs": {"f0": 7, "f1": 0, "f2": 2.5, "f5": 4, "*": 1}},
        {"keep": ["f3", "f9"], "exclude": ["f1"]},
        {"min_features": 3, "max_features": 5, "keep": ["f7"]},
        {"objectives": ["error", "n_features", "missing"], "max_features": 6},
        {"objectives": ["error", "incomplete_rows"]},
        {"sample_weight": 1 + np.arange(200) % 7},
    ],
    ids=" ".join,
)
def test_bounds_prove_the_front_that_enumeration_finds(n_classes, options, monkeypatch):
    # With two candidates the beam misses most of the front, so the bounds must find it.
    monkeypatch.setattr("featurefront.search.algorithms.beam._MOST_CANDIDATES", 2)
    rng, options = np.random.default_rng(n_classes or 0), dict(options)
    X = pd.DataFrame(rng.normal(size=(200, 12)) + rng.normal(size=(200, 1))).add_prefix("f")
    y = X @ rng.normal(size=12) + rng.normal(size=200)
    X = X.mask(rng.random((200, 1)) / 2 + rng.random(X.shape) / 2 < rng.choice([0, 0.1, 0.3], 12))
    kind, y = (ParetoClassifier, pd.qcut(y, n_classes, labels=False)) if n_classes else (ParetoRegressor, y)
    weights = options.pop("sample_weight", None)
    proven, counted = (kind(algorithm=each, **options).fit(X, y, weights) for each in ("beam", "exhaustive"))
    names = proven.result_.objectives
    assert samples.points_of(proven.front_, names) == samples.points_of(counted.front_, names)
    assert (proven.exact_, proven.features_) == (True, counted.features_)
    assert proven.n_evaluations_ < counted.n_evaluations_


@pytest.mark.slow
@pytest.mark.parametrize("n_rows", [1, 63, 64, 65, 200])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("shares", [[0, 0.1, 0.5, 0, 1, 0.2], [0, 0]], ids=["gaps", "none"])
def test_gaps_are_counted_as_by_pandas(n_rows, is_weighted, shares):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(np.where(rng.random((n_rows, len(shares))) < shares, np.nan, 1))
    weights, masks = rng.random(n_rows) if is_weighted else None, samples.all_masks(len(shares))
    gaps, parts = Gaps(X.isna().to_numpy(), weights), [X.loc[:, mask] for mask in masks]
    assert gaps.complete_rows(masks).tolist() == [len(part.dropna()) for part in parts]
    incomplete = [np.average(part.isna().any(axis=1), weights=weights) for part in parts]
    np.testing.assert_allclose(gaps.incomplete_share(masks), incomplete, atol=1e-9)
    missing = [part.isna().sum().sum() / max(1, X.isna().sum().sum()) for part in parts]
    np.testing.assert_allclose(gaps.missing(masks), missing)


@pytest.mark.parametrize("classes", [None, ["no", "yes"]])
def test_a_formula_gives_the_values_worked_by_hand(classes):
    dose = {"feature": "dose", "knots": [0, 10, 30], "levels": [], "values": [[-1, 1, 2]], "gap": [0.25]}
    ward = {"feature": "ward", "knots": [], "levels": ["a", "b"], "values": [[0.5, -2]], "gap": [3]}
    rest = {"is_date": False, "unseen": [-0.125], "gap_share": 0.0, "spread": 1.0, "absence": 0.0}
    terms = [term | rest | {"shares": [0.0] * len(term["values"][0])} for term in (dose, ward)]
    formula = {"task": "classes" if classes else "numbers", "classes": classes, "positive": "yes"}
    model = FittedModel.of_formula(_formula_2(formula | {"intercept": [1], "terms": terms}), "y", [])
    X = pd.DataFrame({"ward": ["a", "b", None, "new", "b"], "dose": [2.5, 20, -99, 1e9, None]})
    sums = [1 - 0.5 + 0.5, 1 + 1.5 - 2, 1 - 1 + 3, 1 + 2 - 0.125, 1 + 0.25 - 2]
    if classes:
        np.testing.assert_allclose(model.predict_proba(X)[:, 1], expit(sums))
    assert model.predict(X).tolist() == (["yes"] * 4 + ["no"] if classes else sums)


@pytest.mark.slow
def test_probabilities_are_calibrated_as_they_come():
    slopes, ratios = [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(10_500, 15)))
        y = X[0] + 0.6 * X[1] ** 2 + 0.4 * X[2] + 0.2 * X[3] - 2 + rng.logistic(size=len(X)) > 0
        risks = ParetoClassifier().fit(X[:500], y[:500]).predict_proba(X[500:])[:, 1]
        slopes.append(LogisticRegression(C=1e6).fit(logit(risks)[:, None], y[500:]).coef_.item())
        ratios.append(y[500:].mean() / risks.mean())
    assert (np.mean(slopes), np.mean(ratios)) == pytest.approx((1, 1), abs=0.1)


@pytest.mark.parametrize(("estimator", "is_straight"), [("linear", True), ("additive", False)])
def test_only_the_linear_model_has_straight_terms(estimator, is_straight):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, 300) ** 2
    y = np.sqrt(x) + 0.3 * rng.normal(size=300)
    (term,) = ParetoRegressor(estimator).fit(x[:, None], y).model_.formula["terms"]
    slopes = np.diff(term["values"][0]) / np.diff(term["knots"])
    assert 2 <= len(term["knots"]) <= 10
    assert np.allclose(slopes, slopes[0]) == is_straight


def separated(X, y, rng):
    X["f0"] += np.sign(X["f0"])
    return X, X["f0"]


def copied(X, y, rng):
    return X.assign(copy=X["f0"], double=2 * X["f1"], total=X["f0"] + X["f1"]), y


def outlying(X, y, rng):
    X.loc[[0, len(X) - 1], "f0"] = 1e9
    return X, y


def levelled(X, y, rng):
    return X.assign(town=[f"t{each}" for each in rng.integers(500, size=len(X))]), y


@pytest.mark.slow
@every_kind
@pytest.mark.parametrize(
    ("n_rows", "n_columns", "spoil"),
    [
        (200, 5, separated),
        (200, 5, copied),
        (200, 5, outlying),
        (2000, 5, levelled),
        (30, 5, None),
        pytest.param(100, 6000, None, marks=pytest.mark.slow),
    ],
)
@pytest.mark.filterwarnings("ignore:.*gives the target away")
def test_a_hostile_table_gives_a_sensible_model(kind, n_rows, n_columns, spoil):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows + 300, n_columns))).add_prefix("f")
    y = X["f0"] + X["f1"] + 0.3 * rng.normal(size=len(X))
    X, y = spoil(X, y, rng) if spoil else (X, y)
    y = y > 0 if kind is ParetoClassifier else y
    model = kind().fit(X[:n_rows], y[:n_rows])
    assert len(model.features_) <= 3
    # The search may shun the awkward columns, so the model of all must be sound too.
    picked, whole = model.model_, model.choose(features=list(X)).model_
    assert np.isfinite(whole.predict(X)).all()
    for each in [picked, whole] if n_columns < n_rows else [picked]:
        assert is_coherent(each.formula)
        if kind is ParetoClassifier:
            risks = each.predict_proba(X[n_rows:])[:, 1]
            assert roc_auc_score(y[n_rows:], risks) > 0.9
            assert np.abs(logit(risks)).max() < 30
        else:
            assert r2_score(y[n_rows:], each.predict(X[n_rows:])) > 0.75


@pytest.mark.slow
def test_five_hundred_levels_are_learnt():
    rng = np.random.default_rng(0)
    towns, effects = np.arange(3000) % 500, rng.normal(size=500)
    X = pd.DataFrame({"town": [f"t{each}" for each in towns], "noise": rng.normal(size=3000)})
    model = ParetoRegressor().fit(X, effects[towns] + rng.normal(size=3000))
    assert model.features_ == ["town"]
    assert r2_score(effects[towns], model.predict(X)) > 0.8


def test_rare_levels_share_one_value_with_unseen_ones():
    rng = np.random.default_rng(0)
    makes = ["plain"] * 60 + ["usual"] * 60 + [f"rare {row // 4}" for row in range(40)]
    y = rng.normal(size=160) + 5 * (np.arange(160) >= 120)
    model = ParetoRegressor(keep=["make"]).fit(pd.DataFrame({"make": pd.Categorical(makes)}), y)
    assert model.model_.formula["inputs"][0]["levels"] == ["plain", "usual"]
    assert model.model_.profile["make"]["rare"] == 40
    plain, rare, unseen = model.predict(pd.DataFrame({"make": ["plain", "rare 0", "new"]}))
    assert rare == unseen == pytest.approx(plain + 5, abs=0.6)


def test_a_skewed_target_is_fitted_on_its_own_scale():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(500, 5))).add_prefix("f")
    y = np.exp(1.5 * X["f0"] + 0.5 * rng.normal(size=500))
    model = ParetoRegressor().fit(X, y)
    assert model.features_ == ["f0"]
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.05)
    assert r2_score(np.exp(1.5 * X["f0"] + 0.125), model.predict(X)) > 0.8  # the true mean


def test_one_wild_target_does_not_decide_the_model():
    X, y = samples.graded(task="numbers")
    with pytest.warns(UserWarning, match="far from all other values"):
        model = ParetoRegressor().fit(X, y.mask(y.index == 0, 1e9))
    assert r2_score(y, model.predict(X)) > 0.65


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_columns_with_nothing_to_learn_from_add_nothing(tmp_path):
    X, y = samples.graded()
    idle = {"blank": np.nan, "no_text": pd.Categorical([None] * len(X)), "one": 1.0, "same": "x"}
    X = X.assign(**idle)
    ParetoClassifier().fit(X, y).choose(features=["a", *idle]).save(tmp_path)
    model = load_result(tmp_path).model()
    changed = X.assign(blank=3.0, no_text="new", one=np.nan, same="other")
    np.testing.assert_allclose(model.predict_proba(changed), model.predict_proba(X))


def test_taking_blanks_as_unticked_leaves_the_first_model_as_it_was():
    X = pd.DataFrame({"smoker": np.arange(60) % 2})
    model = ParetoRegressor().fit(X, X["smoker"] + np.sin(np.arange(60))).model_.additive
    boxed, rows = model.with_boxes({"smoker": 0}), pd.DataFrame({"smoker": [np.nan, 0]})
    unticked = model.outputs(rows)[0, 1]
    assert boxed.outputs(rows).tolist() == [[unticked, unticked]]
    assert boxed.terms[0].gap == (model.terms[0].values[0][0],) != model.terms[0].gap
